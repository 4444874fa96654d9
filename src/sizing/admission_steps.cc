// Advice that the API server or the scheduler would refuse is adjusted, or else flagged.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kube/pod_math.h"
#include "sizing/steps.h"

namespace snug {
namespace {

std::int64_t step_of(Resource which) { return which == Resource::kCpu ? 1 : kMi; }

void explain_adjustment(Draft& draft, std::string_view by, Resource which, std::string_view what) {
  draft.caution(std::string(by.substr(0, by.find(' '))),
                fmt::format("{} {}.", by, fmt::format(fmt::runtime(what), name_of(which))));
}

void need_limit(Draft& draft, Resource which, Amount fallback, const std::string& by,
                std::string_view why) {
  if (draft.suggested().limits[which]) return;
  const Amount& today = draft.current().limits[which];
  const Amount limit = std::max(
      {today ? today : fallback, draft.suggested().requests[which], draft.least.limits[which]});
  if (!limit) return;
  draft.set_limit(which, limit, by);
  explain_adjustment(draft, by, which, why);
}

void obey(Draft& draft, const LimitRangeItem& item, Resource which, const std::string& by) {
  Amount& request = draft.suggested().requests[which];
  Amount& limit = draft.suggested().limits[which];
  if (!request) return;
  if (item.defaults.limits[which] || item.max_ratio[which]) {
    need_limit(draft, which, item.defaults.limits[which], by,
               "would put a {} limit back or refuse the pod without one, so a limit stays");
  }
  if (item.min[which] && draft.raise_request(which, *item.min[which], by)) {
    draft.raise_limit(which, *request, by);
    explain_adjustment(draft, by, which, "allows no lower {} request");
  }
  if (const Amount& max = item.max[which]; max && std::max(request, limit) > max) {
    if (which == Resource::kMemory &&
        std::max(draft.least.limits[which], draft.least.requests[which]) > max) {
      draft.danger(
          "LimitRange refuses",
          fmt::format("{} allows at most {} of memory, which is too little. It refuses these "
                      "numbers until its max is raised.",
                      by, format_memory(*max)));
      return;
    }
    if (request > max) draft.set_request(which, max, by);
    draft.set_limit(which, max, by);
    explain_adjustment(draft, by, which,
                       "allows no more {} than this, which is less than snug would give");
  }
  if (item.max_ratio[which] && limit) {
    const auto least =
        std::llround(std::ceil(static_cast<double>(*limit) / *item.max_ratio[which]));
    if (least > request &&
        draft.raise_request(which, std::min(round_up(least, step_of(which)), *limit), by)) {
      explain_adjustment(draft, by, which,
                         "bounds the ratio of limit to request, which raises the {} request");
    }
  }
}

void flag_changed(std::span<Draft> drafts, const std::string& label, const std::string& text) {
  for (Draft& draft : drafts) {
    if (draft.advice.changes()) draft.danger(label, text);
  }
}

void check_pod_ranges(std::span<Draft> drafts, const PodSpec& pod) {
  const Resources totals = pod_totals(pod);
  for (const LimitRange* range : drafts.front().workload.limit_ranges) {
    for (const LimitRangeItem& item : range->items) {
      for (const Resource which : kResources) {
        const auto& ratio = item.max_ratio[which];
        const std::int64_t request = totals.requests[which].value_or(0);
        const std::int64_t limit = totals.limits[which].value_or(0);
        const bool refused = request < item.min[which] ||
                             (item.max[which] && std::max(request, limit) > item.max[which]) ||
                             (ratio && limit > *ratio * request);
        if (!item.per_pod || !refused) continue;
        flag_changed(drafts, "LimitRange refuses",
                     fmt::format("With these numbers the pod's total {} breaks LimitRange {}.",
                                 name_of(which), range->meta.name));
      }
    }
  }
}

void check_pod_level(std::span<Draft> drafts, const PodSpec& pod) {
  if (pod.pod_level == Resources{}) return;
  const Total sum = effective_request({.containers = pod.containers});
  for (const Resource which : kResources) {
    const Amount& request = pod.pod_level.requests[which];
    const Amount& limit = pod.pod_level.limits[which];
    const bool limit_passed =
        limit && std::ranges::any_of(pod.containers, [&](const Container& own) {
          return own.resources.limits[which] > limit;
        });
    if ((request && sum[which] > request) || limit_passed) {
      flag_changed(drafts, "above pod-level resources",
                   fmt::format("The containers' {} would pass the pod's own spec.resources, which "
                               "must be raised too.",
                               name_of(which)));
    }
  }
  for (Draft& draft : drafts) {
    draft.caution("pod-level resources",
                  "The pod has resources of its own, and those are what the scheduler reserves.");
  }
}

void check_nodes(std::span<Draft> drafts, const PodSpec& pod, const Estate& estate) {
  const Total needed = effective_request(pod);
  const Node* largest = nullptr;
  for (const Node& node : estate.inventory().nodes) {
    if (node.is_fargate() || !pod.placement.allows(node)) continue;
    if (needed.cpu <= node.allocatable.cpu && needed.memory <= node.allocatable.memory) return;
    if (largest == nullptr || node.allocatable.memory > largest->allocatable.memory)
      largest = &node;
  }
  if (largest == nullptr) return;
  flag_changed(
      drafts, std::string(kFitsNoNode),
      fmt::format("The pod would request {} CPU and {}, which fits no node that it may run "
                  "on. The largest, {}, has {} and {} allocatable.",
                  format_cpu(needed.cpu), format_memory(needed.memory), largest->meta.name,
                  format_cpu(largest->allocatable.cpu),
                  format_memory(largest->allocatable.memory)));
}

void check_quota(std::span<Draft> drafts, const Quota& quota, Amounts Resources::*side,
                 Resource which) {
  const Amount& hard = (quota.hard.*side)[which];
  if (!hard) return;
  const auto amount = [&](const Resources& resources) {
    return (resources.*side)[which].value_or(0);
  };
  const auto rise = [&](const Draft& draft) {
    return amount(draft.next()) - amount(draft.current());
  };
  double today = 0;
  double rises = 0;
  double cuts = 0;
  for (const Draft& draft : drafts) {
    const double copies = draft.container.role == Role::kInit ? 0 : draft.advice.replicas;
    today += copies * amount(draft.current());
    (rise(draft) > 0 ? rises : cuts) += copies * rise(draft);
  }
  const Amount& used = (quota.used.*side)[which];
  const double before_cuts = (used ? static_cast<double>(*used) : today) + rises;
  if (before_cuts <= *hard) return;
  const std::string text = fmt::format(
      "The raises in this namespace need {} of {} {}, and ResourceQuota {} allows {}. {}",
      format_amount(which, before_cuts), name_of(which),
      side == &Resources::requests ? "requests" : "limits", quota.meta.name,
      format_amount(which, *hard),
      before_cuts + cuts <= *hard ? "Apply the cuts first." : "Raise the quota first.");
  for (Draft& draft : drafts) {
    if (rise(draft) > 0) draft.caution("quota", text);
  }
}

}  // namespace

PodSpec suggested_pod(std::span<Draft> drafts) {
  PodSpec pod = drafts.front().workload.spec;
  for (Container& container : pod.containers) {
    for (const Draft& draft : drafts) {
      if (draft.container.name != container.name) continue;
      container.resources = draft.next();
    }
  }
  return pod;
}

void obey_namespace_limits(Draft& draft) {
  for (const Resource which : kResources) {
    for (const Quota* quota : draft.workload.quotas) {
      // A quota with scopes may not count this pod; if it does, the pod has a limit today.
      if (!quota->hard.limits[which] || (quota->scoped && !draft.current().limits[which])) continue;
      need_limit(draft, which, std::nullopt, "ResourceQuota " + quota->meta.name,
                 "refuses pods with no {} limit, so a limit stays");
    }
    for (const LimitRange* range : draft.workload.limit_ranges) {
      const std::string by = "LimitRange " + range->meta.name;
      for (const LimitRangeItem& item : range->items) {
        if (!item.per_pod) {
          obey(draft, item, which, by);
        } else if (item.max[which] || item.max_ratio[which]) {
          need_limit(draft, which, std::nullopt, by,
                     "refuses pods with no {} limit, so a limit stays");
        }
      }
    }
  }
}

void check_whole_pod(std::span<Draft> drafts, const Estate& estate) {
  if (std::ranges::none_of(drafts, [](const Draft& draft) { return draft.advice.changes(); }))
    return;
  const PodSpec pod = suggested_pod(drafts);
  check_pod_ranges(drafts, pod);
  check_pod_level(drafts, pod);
  if (!drafts.front().on_fargate()) check_nodes(drafts, pod, estate);
}

void check_quotas(std::span<Draft> drafts) {
  for (const Quota* quota : drafts.front().workload.quotas) {
    for (const Resource which : kResources) {
      check_quota(drafts, *quota, &Resources::requests, which);
      check_quota(drafts, *quota, &Resources::limits, which);
    }
  }
}

}  // namespace snug
