// An input that a controller deploys is read as it deploys it, and not by itself too.

#include <algorithm>
#include <map>

#include "base/os/paths.h"
#include "sources/graph/node.h"

namespace snug {
namespace {

using Coverers = std::map<SourceNode*, std::vector<const SourceNode*>>;

Coverers find_coverers(SourceNodes& nodes) {
  std::multimap<std::string, SourceNode*> inputs;
  for (SourceNode& node : nodes) {
    if (node.input == nullptr) break;
    node.is_live = true;
    node.is_covered = false;
    node.successor = nullptr;
    const bool is_chart_folder = node.input->kind == &kHelmSource && is_folder(node.key);
    if (!node.input->kind->joins_its_files)
      inputs.emplace(is_chart_folder ? real_path(node.key + "/Chart.yaml") : node.key, &node);
  }
  Coverers coverers;
  for (const SourceNode& node : nodes) {
    for (const std::string& path : node.covers) {
      for (auto [at, end] = inputs.equal_range(path); at != end; ++at) {
        SourceNode& input = *at->second;
        if (&input != node.root) {
          input.is_covered = true;
          coverers[&input].push_back(&node);
        } else if (node.deployer != nullptr && input.successor == nullptr) {
          input.successor = node.top;
        }
      }
    }
  }
  return coverers;
}

}  // namespace

void settle_inputs(SourceNodes& nodes) {
  if (std::ranges::all_of(nodes, [](const SourceNode& node) {
        return node.covers.empty() && !node.is_covered && node.successor == nullptr;
      }))
    return;
  const Coverers coverers = find_coverers(nodes);
  std::vector<SourceNode*> open;
  for (SourceNode& node : nodes) {
    if (node.is_covered) open.push_back(&node);
  }
  std::set<const SourceNode*> undecided(open.begin(), open.end());
  const auto is_sure = [&](const SourceNode* node) { return !undecided.contains(node->root); };
  while (!open.empty()) {
    const auto decide = [&](SourceNode* input) {
      const std::vector<const SourceNode*>& over = coverers.at(input);
      input->is_live = std::ranges::none_of(
          over, [&](const SourceNode* one) { return is_sure(one) && one->counts(); });
      return (!input->is_live || std::ranges::all_of(over, is_sure)) && undecided.erase(input) > 0;
    };
    // Of inputs that deploy each other, the first stands for the rest.
    if (std::erase_if(open, decide) > 0) continue;
    undecided.erase(open.front());
    open.erase(open.begin());
  }
}

}  // namespace snug
