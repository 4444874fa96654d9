// Pods that a LimitRange or a quota refuses. The workload itself is accepted, so nothing fails
// until its pods are made.

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/text.h"
#include "kube/pod_math.h"
#include "model/edit.h"
#include "policy/rules/checked.h"

namespace snug {
namespace {

// Nothing for a pod that the server has stored and that no controller will make again.
std::optional<PodSpec> next_pod(const CheckedWorkload& pod) {
  const Workload& workload = *pod.workload;
  if (workload.key.kind == kStaticPod) return std::nullopt;
  if (workload.key.kind == "Pod" && workload.meta->is_stored()) return std::nullopt;
  return admitted(*pod.written, workload.limit_ranges);
}

struct Breach {
  bool of_limit = false;
  std::string text;
};

std::optional<Breach> breach_of(const LimitRangeItem& item, const Resources& resources,
                                Resource which) {
  const Amount& request = resources.requests[which];
  const Amount& limit = resources.limits[which];
  const auto breach = [&](bool of_limit, const std::string& bound) {
    const Amount& amount = of_limit ? limit : request;
    return Breach{of_limit, fmt::format("{} {} is {}, and the {}", name_of(which),
                                        of_limit ? "limit" : "request",
                                        amount ? quantity_of(which, *amount) : "unset", bound)};
  };
  if (const Amount& min = item.min[which]; min && (request < min || (limit && limit < min))) {
    return breach(request >= min, "min is " + quantity_of(which, *min));
  }
  if (const Amount& max = item.max[which]; max && (!limit || std::max(request, limit) > max)) {
    return breach(!limit || limit > max, "max is " + quantity_of(which, *max));
  }
  const auto& ratio = item.max_ratio[which];
  if (!ratio) return std::nullopt;
  const std::string bound = fmt::format("maxLimitRequestRatio is {}", *ratio);
  if (!(request > 0) || !(limit > 0)) return breach(request > 0, bound);
  const double observed = static_cast<double>(*limit) / static_cast<double>(*request);
  if (observed <= *ratio) return std::nullopt;
  return breach(true, fmt::format("{} for a request of {}", bound, quantity_of(which, *request)));
}

void find_breaches(const Workload& workload, const Container* container, const Resources& resources,
                   Resource which, Reporter& reporter) {
  for (const LimitRange* range : workload.limit_ranges) {
    for (const LimitRangeItem& item : range->items) {
      if (item.per_pod != (container == nullptr)) continue;
      const auto breach = breach_of(item, resources, which);
      if (!breach) continue;
      reporter.add(
          finding_on(workload, item.per_pod ? "" : container->name,
                     item.per_pod ? Origin{} : container->origin_of({which, breach->of_limit}),
                     fmt::format("LimitRange {} refuses it: {} {}.", range->meta.name,
                                 item.per_pod ? "the pod's total" : "its", breach->text)));
      return;
    }
  }
}

void find_refused_by_ranges(const CheckedWorkload& pod, const PodSpec& spec, Reporter& reporter) {
  const Resources totals = pod_totals(spec);
  for (const Resource which : kResources) {
    bool any_mistyped = false;
    for (std::size_t index = 0; index < spec.containers.size(); ++index) {
      const Container& own = spec.containers[index];
      const Amount& request = own.resources.requests[which];
      const Amount& limit = own.resources.limits[which];
      if (own.has_invalid(which)) {
        any_mistyped = true;
      } else if (limit && request > limit &&
                 !pod.written->containers[index].resources.limits[which]) {
        reporter.add(finding_on(
            *pod.workload, own.name, own.origin_of({which, false}),
            fmt::format("Its {} request of {} is above the limit of {} that a LimitRange gives it.",
                        name_of(which), quantity_of(which, *request), quantity_of(which, *limit))));
      } else {
        find_breaches(*pod.workload, &own, own.resources, which, reporter);
      }
    }
    if (!any_mistyped) find_breaches(*pod.workload, nullptr, totals, which, reporter);
  }
}

// The API server wants min <= defaultRequest <= default <= max.
void find_disorder(const LimitRange& range, const LimitRangeItem& item, Resource which,
                   Reporter& reporter) {
  std::pair<std::string_view, Amount> lower;
  for (const auto& bound : {std::pair<std::string_view, Amount>{"min", item.min[which]},
                            {"defaultRequest", item.defaults.requests[which]},
                            {"default", item.defaults.limits[which]},
                            {"max", item.max[which]}}) {
    if (!bound.second) continue;
    if (lower.second > bound.second) {
      reporter.add(finding_on(
          range.meta, item.line,
          fmt::format("Its {} {} of {} is above its {} of {}, so the API server refuses it.",
                      name_of(which), lower.first, quantity_of(which, *lower.second), bound.first,
                      quantity_of(which, *bound.second)),
          "Keep min, defaultRequest, default and max in rising order."));
      return;
    }
    lower = bound;
  }
}

void find_limit_range_conflicts(const RuleInput& input, Reporter& reporter) {
  for (const CheckedWorkload& pod : input.workloads) {
    if (pod.workload->limit_ranges.empty()) continue;
    if (const auto spec = next_pod(pod)) find_refused_by_ranges(pod, *spec, reporter);
  }
  for (const LimitRange* range :
       in_scope(input.estate, input.estate.inventory().limit_ranges, &Workload::limit_ranges)) {
    for (const LimitRangeItem& item : range->items) {
      for (const Resource which : kResources) find_disorder(*range, item, which, reporter);
    }
  }
}

void find_unset_under_quota(const Workload& workload, const Container& own, Reporter& reporter) {
  for (const Quota* quota : workload.quotas) {
    std::vector<std::string> unset;
    for (const ValueName value : kValueNames) {
      if (quota->scoped || !quota->hard[value] || own.resources[value]) continue;
      if (!own.has_invalid(value.resource)) unset.push_back(text_of(path_of(value)));
    }
    if (unset.empty()) continue;
    reporter.add(finding_on(workload, own.name, own.origin(),
                            fmt::format("ResourceQuota {} refuses its pod, since it has no {}.",
                                        quota->meta.name, join(unset, " and no ")),
                            "Set that, or give the namespace a LimitRange with defaults."));
  }
}

// What the workloads under one quota need for all their replicas.
struct Demand {
  std::set<WorkloadKey> counted;  // Files may define a workload twice, and it runs once.
  std::array<double, kValueNames.size()> amounts{};
};

void add_demand(const Workload& workload, const PodSpec& spec, const Quota& quota, Demand& demand,
                Reporter& reporter) {
  const Resources totals = pod_totals(spec);
  const bool counts = !workload.is_batch && demand.counted.insert(workload.key).second;
  for (std::size_t index = 0; index < kValueNames.size(); ++index) {
    const ValueName value = kValueNames[index];
    const Amount& hard = quota.hard[value];
    const std::int64_t one_pod = totals[value].value_or(0);
    if (!hard) continue;
    if (one_pod > *hard) {
      reporter.add(
          finding_on(workload, "", {},
                     fmt::format("One pod needs {} of {}, and ResourceQuota {} allows {} in all.",
                                 quantity_of(value.resource, one_pod), text_of(path_of(value)),
                                 quota.meta.name, quantity_of(value.resource, *hard))));
    } else if (counts) {
      demand.amounts[index] += static_cast<double>(one_pod) * workload.replicas;
    }
  }
}

void find_quota_conflicts(const RuleInput& input, Reporter& reporter) {
  std::map<const Quota*, Demand> demands;
  for (const CheckedWorkload& pod : input.workloads) {
    const Workload& workload = *pod.workload;
    const auto spec = workload.quotas.empty() ? std::nullopt : next_pod(pod);
    if (!spec) continue;
    if (spec->pod_level == Resources{}) {
      for (const Container& own : spec->containers) find_unset_under_quota(workload, own, reporter);
    }
    for (const Quota* quota : workload.quotas) {
      if (!quota->scoped) add_demand(workload, *spec, *quota, demands[quota], reporter);
    }
  }
  for (const auto& [quota, demand] : demands) {
    for (std::size_t index = 0; index < kValueNames.size(); ++index) {
      const ValueName value = kValueNames[index];
      const Amount& hard = quota->hard[value];
      if (!hard || demand.amounts[index] <= static_cast<double>(*hard)) continue;
      reporter.add(
          finding_on(quota->meta, 0,
                     fmt::format("It allows {} of {}, and the workloads' replicas need {}.",
                                 quantity_of(value.resource, *hard), text_of(path_of(value)),
                                 format_amount(value.resource, demand.amounts[index]))));
    }
  }
}

}  // namespace

std::vector<Rule> namespace_rules() {
  return {
      {{"limitrange-conflict", "namespace", Severity::kError,
        "A container or pod breaks a LimitRange's min, max or ratio, or requests more than its "
        "default limit; or a LimitRange contradicts itself.",
        "The API server accepts the workload and then refuses each of its pods.",
        "Change the container's resources, or the LimitRange."},
       find_limit_range_conflicts},
      {{"quota-conflict", "namespace", Severity::kError,
        "A container lacks a value that a ResourceQuota counts, or one pod or all replicas need "
        "more than it allows. Quotas with scopes are not judged.",
        "The API server accepts the workload and then refuses its pods.",
        "Lower the amounts or the replicas, or raise the quota."},
       find_quota_conflicts},
  };
}

}  // namespace snug
