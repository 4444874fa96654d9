#include "kube/hpa_targets.h"

#include <algorithm>
#include <cmath>
#include <iterator>

namespace snug {

std::vector<const Hpa*> lasting_hpas(std::span<const Hpa* const> hpas) {
  std::vector<const Hpa*> kedas;
  std::ranges::copy_if(hpas, std::back_inserter(kedas),
                       [](const Hpa* hpa) { return is_keda(*hpa); });
  return kedas.empty() ? std::vector(hpas.begin(), hpas.end()) : kedas;
}

bool counts_container(const ResourceMetric& metric, const Container& container) {
  return container.role != Role::kInit &&
         (metric.container.empty() || metric.container == container.name);
}

int moved_percent(int percent, double before, double after) {
  return static_cast<int>(std::clamp(std::ceil(percent * before / after - 1e-9), 1.0, 1e6));
}

}  // namespace snug
