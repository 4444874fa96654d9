// An HPA's target is a share of the request, so neither moves without the other.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "fix/pod_plan.h"
#include "kube/hpa_targets.h"

namespace snug {
namespace {

struct MetricMove {
  const Hpa* hpa = nullptr;
  const ResourceMetric* metric = nullptr;
  TargetMove to;
};

bool idles(const PodPlan& pod, const ResourceMetric& metric) {
  return std::ranges::any_of(pod.containers, [&](const ContainerPlan& own) {
    return own.advice().hpa && has(own.advice().hpa->idle_metrics, &metric);
  });
}

// Every metric with a percent, and the target that goes with the numbers that are really written.
std::vector<MetricMove> metric_moves(const PodPlan& pod) {
  if (pod.workload.hpas.empty()) return {};
  const PodSpec today = pod.spec(&ContainerPlan::today);
  const PodSpec next = pod.spec(&ContainerPlan::next);
  std::vector<MetricMove> moves;
  for_each_target(pod.workload.hpas, [&](const Hpa& hpa, const ResourceMetric& metric) {
    moves.push_back(
        {&hpa, &metric, target_after(metric, today, next, pod.on_fargate(), idles(pod, metric))});
  });
  return moves;
}

// The advice leaves the HPA room in the pod's sum. Its cuts without its raises would not.
bool is_below_advice(const PodPlan& pod, const ResourceMetric& metric) {
  const Resource which = metric.resource;
  std::int64_t today = 0;
  std::int64_t advised = 0;
  std::int64_t next = 0;
  for (const ContainerPlan& own : pod.containers) {
    if (!counts_container(metric, own.container())) continue;
    const Advice& advice = own.advice();
    today += own.today.requests[which].value_or(0);
    advised += (advice.suggested ? *advice.suggested : own.today).requests[which].value_or(0);
    next += own.next.requests[which].value_or(0);
  }
  return next < std::min(today, advised);
}

bool bears_on(const ContainerPlan& own, const ResourceMetric& metric) {
  return counts_container(metric, own.container()) && own.moves(metric.resource);
}

Edit edit_of(const MetricMove& move) {
  Edit edit{.value =
                is_keda(*move.hpa) ? Doc(std::to_string(move.to.percent)) : Doc(move.to.percent)};
  for (const std::string_view part : split(move.metric->path, '.')) {
    const auto index = parse_integer(part);
    edit.path.push_back(index ? Step{.index = *index} : Step{std::string(part)});
  }
  if (move.metric->path == "spec.metrics") {
    const Doc target = Doc::map({{"type", "Utilization"}, {"averageUtilization", move.to.percent}});
    edit.value = Doc::list({Doc::map(
        {{"type", "Resource"}, {"resource", Doc::map({{"name", "cpu"}, {"target", target}})}})});
  }
  return edit;
}

std::optional<std::string> why_unmovable(const MetricMove& move, const Workload& workload) {
  if (move.metric->path.empty()) return "is not written where snug can edit it";
  return why_out_of_reach(move.hpa->meta, &workload);
}

}  // namespace

void keep_autoscaler_triggers(PodPlan& pod) {
  for (const MetricMove& move : metric_moves(pod)) {
    const Resource which = move.metric->resource;
    const Meta& meta = move.hpa->meta;
    const auto obstacle = why_unmovable(move, pod.workload);
    std::string reason;
    if (obstacle && move.to.percent != move.metric->percent) {
      reason = fmt::format(
          "Its {} request moves only with the target of {} {} ({}% to {}%), which {}.",
          name_of(which), meta.kind, meta.name, *move.metric->percent, move.to.percent, *obstacle);
    } else if (is_below_advice(pod, *move.metric)) {
      reason = fmt::format(
          "Without the rest of its pod's advice, this {} cut would make {} {} scale out.",
          name_of(which), meta.kind, meta.name);
    } else {
      continue;
    }
    for (ContainerPlan& own : pod.containers) {
      if (!bears_on(own, *move.metric)) continue;
      // A limit that goes or rises moves no target.
      const Amount limit = own.next.limits[which];
      const bool loosens = !limit || (own.today.limits[which] && limit >= own.today.limits[which]);
      if (loosens) own.next.limits[which] = own.today.limits[which];
      pod.undo(own, which, reason);
      if (loosens && !pod.on_fargate()) own.next.limits[which] = limit;
    }
  }
}

std::vector<TiedChange> move_targets(const PodPlan& pod) {
  std::vector<TiedChange> changes;
  for (const MetricMove& move : metric_moves(pod)) {
    if (move.to.percent == move.metric->percent || why_unmovable(move, pod.workload)) continue;
    if (changes.empty() || changes.back().change.object != &move.hpa->meta) {
      changes.push_back({{.workload = &pod.workload, .object = &move.hpa->meta}});
    }
    TiedChange& tied = changes.back();
    const Resource which = move.metric->resource;
    tied.change.edits.push_back(edit_of(move));
    tied.change.reasons.push_back(fmt::format(
        "Its {} target moves from {}% to {}%, {}", name_of(which), *move.metric->percent,
        move.to.percent, why_target_moves(*move.metric, move.to)));
    for (const ContainerPlan& own : pod.containers) {
      if (!bears_on(own, *move.metric)) continue;
      tied.containers.push_back(&own);
      const std::string& rule = own.rule_behind(which);
      if (!has(tied.change.rules, rule)) tied.change.rules.push_back(rule);
    }
  }
  return changes;
}

}  // namespace snug
