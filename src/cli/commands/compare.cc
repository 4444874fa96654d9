#include "compare/compare.h"

#include "cli/call.h"
#include "demo/sample.h"
#include "engine/snapshots.h"
#include "report/reports.h"

namespace snug {
namespace {

// A second snapshot is the whole of "after", whatever else the flags name.
Request request_for_after(Call& call) {
  if (call.operands.size() < 2) return call.request;
  for (const Flag& flag : given_among(call.flags, {object_flags(), history_flags()})) {
    call.warnings.add(flag.spelling() + " is not used when two snapshots are compared.");
  }
  return {.scope = call.request.scope,
          .snapshot = call.operands[1],
          .all_namespaces = call.request.all_namespaces};
}

Rollout compare_files(Call& call) {
  if (call.operands.empty() || call.operands.size() > 2) {
    throw Error("compare takes the snapshot from before the change, and at most one from after it",
                "Save the first with 'snug snapshot --out before.snug'");
  }
  call.keep_inputs();
  return compare_with_snapshot(call.operands[0], request_for_after(call), call.env, call.warnings);
}

Rollout compare_sample(Call& call) {
  if (!call.operands.empty()) {
    throw Error("the demo compares its sample with the day before, so it takes no snapshot",
                "Leave out 'demo' to compare your own");
  }
  call.load();
  return compare(sample_before_rollout(call.request.scope), *call.data.state);
}

Report run_compare(Call& call) {
  const std::optional<Severity> threshold = fail_on(call.flags);
  const Rollout rollout = call.on_sample ? compare_sample(call) : compare_files(call);
  if (rollout.verdict == Verdict::kUndecided) {
    call.warnings.add(
        "there is too little history or data to judge all of the rollout; the rollout-unjudged "
        "findings say what is missing. --fail-on warning makes that exit 1.");
  }
  return rollout_report(rollout, threshold);
}

}  // namespace

Command compare_command() {
  return {
      .name = "compare",
      .summary = "Show what a rollout did, and fail on a regression",
      .description =
          "Compares a snapshot from before a change with a later one, or with the cluster now: "
          "requests and limits, throttling, OOM kills, restarts, pending pods, replicas and each "
          "pool's nodes and usage. It exits with 1 on a regression.",
      .operands = "BEFORE [AFTER]",
      .examples = {{"Against the cluster as it is now", "before.snug"},
                   {"Two snapshots; also stop if it is too early to tell",
                    "before.snug after.snug --fail-on warning"}},
      .flags = {scope_flags(), object_flags(), history_flags(), finding_flags(), output_flags()},
      .run = run_compare,
  };
}

}  // namespace snug
