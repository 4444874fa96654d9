#include "serve/sample_trail.h"

#include <cmath>

#include "base/text.h"
#include "sizing/advise.h"
#include "sizing/rounding.h"

namespace snug {
namespace {

constexpr int kSampleTrailDays = 42;
constexpr int kDaysBeforeCuts = 7;

Resources with_requests_scaled(Resources resources, double factor) {
  for (const Resource which : kResources) {
    Amount& request = resources.requests[which];
    if (!request || factor == 1) continue;
    const double wanted = static_cast<double>(*request) * factor;
    request = nearest_step(which, wanted, 0.9 * wanted);
    if (Amount& limit = resources.limits[which]) limit = std::max(*limit, *request);
  }
  return resources;
}

// Each container gets one of a few stories, by its name.
TrailPoint sample_point(const Advice& row, int days_ago, int days_known, Timestamp now) {
  const std::uint32_t story = fingerprint(row.key.workload.text());
  TrailPoint point{now - days_ago * kDay, row.current, row.suggested};
  if (!row.is_measured()) return point;

  // Usage has grown or shrunk by up to 6% a week.
  const double weekly_growth = (static_cast<int>(story % 5) - 2) * 0.03;
  const int weeks_ago = (days_ago + static_cast<int>(story % 7)) / 7;
  point.suggested = with_requests_scaled(*row.suggested, std::pow(1 + weekly_growth, -weeks_ago));

  const int changed_days_ago = 2 + static_cast<int>(story % 11);
  if (row.in_danger()) {
    // The trouble is new.
    if (days_ago > 3) point.suggested = row.current;
  } else if (row.suggested->requests == row.current.requests) {
    // The team took the advice.
    point.suggested = row.suggested;
    if (days_ago > changed_days_ago) point.current = with_requests_scaled(row.current, 2);
  } else if (story % 3 == 0 && days_ago > changed_days_ago) {
    // Somebody raised it by hand.
    point.current = with_requests_scaled(row.current, 0.75);
  }
  if (days_known >= kDaysBeforeCuts) return point;
  for (const Resource which : kResources) {
    Amount& request = point.suggested->requests[which];
    request = std::max(request, point.current.requests[which]);
  }
  return point;
}

}  // namespace

TrailOf sample_trail(const ClusterState& sample, const Policy& policy) {
  std::map<WorkloadKey, Timestamp> created;
  for (const Workload* workload : sample.workloads()) {
    created[workload->key] = workload->meta->created;
  }
  auto trails = std::make_shared<std::map<ContainerKey, std::vector<TrailPoint>>>();
  for (const Advice& row : advise(sample, policy.sizing, policy.platform)) {
    const Seconds age = sample.read_at - created.at(row.key.workload);
    const int days = static_cast<int>(std::min<Seconds>(age / kDay, kSampleTrailDays));
    std::vector<TrailPoint>& trail = (*trails)[row.key];
    for (int days_ago = days; days_ago >= 0; --days_ago) {
      const TrailPoint point = sample_point(row, days_ago, days - days_ago, sample.read_at);
      const TrailPoint last = trail.empty() ? TrailPoint{} : trail.back();
      if (days_ago == 0) {
        trail.push_back({point.at, row.current, row.suggested});
      } else if (trail.empty() || last.current != point.current ||
                 last.suggested != point.suggested) {
        trail.push_back(point);
      }
    }
  }
  return [trails](const ContainerKey& key) {
    const auto found = trails->find(key);
    return found == trails->end() ? std::vector<TrailPoint>() : found->second;
  };
}

}  // namespace snug
