#include "resize/vpa_status.h"

#include <cmath>

namespace snug {
namespace {

// The least limit that is safe. Nothing if none would scale.
Amount limit_to_keep(const Advice& row, Resource which) {
  const Amount& today = row.current.limits[which];
  if (!(today > 0)) return std::nullopt;
  // Where the advice is to remove it, which a VPA cannot, a lower one would throttle.
  return row.suggested->limits[which].value_or(*today);
}

// The VPA keeps the ratio of limit to request that the template has.
std::int64_t target_for(const Advice& row, const Resources& written, Resource which,
                        bool scales_limits) {
  const std::int64_t request = *row.suggested->requests[which];
  const Amount limit = scales_limits ? limit_to_keep(row, which) : std::nullopt;
  if (!limit || !(written.limits[which] > 0)) return request;
  const Amount& share =
      written.requests[which] > 0 ? written.requests[which] : written.limits[which];
  const double least = static_cast<double>(*limit) * *share / *written.limits[which];
  return std::max<std::int64_t>(request, std::llround(std::ceil(least)));
}

}  // namespace

bool names_snug(const Doc& vpa) {
  const std::vector<Doc>& named = vpa.at_path("spec.recommenders").children();
  return named.size() == 1 && named.front()["name"].text() == "snug";
}

Doc vpa_recommendation(const Vpa& vpa, const ClusterState& state, const Workload& workload,
                       std::span<const Advice> rows) {
  Doc containers = Doc::list();
  for (const Advice& row : rows) {
    const VpaContainerPolicy policy = vpa.policy_for(row.key.container);
    const Container* container = workload.spec.find(row.key.container);
    if (!row.suggested || row.role != Role::kApp || policy.off || container == nullptr) continue;
    // Requests alone would change its QoS class, for which the updater must evict it.
    if (policy.requests_only && qos_of(workload.spec) == Qos::kGuaranteed) continue;
    const Container* own = written_spec(workload).find(row.key.container);
    const Resources written =
        own != nullptr ? admitted(own->resources, workload.limit_ranges) : row.current;
    const PerResource<std::string> scaled_on = autoscaled_resources(state, workload, *container);
    Resources bounds;  // The lower as requests, and the upper as limits.
    Resources target;
    for (const Resource which : kResources) {
      if (!policy.controls[which] || !scaled_on[which].empty() || row.pod_level[which] ||
          !row.evidence.request_set_by[which].is_measured() || !row.suggested->requests[which]) {
        continue;
      }
      const std::int64_t amount = target_for(row, written, which, !policy.requests_only);
      target.requests[which] = amount;
      bounds.requests[which] = row.in_danger() ? amount : amount - amount / 10;
      bounds.limits[which] = amount + amount / 5;
    }
    if (target == Resources{}) continue;
    const Doc amounts = resources_block(target)["requests"];
    containers.push(Doc::map({{"containerName", row.key.container},
                              {"lowerBound", resources_block(bounds)["requests"]},
                              {"target", amounts},
                              {"uncappedTarget", amounts},
                              {"upperBound", resources_block(bounds)["limits"]}}));
  }
  return Doc::map({{"containerRecommendations", std::move(containers)}});
}

}  // namespace snug
