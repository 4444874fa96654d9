#include "kube/pod_math.h"

#include <algorithm>
#include <cmath>
#include "base/text.h"
#include "kube/node.h"

namespace snug {
namespace {

// Nothing if no container has the value.
Amount containers_total(const PodSpec& spec, ValueName value) {
  std::int64_t sidecars = 0;
  std::int64_t apps = 0;
  std::int64_t init_peak = 0;
  bool any = false;
  for (const Container& container : spec.containers) {
    any = any || container.resources[value].has_value();
    const std::int64_t amount = container.resources[value].value_or(0);
    if (container.role == Role::kInit) init_peak = std::max(init_peak, sidecars + amount);
    if (container.role == Role::kSidecar) sidecars += amount;
    if (container.role == Role::kApp) apps += amount;
  }
  return any ? Amount(std::max(apps + sidecars, init_peak)) : std::nullopt;
}

Amount pod_total(const PodSpec& spec, ValueName value) {
  return spec.pod_level[value] ? spec.pod_level[value] : containers_total(spec, value);
}

void fill(Amounts& amounts, const Amounts& defaults) {
  for (const Resource which : kResources) {
    if (!amounts[which]) amounts[which] = defaults[which];
  }
}

void default_requests_to_limits(Resources& own) { fill(own.requests, own.limits); }

LimitRangeItem read_item(const Doc& entry) {
  LimitRangeItem item{.per_pod = entry["type"].text() == "Pod",
                      .min = read_amounts(entry["min"]),
                      .max = read_amounts(entry["max"]),
                      .line = entry.line()};
  for (const Resource which : kResources) {
    const auto ratio = parse_thousandths(entry["maxLimitRequestRatio"][key_of(which)].text());
    if (ratio > 0) item.max_ratio[which] = static_cast<double>(*ratio) / 1000;
    if (item.per_pod) continue;
    Amount& limit = item.defaults.limits[which] = read_amounts(entry["default"])[which];
    Amount& request = item.defaults.requests[which] = read_amounts(entry["defaultRequest"])[which];
    if (!limit) limit = item.max[which];
    if (!request) request = limit ? limit : item.min[which];
  }
  return item;
}

// A quota's `cpu` means `requests.cpu`. With both, both hold.
Resources read_quota_amounts(const Doc& map) {
  Resources amounts{read_amounts(map, "requests."), read_amounts(map, "limits.")};
  for (const Resource which : kResources) {
    Amount& request = amounts.requests[which];
    const Amount plain = read_amounts(map)[which];
    if (plain && (!request || plain < request)) request = plain;
  }
  return amounts;
}

Selector read_scopes(const Doc& spec) {
  Doc expressions = Doc::list();
  for (const Doc& scope : spec["scopes"]) {
    expressions.push(Doc::map({{"key", scope.text()}, {"operator", "Exists"}}));
  }
  for (const Doc& scope : spec.at_path("scopeSelector.matchExpressions")) {
    expressions.push(Doc::map({{"key", scope["scopeName"].text()},
                               {"operator", scope["operator"].text()},
                               {"values", scope["values"]}}));
  }
  return read_expressions(expressions);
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
    for (const Resource which : kResources) {
      written.pod_level.requests[which] = pod_total(written, {which});
    }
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
    total[which] = pod_total(spec, {which}).value_or(0) + spec.overhead[which].value_or(0);
  }
  return total;
}

Resources pod_totals(const PodSpec& spec) {
  Resources totals;
  for (const ValueName value : kValueNames) totals[value] = pod_total(spec, value);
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

LimitRange read_limit_range(Meta meta, const Doc& object) {
  LimitRange range{.meta = std::move(meta)};
  for (const Doc& entry : object.at_path("spec.limits")) {
    if (is_one_of(entry["type"].text(), {"Container", "Pod"})) {
      range.items.push_back(read_item(entry));
    }
  }
  return range;
}

Quota read_quota(Meta meta, const Doc& object) {
  const Doc& spec = object["spec"];
  Selector scopes = read_scopes(spec);
  return {.meta = std::move(meta),
          .hard = read_quota_amounts(spec["hard"]),
          .used = read_quota_amounts(object.at_path("status.used")),
          .scoped = !scopes.requirements.empty(),
          .scopes = std::move(scopes)};
}

}  // namespace snug
