#include "fix/result.h"

#include <algorithm>
#include <set>

#include "base/text.h"

namespace snug {
namespace {

bool cuts_a_request(const Change& change) {
  return change.resources && std::ranges::any_of(kResources, [&](Resource which) {
           return change.resources->after.requests[which] <
                  change.resources->before.requests[which];
         });
}

}  // namespace

std::vector<std::string> commands_in_order(const FixResult& result) {
  std::set<std::string> cuts;
  std::vector<std::string> commands;
  for (std::size_t at = 0; at < result.outcomes.size(); ++at) {
    const std::string& command = result.outcomes[at].command;
    const Change& change = result.plan.changes[at];
    if (change.group != 0 && cuts_a_request(change)) cuts.insert(command);
    if (!command.empty() && !has(commands, command)) commands.push_back(command);
  }
  std::ranges::stable_partition(commands, [&](const auto& one) { return !cuts.contains(one); });
  return commands;
}

}  // namespace snug
