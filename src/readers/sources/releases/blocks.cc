#include "sources/releases/blocks.h"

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

Container read_block(const Doc& block, const Doc& holder, const InlineBlock& way,
                     const ObjectContext& context) {
  Doc container = Doc::map({{"name", text_of(way.path)},
                            {"env", holder["env"]},
                            {"restartPolicy", holder["restartPolicy"]},
                            {"resources", without_blanks(block)}});
  container.set_line(block.line());
  container.set_patch(block.patch());
  const char* list = way.container.role == Role::kInit ? "initContainers" : "containers";
  return read_pod_spec(Doc::map({{list, Doc::list({container})}}), context).containers[0];
}

void add_blocks(const Release& release, const Doc& holder, const InlineBlock& way,
                std::vector<InlineBlock>& blocks) {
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
    const auto overrides = [&](const Path& pinned) { return overlap(pinned, next.path); };
    if (!is_block) {
      add_blocks(release, child, next, blocks);
    } else if (!has_placeholder(child) && std::ranges::none_of(release.pinned, overrides)) {
      next.container = read_block(child, holder, next, release.context);
      blocks.push_back(std::move(next));
    }
  }
}

// Whether `name` is the workload's last words.
bool ends_in(std::string_view workload, const std::string& name) {
  for (;; workload.remove_prefix(workload.find('-') + 1)) {
    if (letters_of(workload) == letters_of(name)) return true;
    if (!contains(workload, "-")) return false;
  }
}

// The CPU limit does not count, so that removing it changes no match.
bool has_values_of(const InlineBlock& block, const ReleasedContainer& container) {
  if (!container.written) return false;
  const Resources& own = block.container.resources;
  const Resources& live = *container.written;
  const auto agrees = [](Amount set, Amount running) { return !set || set == running; };
  const bool has_more = own.requests != Amounts{} || own.limits.memory;
  return agrees(own.requests.cpu, live.requests.cpu) &&
         agrees(own.requests.memory, live.requests.memory) &&
         agrees(own.limits.memory, live.limits.memory) &&
         (has_more || agrees(own.limits.cpu, live.limits.cpu));
}

struct Matcher {
  const Release& release;
  std::span<const InlineBlock> blocks;
  std::span<const ReleasedContainer> containers;

  bool is_main_container(const ReleasedContainer& container) const {
    return container.name == release.address.name ||
           std::ranges::count(containers, container.workload, &ReleasedContainer::workload) == 1;
  }

  bool is_main_workload(const std::string& name) const {
    return release_prefix_of(release, name) == name ||
           name == release.name + "-" + release.address.name ||
           name == release.name + "-" + release.values["nameOverride"].text();
  }

  // Containers of several workloads can have one name, so the rest of the path must fit too.
  bool may_lead_to(const InlineBlock& block, const std::string& workload) const {
    const auto names_it = [&](const std::string& name) { return ends_in(workload, name); };
    if (block.names.size() == 1 || std::ranges::any_of(block.names, names_it)) return true;
    const bool is_one_of_several = block.path.front().key == "controllers" &&
                                   release.values["controllers"].children().size() > 1;
    return is_main_workload(workload) && (!is_one_of_several || block.names.front() == "main");
  }

  bool is_named(const InlineBlock& block, const ReleasedContainer& container) const {
    if (block.names.empty()) {
      return is_main_workload(container.workload.name) && is_main_container(container);
    }
    return (letters_of(container.name) == letters_of(block.names.back()) &&
            may_lead_to(block, container.workload.name)) ||
           (ends_in(container.workload.name, block.names.back()) && is_main_container(container));
  }

  // How sure it is that the block sizes the container. 0 if nothing says so.
  int score(const InlineBlock& block, const ReleasedContainer& container) const {
    const int by_values = has_values_of(block, container) ? 1 : 0;
    if (!is_named(block, container)) {
      // A usage file may lack the block's own container, and have one of another release.
      const bool are_alone = blocks.size() == 1 && containers.size() == 1;
      return are_alone && container.written && block.names.empty() ? 1 : by_values;
    }
    const bool names_workload = std::ranges::any_of(block.names, [&](const std::string& name) {
      return ends_in(container.workload.name, name);
    });
    return 2 + (names_workload ? 2 : 0) + by_values;
  }

  // Each must be the other's one best choice.
  std::optional<std::size_t> choice_of(const InlineBlock& block) const {
    const auto of_container = [&](const ReleasedContainer& one) { return score(block, one); };
    const auto best = std::ranges::max_element(containers, {}, of_container);
    if (best == containers.end()) return std::nullopt;
    const int top = of_container(*best);
    const auto is_rival = [&](const InlineBlock& one) { return score(one, *best) >= top; };
    if (top == 0 || std::ranges::count(containers, top, of_container) > 1 ||
        std::ranges::count_if(blocks, is_rival) > 1) {
      return std::nullopt;
    }
    return best - containers.begin();
  }

  // A chart may hand one block to several containers.
  bool may_also_size(const InlineBlock& block, const ReleasedContainer& other) const {
    return other.written ? has_values_of(block, other)
                         : block.names.empty() || is_named(block, other);
  }
};

}  // namespace

std::vector<InlineBlock> find_blocks(const Release& release) {
  std::vector<InlineBlock> blocks;
  add_blocks(release, release.values, {}, blocks);
  std::erase_if(blocks, [&](const InlineBlock& block) {
    const auto holds_it = [&](const Path& key) { return starts_with(block.path, key); };
    return !release.only_under.empty() && std::ranges::none_of(release.only_under, holds_it);
  });
  return blocks;
}

std::vector<std::optional<std::size_t>> match_blocks(
    const Release& release, std::span<const InlineBlock> blocks,
    std::span<const ReleasedContainer> containers) {
  const Matcher matcher{release, blocks, containers};
  std::vector<std::optional<std::size_t>> chosen;
  for (const InlineBlock& block : blocks) chosen.push_back(matcher.choice_of(block));
  std::vector<std::optional<std::size_t>> sure = chosen;
  for (std::size_t other = 0; other < containers.size(); ++other) {
    if (has(chosen, other)) continue;
    for (std::size_t at = 0; at < blocks.size(); ++at) {
      if (matcher.may_also_size(blocks[at], containers[other])) sure[at].reset();
    }
  }
  return sure;
}

std::string_view release_prefix_of(const Release& release, std::string_view workload) {
  for (const std::string* prefix : {&release.values["fullnameOverride"].text(), &release.name}) {
    if (!prefix->empty() && (workload == *prefix || workload.starts_with(*prefix + "-"))) {
      return *prefix;
    }
  }
  return {};
}

}  // namespace snug
