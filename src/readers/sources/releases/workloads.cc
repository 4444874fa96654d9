#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "base/some_of.h"
#include "base/text.h"
#include "history/summary.h"
#include "kube/injectors.h"
#include "kube/runtimes/launch.h"
#include "sources/releases/blocks.h"
#include "sources/releases/rendering.h"

namespace snug {
namespace {

// Ends the bundle of a block's workload.
std::string mark_of(const std::string& container, const InlineBlock& block) {
  return fmt::format("<{}={}>", container, text_of(block.path));
}

// Those that are named after this release, and that nothing else among the files accounts for.
std::vector<ReleasedContainer> containers_in_usage(const Release& release,
                                                   std::span<const Release> releases,
                                                   const History& usage,
                                                   const Inventory& inventory) {
  std::vector<ReleasedContainer> found;
  for (const auto& entry : usage.summaries) {
    const WorkloadKey& key = entry.first.workload;
    const std::size_t fit = release_prefix_of(release, key.name).size();
    if (key.ns != release.ns || fit == 0 || injector_of(entry.first.container) != nullptr) continue;
    const auto fits_better = [&](const Release& other) {
      return other.ns == key.ns && release_prefix_of(other, key.name).size() > fit;
    };
    const auto defines_it = [&](const Controller& other) {
      return other.meta.ns == key.ns && other.meta.name == key.name;
    };
    if (std::ranges::none_of(releases, fits_better) &&
        std::ranges::none_of(inventory.controllers, defines_it)) {
      found.push_back({key, entry.first.container});
    }
  }
  return found;
}

Controller workload_for(const Release& release, const std::string& name) {
  Controller made{.meta = release.meta, .pod_template = PodTemplate{}};
  made.meta.ns = contains(release.ns, "{{") ? release.meta.ns : release.ns;
  made.meta.name = name;
  made.meta.owner = {};
  made.meta.bundle = release.bundle;
  return made;
}

void add_container(Controller& workload, const InlineBlock& block, const std::string& name) {
  workload.pod_template->spec.containers.push_back(block.container);
  workload.pod_template->spec.containers.back().name = name;
  workload.meta.bundle += mark_of(name, block);
}

void add_workloads_of(const Release& release, std::span<const InlineBlock> blocks,
                      std::span<const ReleasedContainer> containers, ParsedInput& parsed) {
  const auto matches = match_blocks(release, blocks, containers);
  std::map<std::string, Controller> matched;
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    if (!matches[at]) continue;
    const ReleasedContainer& own = containers[*matches[at]];
    const auto entry =
        matched.try_emplace(own.workload.name, workload_for(release, own.workload.name));
    add_container(entry.first->second, blocks[at], own.name);
  }
  // Under a matched workload's name, the others would count as second definitions of it.
  const std::string name =
      release.meta.name + (matched.contains(release.meta.name) ? "-values" : "");
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    if (matches[at]) continue;
    add_container(parsed.inventory.controllers.push_back(workload_for(release, name)), blocks[at],
                  blocks[at].container.name);
  }
  for (auto& entry : matched) parsed.inventory.controllers.push_back(std::move(entry.second));

  std::set<std::string> unmatched;
  for (std::size_t at = 0; at < containers.size(); ++at) {
    if (!has(matches, at))
      unmatched.insert(containers[at].workload.name + "/" + containers[at].name);
  }
  if (unmatched.empty()) return;
  parsed.warnings.add(fmt::format(
      "the usage of {} is left out: no block in the values of {} is its own beyond doubt. Add "
      "--pull, or give the chart with -f too.",
      printable(some_of(unmatched)), release.subject()));
}

// The key of a value that tells a program how much memory to take. Empty if there is none.
std::string memory_setting_in(const Doc& values) {
  if (values["enabled"].text() == "false") return "";
  for (const Doc& child : values) {
    // A variable of a list is an entry of the same kind.
    const bool is_variable = child["name"].is_scalar() && child["value"].is_scalar();
    const std::string key = is_variable ? child["name"].text() : child.key();
    const std::string& text = is_variable ? child["value"].text() : child.text();
    const bool names_heap =
        contains(lower(key), "heap") || contains(lower(key), "xms") || contains(lower(key), "xmx");
    const auto has_size = [](const Mention& one) { return !one.value.empty(); };
    if ((names_heap && text.find_first_of("0123456789") != std::string::npos) ||
        std::ranges::any_of(find_sizes(key + " " + text).mentions, has_size)) {
      return key.empty() ? values.key() : key;
    }
    if (std::string inner = memory_setting_in(child); !inner.empty()) return inner;
  }
  return "";
}

// Only the chart knows which container gets it.
void hold_for_memory_setting(const Release& release, ParsedInput& parsed) {
  const std::string key = memory_setting_in(release.values);
  if (key.empty()) return;
  const Hold hold{Resource::kMemory, "setting unread",
                  fmt::format("The values of {} set a size of memory in {}, which may be for this "
                              "container. Add --pull, or give the chart with -f too.",
                              release.subject(), excerpt(key))};
  for (const Controller& one : parsed.inventory.controllers)
    parsed.unknowns.holds.emplace(key_of(one.meta), hold);
}

}  // namespace

void add_block_workloads(std::span<const Release> releases, const ManifestOptions& options,
                         ParsedInput& parsed) {
  ParsedInput added;
  for (const Release& release : releases) {
    if (!release.chart.empty() || !release.unreadable.empty()) continue;
    const std::vector<InlineBlock> blocks = find_blocks(release);
    if (blocks.empty()) continue;
    ParsedInput own;
    add_workloads_of(release, blocks,
                     options.usage
                         ? containers_in_usage(release, releases, options.usage(), parsed.inventory)
                         : std::vector<ReleasedContainer>{},
                     own);
    hold_for_unread_autoscaler(release, own);
    hold_for_memory_setting(release, own);
    added.absorb(std::move(own));
  }
  parsed.absorb(std::move(added));
}

bool stands_for(const Meta& workload, const std::string& container, const InlineBlock& block) {
  return contains(workload.bundle, mark_of(container, block));
}

}  // namespace snug
