#include "cli/contexts.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "cli/call.h"
#include "cli/login_flags.h"
#include "cli/output.h"
#include "cli/request_flags.h"
#include "cluster/login/kubeconfig.h"
#include "history/prometheus/server.h"
#include "report/reports.h"

namespace snug {
namespace {

constexpr std::string_view kCombinable[] = {"recommend", "check",  "fargate",
                                            "fit",       "owners", "report"};

struct ContextRun {
  std::string name;
  Flags flags;
  std::string server;
  Request request;
};

void refuse_what_cannot_combine(const Invocation& invocation) {
  if (!has(kCombinable, invocation.command->name)) {
    throw Error(invocation.command->name + " takes one --context",
                "Run it once for each. These take several: " + join(kCombinable, ", "));
  }
  for (const char* name : {"filename", "usage", "snapshot", "write-baseline", "addon-config"}) {
    if (invocation.flags.given.contains(name)) {
      throw Error(fmt::format("--{} is about one cluster, and there are several contexts", name),
                  "Run it once for each --context");
    }
  }
}

// The flags that name a store and its login are given once for all, or once for each context.
Flags flags_for(Flags flags, std::size_t index) {
  const std::size_t count = flags.values(flag::kContext).size();
  std::vector<Flag> paired = login_flags().flags;
  paired.insert(paired.end(),
                {flag::kContext, flag::kPrometheus, flag::kPrometheusSelector, flag::kStore});
  for (const Flag& one : paired) {
    const std::vector<std::string> values = flags.values(one);
    if (values.size() < 2 || one.value.empty() || one.name == flag::kPrometheusHeader.name)
      continue;
    if (values.size() != count) {
      throw Error(fmt::format("there are {} contexts, and {} is given {} times", count,
                              one.spelling(), values.size()),
                  "Give it once for all, or once for each --context, in the same order");
    }
    flags.given[one.name] = {values[index]};
  }
  return flags;
}

bool read_the_same_series(const ContextRun& one, const ContextRun& other) {
  const auto& first = one.request.prometheus;
  const auto& second = other.request.prometheus;
  if (!first || !second || first->url.text() != second->url.text()) return false;
  // A login can pick a tenant.
  std::vector<Flag> telling = login_flags().flags;
  telling.push_back(flag::kPrometheusSelector);
  return first->url.username == second->url.username &&
         std::ranges::all_of(telling, [&](const Flag& flag) {
           return one.flags.values(flag) == other.flags.values(flag);
         });
}

void keep_apart(const ContextRun& one, const ContextRun& other, Warnings& warnings) {
  const std::string both =
      fmt::format("the contexts '{}' and '{}'", excerpt(one.name), excerpt(other.name));
  if (one.name == other.name) {
    throw Error("--context names '" + excerpt(one.name) + "' twice", "Name each context once");
  }
  if (one.server == other.server) {
    return warnings.add(both + " are one cluster, so what both see counts twice in the totals.");
  }
  if (one.flags.has(flag::kStore) &&
      one.flags.value(flag::kStore) == other.flags.value(flag::kStore)) {
    throw Error(both + " would share one store, which belongs to one cluster",
                "After each --context give its own --store");
  }
  if (!read_the_same_series(one, other)) return;
  // This lists the store's clusters, if it has several.
  const MetricsServer probed(*one.request.prometheus, one.request.prometheus_options);
  throw Error(both + " would both get the same history from " + probed.api.describe(),
              "After each --context give its own --prometheus-selector, --prometheus-tenant or "
              "--prometheus, or leave out --prometheus to use the one in each cluster");
}

// Every mistake in the flags shows here, before any cluster is read.
std::vector<ContextRun> plan_runs(const Invocation& invocation, const Env& env,
                                  Warnings& warnings) {
  refuse_what_cannot_combine(invocation);
  Flags shared = invocation.flags;
  if (!shared.has(flag::kEnd)) shared.given[flag::kEnd.name] = {std::to_string(env.now())};
  std::vector<ContextRun> runs;
  for (const std::string& name : shared.values(flag::kContext)) {
    ContextRun run{name, flags_for(shared, runs.size())};
    run.server = load_kubeconfig(shared.value(flag::kKubeconfig), name).cluster.text("server");
    Warnings given_later;
    run.request = request_from(run.flags, given_later).bound_to(env);
    for (const ContextRun& earlier : runs) keep_apart(earlier, run, warnings);
    runs.push_back(std::move(run));
  }
  return runs;
}

}  // namespace

bool names_several_contexts(const Flags& flags) {
  const std::vector<std::string> names = flags.values(flag::kContext);
  return std::ranges::any_of(names, [&](const std::string& name) { return name != names.front(); });
}

Report run_on_each_context(const Invocation& invocation, const Env& env, Warnings& warnings) {
  std::vector<NamedAnalysis> parts;
  for (const ContextRun& run : plan_runs(invocation, env, warnings)) {
    NamedAnalysis& part = parts.emplace_back(NamedAnalysis{run.name});
    Warnings own;
    Call call({invocation.command, run.flags, invocation.operands}, env, own);
    try {
      part.analysis = std::make_shared<Analysis>(invocation.command->analyze(call));
      // Only a page's charts need them, and they would pile up from cluster to cluster.
      if (!makes_page(call.flags)) call.data.state->history.summaries.clear();
    } catch (const Error& error) {
      part.absent_because = error.cause();
      own.add(error.what());
      if (dynamic_cast<const NoWorkloads*>(&error) == nullptr) own.incomplete = true;
    }
    part.complete = !own.incomplete;
    warnings.absorb(own, "context " + excerpt(run.name) + ": ");
  }
  if (std::ranges::none_of(parts, [](const auto& part) { return part.analysis != nullptr; })) {
    throw Error("no context gave a result", "Mend what the warnings name");
  }
  return report_of(parts, chosen_format(invocation.flags).shape);
}

}  // namespace snug
