// What the other rules could not look at.

#include "check/check.h"
#include "cluster/input_scope.h"
#include "config/rule_ids.h"

namespace snug {
namespace {

void find_unread_sources(const RuleInput& input, Reporter& reporter) {
  for (const InputRecord* source : unread_inputs(input.state)) {
    reporter.add({.workload = key_of(*source),
                  .origin = source->origin,
                  .message = source->reason,
                  .fix = source->next_step});
  }
}

}  // namespace

std::vector<Rule> sources_rules() {
  return {
      {{rule_id::kSourceUnread, "sources", Severity::kWarning,
        "A source that -f leads to is unread, or only its values are read: a release whose chart "
        "is not at hand, a generator that was not run, or pods in a kind that snug does not know.",
        "What it deploys is not checked in full, so a fault there can go unseen.",
        "Make it readable, or leave it out with --exclude."},
       find_unread_sources},
  };
}

}  // namespace snug
