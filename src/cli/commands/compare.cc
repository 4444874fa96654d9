#include "compare/compare.h"

#include <fmt/format.h>

#include "cli/session.h"
#include "cli/shared_flags.h"
#include "demo/sample.h"
#include "report/views/rollout.h"

namespace snug {
namespace {

// A second snapshot is the whole of "after", whatever else the flags name.
Flags flags_for_after(Session& session) {
  Flags flags = session.flags();
  flags.given.erase(flag::kAllNamespaces.name);
  if (session.operands().size() < 2) return flags;
  for (const FlagGroup& group : {object_flags(), history_flags()}) {
    for (const Flag& flag : group.flags) {
      if (flags.given.erase(flag.name) == 0) continue;
      session.warnings().add(flag.spelling() + " is not used when two snapshots are compared.");
    }
  }
  flags.given[flag::kSnapshot.name] = {session.operands()[1]};
  return flags;
}

Rollout compare_files(Session& session) {
  const std::vector<std::string>& operands = session.operands();
  if (operands.empty() || operands.size() > 2) {
    throw Error("compare takes the snapshot from before the change, and at most one from after it",
                "Save the first with 'snug snapshot --out before.snug'");
  }
  Warnings& warnings = session.warnings();
  SnapshotFile file(operands[0]);
  if (session.flags().has(flag::kAllNamespaces)) file.expect_all_namespaces(warnings);

  Session later({&command_named("compare"), flags_for_after(session)}, warnings);
  later.set_scope(file.scope_for(session.scope()));
  const ClusterState& after = later.objects_with_any_history();

  // The after side may hold less, and what it lacks must not look deleted.
  Warnings earlier;
  ClusterState before = file.take_objects(after.scope(), earlier);
  if (!before.has_objects || !after.has_objects) {
    throw Error("compare needs the cluster's objects on both sides, and a usage file has none",
                "Give --context or --kubeconfig with --usage");
  }
  before.history = file.take_history(before, earlier);
  warnings.absorb(earlier, operands[0] + ": ");
  if (before.context != after.context) {
    warnings.add(
        fmt::format("{} is from the context '{}', and is compared with '{}'. Check that "
                    "both are the same cluster.",
                    operands[0], before.context, after.context));
  }
  return compare(before, after);
}

Rollout compare_sample(Session& session) {
  if (!session.operands().empty()) {
    throw Error("the demo compares its sample with the day before, so it takes no snapshot",
                "Leave out 'demo' to compare your own");
  }
  return compare(sample_before_rollout(session.scope()), session.objects_with_history());
}

Report run_compare(Session& session) {
  const std::optional<Severity> threshold = fail_on(session.flags());
  const Rollout rollout = session.on_sample() ? compare_sample(session) : compare_files(session);
  if (rollout.verdict == Verdict::kUndecided) {
    session.warnings().add(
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
