#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/meta.h"
#include "kube/resources.h"

namespace snug {

// A metric of an HPA that follows CPU or memory.
struct ResourceMetric {
  Resource resource = Resource::kCpu;
  std::string container;       // Empty for the whole pod.
  std::optional<int> percent;  // Of the request. Nothing for an absolute target.
  // Where the percent is written, with list items by number: "spec.triggers.0.metadata.value".
  // Just "spec.metrics" for the default of an HPA that lists none.
  std::string path;
};

// A HorizontalPodAutoscaler, or a KEDA ScaledObject.
struct Hpa {
  Meta meta;
  Reference target;
  int min_replicas = 1;
  int max_replicas = 1;
  std::vector<ResourceMetric> metrics;
};

struct VpaContainerPolicy {
  std::string container;  // Or "*".
  bool off = false;
  PerResource<bool> controls{true, true};
  bool requests_only = false;  // Otherwise limits are scaled with the requests.
  Amounts max_allowed;
  int line = 0;  // Of `controlledValues`, or else of the entry.
  int max_allowed_line = 0;
};

// A VerticalPodAutoscaler, or Gardener's Hvpa.
struct Vpa {
  Meta meta;
  Reference target;
  bool updates_pods = true;
  std::vector<VpaContainerPolicy> policies;

  bool is_hvpa() const { return meta.kind == "Hvpa"; }
  // Of the map that holds `resourcePolicy`.
  std::string_view spec_path() const { return is_hvpa() ? "spec.vpa.template.spec" : "spec"; }
  // Whether it rewrites this request when pods start.
  bool controls(std::string_view container, Resource which) const;
};

Hpa read_hpa(Meta meta, const Doc& object);
Hpa read_scaled_object(Meta meta, const Doc& object);
Vpa read_vpa(Meta meta, const Doc& object);
Vpa read_hvpa(Meta meta, const Doc& object);

}  // namespace snug
