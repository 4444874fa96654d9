#include "report/views/fix.h"

#include <optional>
#include <set>

#include "base/os/input_guard.h"
#include "base/os/paths.h"
#include "cli/addon_flags.h"
#include "cli/fix_flags.h"
#include "cli/judgement.h"
#include "cli/output.h"
#include "cli/session.h"
#include "cli/shared_flags.h"
#include "cost/pricing.h"
#include "engine/fix_reach.h"
#include "fix/effects.h"
#include "fix/withholding.h"
#include "report/views/provenance.h"
#include "sizing/advise.h"
#include "sources/edit/diff.h"
#include "sources/edit/patcher.h"
#include "sources/edit/raises_first.h"
#include "sources/edit/redaction.h"
#include "sources/edit/save.h"
#include "sources/reach/shared_sources.h"

namespace snug {
namespace {

const Flag kWrite{"write", 0, "", "Replace the files, all or none. A cluster is never written to"};
const Flag kPatchDir{"patch-dir", 0, "FOLDER", "Where the patches of live objects go, with no -f",
                     "snug-patches"};

// What is planned, and on what.
struct Planned {
  std::optional<ClusterState> reduced;  // Without the history of those whose sources are shared.
  std::vector<Advice> advice;
  Pricing pricing;
  FixPlan plan;
};

void make_plan(Session& session, const ClusterState& state, const FixOptions& options,
               Warnings& warnings, Planned& made) {
  const Settings settings =
      fix_settings(session.settings(), options, session.flags(), session.on_sample());
  made.advice = advise(state, settings, session.policy().platform);
  made.pricing = price_rows(made.advice, state, session.policy().prices);
  made.plan = plan_fixes(state, session.policy(), made.advice, options, warnings);
}

// No edit rests on the history of an environment that its file may not be for, or not alone.
Planned plan_within_reach(Session& session, const ClusterState& state, const FixOptions& options) {
  Planned made;
  make_plan(session, state, options, session.warnings(), made);
  const WhyWithheld shared = find_shared_sources(state, session.manifests(), session.unplaced());
  if (!shared.empty()) {
    const FixPlan whole = std::move(made.plan);
    made.reduced.emplace(without_history_of(state, shared));
    made.reduced->claim(session.policy().claimed_managers);
    Warnings given_before;
    make_plan(session, *made.reduced, options, given_before, made);
    explain_shared_sources(shared, whole, made.plan);
  }
  withdraw_changes(session.guessed_namespaces(), made.plan);
  spare_other_environments(state, session.manifests(), session.policy(), made.plan);
  return made;
}

// Taken before any patch is drafted, which reads the file that it replaces.
std::set<std::string> inputs_in(const std::string& folder) {
  std::set<std::string> inputs;
  if (!is_folder(folder)) return inputs;
  for (const std::string& path : list_folder(folder)) {
    if (is_guarded_input(path)) inputs.insert(real_path(path));
  }
  return inputs;
}

void add_diff(FixResult& result, std::span<const FileChange> files, bool is_passed_around) {
  const Redactor redactor(result.plan.changes, result.outcomes, files);
  UnifiedDiff diff = unified_diff(files, real_path("."), is_passed_around ? &redactor : nullptr);
  result.diff = std::move(diff.text);
  result.is_diff_redacted = diff.is_redacted;
  result.apply_in = diff.apply_in;
}

Report run_fix(Session& session) {
  const WallTime started = std::chrono::system_clock::now();
  const Flags& flags = session.flags();
  if (session.on_sample() && flags.has(kWrite)) {
    throw Error("the demo writes no files", "Leave out --write");
  }
  const FixOptions options = fix_options_from(flags, session.warnings());
  session.also_read({.dns = true});
  session.allow_new_values_file();
  const ClusterState nothing(Inventory{}, {});
  const ClusterState& state =
      stands_alone(options.addon, flags) ? nothing : session.objects_to_edit();
  if (!state.has_objects) {
    throw Error("usage alone has nothing to edit",
                "Name the sources with -f, or the cluster with --context");
  }
  warn_of_misread_patterns(session.policy(), state, session.warnings());
  Planned planned = plan_within_reach(session, state, options);
  FixResult result{.plan = std::move(planned.plan),
                   .pricing = std::move(planned.pricing),
                   .history = state.history.is_absent()
                                  ? ""
                                  : history_in_words(state.history, data_span(state.history)),
                   .is_written = flags.has(kWrite)};

  const ManifestOptions sources = session.manifests();
  const PatchInput input{.state = planned.reduced ? *planned.reduced : state,
                         .sources = sources,
                         .addon = &options.addon,
                         .patch_folder = flags.value(kPatchDir),
                         .kubeconfig = flags.value(flag::kKubeconfig),
                         .removes_limits_unseen = has(options.only, "cpu-limit-set"),
                         .is_passed_around = !prints_diff(flags)};
  const std::set<std::string> not_for_patches = inputs_in(input.patch_folder);
  Drafts drafts;
  result.outcomes = make_changes(result.plan.changes, input, drafts);
  for (const ChangeOutcome& outcome : result.outcomes) {
    if (outcome.state == ChangeOutcome::State::kPatched &&
        not_for_patches.contains(real_path(outcome.file))) {
      refuse_guarded_input(outcome.file);
    }
  }
  result.rows = advice_as_made(planned.advice, result.plan.changes, result.outcomes);
  result.qos_changes = qos_changes_made(result.plan.changes, result.outcomes);

  const std::vector<FileChange> files = drafts.changes();
  for (const FileChange& file : files) {
    protect_input(flags, file.path, "fix");
    result.files.push_back({from_working_folder(file.path), !file.before});
  }
  add_diff(result, files, input.is_passed_around);
  Report report = fix_report(result);
  if (result.is_written) {
    // A second run has nothing to describe, so the report must not fail after the files are
    // written.
    try_report(report, flags);
    save_files(files, raises_first(result.plan.changes, result.outcomes, input), started,
               [](const std::string& path) {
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
