#include <algorithm>

#include "base/text.h"
#include "sources/gitops/blocks.h"

namespace snug {
namespace {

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
  const InlineRelease& release;
  std::span<const InlineBlock> blocks;
  std::span<const ReleasedContainer> containers;

  bool is_main_container(const ReleasedContainer& container) const {
    return container.name == release.chart_name ||
           std::ranges::count(containers, container.workload, &ReleasedContainer::workload) == 1;
  }

  bool is_main_workload(const std::string& name) const {
    return release_prefix_of(release, name) == name ||
           name == release.name + "-" + release.chart_name;
  }

  bool is_named(const InlineBlock& block, const ReleasedContainer& container) const {
    if (block.names.empty()) {
      return is_main_workload(container.workload.name) && is_main_container(container);
    }
    return letters_of(container.name) == letters_of(block.names.back()) ||
           (ends_in(container.workload.name, block.names.back()) && is_main_container(container));
  }

  // How sure it is that the block sizes the container. 0 if nothing says so.
  int score(const InlineBlock& block, const ReleasedContainer& container) const {
    const int by_values = has_values_of(block, container) ? 1 : 0;
    if (!is_named(block, container)) {
      const bool are_alone = blocks.size() == 1 && containers.size() == 1;
      return are_alone && (!container.written || block.names.empty()) ? 1 : by_values;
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

std::vector<std::optional<std::size_t>> match_blocks(
    const InlineRelease& release, std::span<const InlineBlock> blocks,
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

std::string_view release_prefix_of(const InlineRelease& release, std::string_view workload) {
  for (const std::string* prefix : {&release.values["fullnameOverride"].text(), &release.name}) {
    if (!prefix->empty() && (workload == *prefix || workload.starts_with(*prefix + "-"))) {
      return *prefix;
    }
  }
  return {};
}

}  // namespace snug
