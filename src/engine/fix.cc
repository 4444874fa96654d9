#include "engine/fix.h"
#include <set>
#include "base/os/input_guard.h"
#include "base/os/paths.h"
#include "base/some_of.h"
#include "base/text.h"
#include "cost/pricing.h"
#include "engine/fix_reach.h"
#include "fix/effects.h"
#include "fix/withholding.h"
#include "sizing/advise.h"
#include "sources/edit/diff.h"
#include "sources/edit/patcher.h"
#include "sources/literals/literal_editor.h"
#include "sources/reach/shared_sources.h"

namespace snug {
namespace {

// Gives the advice that the plan rests on.
std::vector<Advice> make_plan(const ClusterState& state, const Policy& policy,
                              const FixOptions& options, Warnings& warnings, DraftedFix& result) {
  Settings settings = policy.sizing;
  // To name a rule that finds a missing memory limit is to ask for one.
  settings.adds_memory_limits =
      has(options.only, "memory-limit-missing") || has(options.only, "init-unbounded");
  std::vector<Advice> advice = advise(state, settings, policy.platform);
  result.pricing = price_rows(advice, state, policy.prices);
  result.plan = plan_fixes(state, policy, advice, options, warnings);
  return advice;
}

// No edit rests on the history of an environment that its file may not be for, or not alone.
std::vector<Advice> plan_within_reach(const Dataset& data, const SourceTree& sources,
                                      const Policy& policy, const FixOptions& options,
                                      Warnings& warnings, DraftedFix& result) {
  const ClusterState& state = *data.state;
  std::vector<Advice> advice = make_plan(state, policy, options, warnings, result);
  const WhyWithheld shared = find_shared_sources(state, sources, data.unplaced, true);
  if (!shared.empty()) {
    const FixPlan whole = std::move(result.plan);
    result.reduced = std::make_unique<ClusterState>(without_history_of(state, shared));
    result.reduced->claim(policy.claimed_managers);
    Warnings given_before;
    advice = make_plan(*result.reduced, policy, options, given_before, result);
    explain_shared_sources(shared, whole, result.plan);
  }
  withdraw_changes(data.guessed_namespaces, result.plan);
  spare_other_environments(state, sources, policy, result.plan);
  return advice;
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

PatchInput patch_input(const DraftedFix& result, const Dataset& data, const SourceTree& sources,
                       const FixRequest& request) {
  return {.state = result.reduced ? *result.reduced : *data.state,
          .sources = sources,
          .addon = &request.options.addon,
          .patch_folder = request.patch_folder,
          .kubeconfig = request.kubeconfig,
          .removes_limits_unseen = has(request.options.only, "cpu-limit-set"),
          .is_passed_around = request.is_passed_around};
}

void name_unrendered_limits(const ClusterState& state, const SourceTree& sources,
                            const Drafts& drafts, Warnings& warnings) {
  if (sources.paths.empty() || !sources.values.empty() || !state.scope().is_everything()) return;
  const std::vector<std::string> places = find_unrendered_cpu_limits(sources, drafts);
  if (places.empty()) return;
  constexpr std::size_t kMostPlaces = 50;
  warnings.add(
      "no container gets these CPU limits with today's values, so no render can check an edit, and "
      "they stay: " +
      some_of(places, kMostPlaces) + ". Turn their parts on with --set, and run this again.");
}

void add_diff(DraftedFix& result, bool is_passed_around) {
  const Redactor redactor(result.plan.changes, result.outcomes, result.drafts);
  UnifiedDiff diff =
      unified_diff(result.drafts, real_path("."), is_passed_around ? &redactor : nullptr);
  result.diff = std::move(diff.text);
  result.is_diff_redacted = diff.is_redacted;
  result.apply_in = diff.apply_in;
}

}  // namespace

DraftedFix draft_fix(const Dataset& data, const Policy& policy, const FixRequest& request,
                     Warnings& warnings) {
  warn_of_misread_patterns(policy, *data.state, warnings);
  SourceTree sources(data.manifests, data.graph);
  sources.is_measured = !data.state->history.summaries.empty();
  DraftedFix result;
  result.history = &data.state->history;
  const std::vector<Advice> advice =
      plan_within_reach(data, sources, policy, request.options, warnings, result);

  const std::set<std::string> not_for_patches = inputs_in(request.patch_folder);
  Drafts drafts;
  result.outcomes =
      make_changes(result.plan.changes, patch_input(result, data, sources, request), drafts);
  for (const ChangeOutcome& outcome : result.outcomes) {
    if (outcome.state == ChangeOutcome::State::kPatched &&
        not_for_patches.contains(real_path(outcome.file))) {
      refuse_guarded_input(outcome.file);
    }
  }
  if (has(request.options.only, "cpu-limit-set"))
    name_unrendered_limits(*data.state, sources, drafts, warnings);
  result.rows = advice_as_made(advice, result.plan.changes, result.outcomes);
  result.totals = add_up(result.rows);
  result.money = add_up_money(result.rows);
  result.qos_changes = qos_changes_made(result.plan.changes, result.outcomes);
  result.drafts = drafts.changes();
  for (const FileChange& file : result.drafts) {
    result.files.push_back({from_working_folder(file.path), !file.before});
  }
  add_diff(result, request.is_passed_around);
  return result;
}

void save_fix(const DraftedFix& result, const Dataset& data, const FixRequest& request,
              WallTime read_from, const std::function<void(const std::string& path)>& on_saved) {
  const SourceTree sources(data.manifests, data.graph);
  save_files(result.drafts,
             raises_first(result.plan.changes, result.outcomes,
                          patch_input(result, data, sources, request)),
             read_from, on_saved);
}

}  // namespace snug
