#include "sources/gitops/blocks.h"

#include <algorithm>

#include "base/text.h"

namespace snug {
namespace {

bool sets_amounts(const Doc& block) {
  return std::ranges::any_of(kResources, [&](Resource which) {
    return !block["requests"][key_of(which)].is_null() || !block["limits"][key_of(which)].is_null();
  });
}

// Their amounts are no container's.
bool is_about_bounds(const std::string& key) {
  return contains(key, "quota") || contains(key, "limitrange") || contains(key, "nodepool") ||
         is_one_of(key, {"vpa", "hpa", "autoscaling", "verticalpodautoscaler"});
}

bool names_nothing(const std::string& key) {
  return key.empty() || is_one_of(key, {"containers", "initcontainers", "controllers", "container",
                                        "spec", "template", "pod", "deployment", "statefulset"});
}

// Charts take an empty string for a value that is not set.
Doc without_blanks(Doc block) {
  for (const char* side : {"requests", "limits"}) {
    for (const Resource which : kResources) {
      const Doc& amount = block[side][key_of(which)];
      if (!amount.is_scalar() || !amount.text().empty()) continue;
      Doc amounts = block[side];
      amounts.set(key_of(which), Doc());
      block.set(side, std::move(amounts));
    }
  }
  return block;
}

class BlockFinder {
 public:
  explicit BlockFinder(const InlineRelease& release) : release_(release) {}

  void search(const Doc& holder, const InlineBlock& way) {
    if (holder["enabled"].text() == "false") return;
    std::size_t index = 0;
    for (const Doc& child : holder) {
      InlineBlock next = way;
      next.path.push_back(holder.is_map() ? Step{child.key()} : Step{.index = index++});
      std::string name = lower(holder.is_map() ? child.key() : child["name"].text());
      if (is_about_bounds(name)) continue;
      const bool is_block = name.ends_with("resources") && sets_amounts(child);
      if (is_block) name.resize(name.size() - std::string_view("resources").size());
      if (name == "init" || contains(name, "initcontainer")) next.container.role = Role::kInit;
      if (!names_nothing(name)) next.names.push_back(name);
      is_block ? add(child, holder, std::move(next)) : search(child, next);
    }
  }

  std::vector<InlineBlock> blocks;

 private:
  void add(const Doc& block, const Doc& holder, InlineBlock found) {
    const auto overrides = [&](const Path& pinned) { return overlap(pinned, found.path); };
    if (has_placeholder(block) || std::ranges::any_of(release_.pinned, overrides)) return;
    Doc container = Doc::map({{"name", text_of(found.path)},
                              {"env", holder["env"]},
                              {"restartPolicy", holder["restartPolicy"]},
                              {"resources", without_blanks(block)}});
    container.set_line(block.line());
    container.set_patch(block.patch());
    const char* list = found.container.role == Role::kInit ? "initContainers" : "containers";
    found.container =
        read_pod_spec(Doc::map({{list, Doc::list({container})}}), release_.context).containers[0];
    blocks.push_back(std::move(found));
  }

  const InlineRelease& release_;
};

}  // namespace

std::vector<InlineBlock> find_blocks(const InlineRelease& release) {
  BlockFinder finder(release);
  finder.search(release.values, {});
  return std::move(finder.blocks);
}

}  // namespace snug
