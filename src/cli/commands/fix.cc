#include "report/views/fix.h"

#include <optional>
#include <set>

#include "base/os/paths.h"
#include "cli/addon_flags.h"
#include "cli/call.h"
#include "cli/fix_flags.h"
#include "cli/output.h"
#include "cli/policy_flags.h"
#include "cli/shared_flags.h"
#include "engine/fix.h"

namespace snug {
namespace {

const Flag kWrite{"write", 0, "", "Replace the files, all or none. A cluster is never written to"};
const Flag kPatchDir{"patch-dir", 0, "FOLDER", "Where the patches of live objects go, with no -f",
                     "snug-patches"};

Report run_fix(Call& call) {
  const WallTime started = std::chrono::system_clock::now();
  const Flags& flags = call.flags;
  if (call.on_sample && flags.has(kWrite)) {
    throw Error("the demo writes no files", "Leave out --write");
  }
  const FixRequest fix{fix_options_from(flags, call.warnings), flags.value(kPatchDir),
                       flags.value(flag::kKubeconfig), !prints_diff(flags)};
  Policy& policy = call.config.policy;
  // A file is edited for today, so old history counts only if --end chose it.
  if (!call.on_sample && !call.request.end) policy.sizing.today = call.env.now();
  call.request.extras.dns = call.request.for_rules = call.request.for_edits = true;
  call.request.need = HistoryNeed::kIfAtHand;
  if (!stands_alone(fix.options.addon, flags)) call.load();
  call.require_objects("usage alone has nothing to edit",
                       "Name the sources with -f, or the cluster with --context");

  DraftedFix result = draft_fix(call.data, policy, fix, call.warnings);
  for (const FileChange& file : result.drafts) protect_input(flags, file.path, "fix");
  result.is_written = flags.has(kWrite);
  Report report = fix_report(result);
  if (result.is_written) {
    // A second run has nothing to describe, so the report must not fail after the files are
    // written.
    try_report(report, flags);
    save_fix(result, call.data, fix, started, [](const std::string& path) {
      print_message("wrote", Tone::kGood, from_working_folder(path));
    });
  }
  return report;
}

}  // namespace

Command fix_command() {
  return {
      .name = "fix",
      .summary = "Edit the manifests, values or overlays that the numbers come from",
      .description =
          "Applies the advice (given history), the policy's defaults and the rules' fixes to the "
          "sources that -f names, and prints a diff that git apply takes. With no -f it makes "
          "patch files for kubectl. Each edit is verified, and only its bytes change. A FILE is "
          "the same as -f FILE.",
      .operands = "[FILE...]",
      .examples = {{"A diff of a folder, with the cluster's history", "-f k8s --context prod"},
                   {"Only remove CPU limits, in place", "-f k8s --only cpu-limit-set --write"},
                   {"A chart's values, and a pull request's description",
                    "-f chart --values prod.yaml --usage usage.csv --write -o markdown"},
                   {"Patches for live objects", "-n shop --write"}},
      .flags = {scope_flags(),
                object_flags(),
                history_flags(),
                fix_flags(),
                {"Where to write", {kWrite, kPatchDir}},
                addon_flags(),
                judgement_flags(),
                price_flags(),
                output_flags()},
      .run = run_fix,
      .operands_are_files = true,
  };
}

}  // namespace snug
