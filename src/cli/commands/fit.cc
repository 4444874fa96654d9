#include "report/views/fit.h"

#include <set>

#include "cli/judgement.h"
#include "cli/parts.h"
#include "cli/shared_flags.h"
#include "sizing/advise.h"

namespace snug {
namespace {

const Flag kInstance{"instance", 0, "NAME",
                     "A node type to try, in place of the cheapest; repeat it for more"};
const Flag kUse = with_choices({"use", 0, "REQUESTS", "The requests to pack", "current"},
                               {"current", "suggested"});

bool uses_suggested(const Flags& flags) {
  const std::vector<std::string>& choices = kUse.choices;
  const std::string use = lower(flags.value(kUse));
  if (!has(choices, use))
    throw bad_value(flags, kUse, "a kind of requests", choose_from(use, choices));
  return use == "suggested";
}

std::vector<std::string> instances_from(const Flags& flags) {
  std::vector<std::string> names;
  for (const std::string& list : flags.values(kInstance)) {
    for (const std::string_view part : split(list, ',')) {
      if (trim(part).empty())
        throw Error("--instance has an empty name", "Write it like m6i.large");
      names.emplace_back(trim(part));
    }
  }
  return names;
}

// A pool with only some of its pods would look emptier than it is.
const ClusterState& read_whole(Session& session, bool needs_history) {
  session.set_scope({});
  session.also_read({.volumes = true});
  const ClusterState& state = session.objects();
  if (!state.has_objects) {
    throw Error("fit needs pods and nodes, and usage alone has none",
                "Add --context, or files with -f");
  }
  if (!session.on_sample() && !state.scope().namespaces.empty()) {
    throw Error("fit needs the pods of every namespace, and only those of " +
                    excerpt(join(state.scope().namespaces, ", ")) + " could be read",
                "Use a login that may list pods in all namespaces, or a snapshot taken with -A");
  }
  if (!needs_history) return session.objects_with_optional_history();
  // With -f alone the session reads no history and would go on without.
  if (session.objects_with_history().history.is_absent()) {
    throw Error("there is no history to suggest requests from",
                "Add --prometheus URL or --usage FILE, or leave out --use suggested");
  }
  return state;
}

// For the workloads that -n and -l select. The others keep their requests.
std::vector<Advice> advice_in(const Scope& scope, const ClusterState& state, Session& session) {
  warn_of_misread_patterns(session.policy(), state, session.warnings());
  const Scope any_pool{scope.namespaces, scope.labels};
  std::set<WorkloadKey> selected;
  for (const Workload* workload : state.workloads()) {
    if (any_pool.selects(*workload)) selected.insert(workload->key);
  }
  std::vector<Advice> rows = advise(state, session.settings(), session.policy().platform);
  std::erase_if(rows, [&](const Advice& row) { return !selected.contains(row.key.workload); });
  return rows;
}

Report run_fit(Session& session) {
  const Scope scope = session.scope();
  const std::vector<std::string> instances = instances_from(session.flags());
  const bool suggested = uses_suggested(session.flags());
  const ClusterState& state = read_whole(session, suggested);
  if (!suggested) return fit_report(fitted_pools(session, state, scope, std::nullopt, instances));
  const std::vector<Advice> rows = advice_in(scope, state, session);
  return fit_report(fitted_pools(session, state, scope, rows, instances));
}

}  // namespace

Command fit_command() {
  return {
      .name = "fit",
      .summary = "Say which nodes, and how many, hold each pool",
      .description =
          "Packs each pool's pods onto other node types as the scheduler would, and gives the "
          "count to buy and its cost against today's. It always reads every namespace: -n and -l "
          "pick the pools to show, and the workloads that take suggested requests.",
      .examples = {{"The cheapest nodes for every pool", ""},
                   {"One pool on one type, once the advice is applied",
                    "--pool system --instance Standard_D2s_v3 --use suggested"},
                   {"From manifests, with no cluster", "-f deploy/ --instance m6i.large"}},
      .flags = {{"Fit", {kInstance, kUse}},
                scope_flags(),
                object_flags(),
                history_flags(),
                judgement_flags(),
                output_flags()},
      .run = run_fit,
  };
}

}  // namespace snug
