#include "kube/pod_math.h"

#include <algorithm>
#include <cmath>

namespace snug {
namespace {

// Nothing if no container has a request.
Amount containers_request(const PodSpec& spec, Resource which) {
  std::int64_t sidecars = 0;
  std::int64_t apps = 0;
  std::int64_t init_peak = 0;
  bool any = false;
  for (const Container& container : spec.containers) {
    any = any || container.resources.requests[which].has_value();
    const std::int64_t request = container.resources.requests[which].value_or(0);
    if (container.role == Role::kInit) init_peak = std::max(init_peak, sidecars + request);
    if (container.role == Role::kSidecar) sidecars += request;
    if (container.role == Role::kApp) apps += request;
  }
  return any ? Amount(std::max(apps + sidecars, init_peak)) : std::nullopt;
}

void default_requests_to_limits(Resources& resources) {
  for (const Resource which : kResources) {
    if (!resources.requests[which]) resources.requests[which] = resources.limits[which];
  }
}

void fill(Amounts& amounts, const Amounts& defaults) {
  for (const Resource which : kResources) {
    if (!amounts[which]) amounts[which] = defaults[which];
  }
}

}  // namespace

Resources admitted(Resources written, LimitRanges ranges) {
  default_requests_to_limits(written);
  for (const LimitRange* range : ranges) {
    // Within one LimitRange the last entry wins.
    for (auto item = range->items.rbegin(); item != range->items.rend(); ++item) {
      fill(written.limits, item->defaults.limits);
      fill(written.requests, item->defaults.requests);
    }
  }
  return written;
}

PodSpec admitted(PodSpec written, LimitRanges ranges) {
  for (Container& container : written.containers) default_requests_to_limits(container.resources);
  if (written.pod_level.limits != Amounts{}) {
    fill(written.pod_level.requests, {containers_request(written, Resource::kCpu),
                                      containers_request(written, Resource::kMemory)});
    default_requests_to_limits(written.pod_level);
  }
  for (Container& container : written.containers) {
    container.resources = admitted(container.resources, ranges);
  }
  return written;
}

Total effective_request(const PodSpec& spec) {
  Total total;
  for (const Resource which : kResources) {
    total[which] =
        spec.pod_level.requests[which].value_or(containers_request(spec, which).value_or(0)) +
        spec.overhead[which].value_or(0);
  }
  return total;
}

Resources pod_totals(const PodSpec& spec) {
  Resources totals;
  for (const auto side : {&Resources::requests, &Resources::limits}) {
    PodSpec one_side{.pod_level = {.requests = spec.pod_level.*side}};
    for (const Container& own : spec.containers) {
      one_side.containers.push_back({.role = own.role, .resources = {own.resources.*side}});
    }
    for (const Resource which : kResources) {
      const bool any = std::ranges::any_of(spec.containers, [&](const Container& own) {
        return (own.resources.*side)[which].has_value();
      });
      if (any || (spec.pod_level.*side)[which]) {
        (totals.*side)[which] = effective_request(one_side)[which];
      }
    }
  }
  return totals;
}

Qos qos_of(const PodSpec& admitted_spec) {
  bool any = false;
  bool guaranteed = true;
  const auto judge = [&](const Resources& resources) {
    for (const Resource which : kResources) {
      const Amount& request = resources.requests[which];
      const Amount& limit = resources.limits[which];
      any = any || request > 0 || limit > 0;
      guaranteed = guaranteed && limit > 0 && request == limit;
    }
  };
  if (admitted_spec.pod_level != Resources{}) {
    judge(admitted_spec.pod_level);
  } else {
    for (const Container& container : admitted_spec.containers) judge(container.resources);
  }
  return !any ? Qos::kBestEffort : guaranteed ? Qos::kGuaranteed : Qos::kBurstable;
}

std::string_view name_of(Qos qos) {
  return qos == Qos::kGuaranteed  ? "Guaranteed"
         : qos == Qos::kBurstable ? "Burstable"
                                  : "BestEffort";
}

void add_copies(Total& sum, const Total& each, int count) {
  constexpr double kMost = 0x1p61;
  for (const Resource which : kResources) {
    const double rough = static_cast<double>(sum[which]) + static_cast<double>(each[which]) * count;
    sum[which] = std::abs(rough) < kMost ? sum[which] + each[which] * count
                                         : static_cast<std::int64_t>(std::copysign(kMost, rough));
  }
}

}  // namespace snug
