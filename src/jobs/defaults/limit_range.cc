#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "defaults/defaults.h"
#include "kube/admission.h"

namespace snug {
namespace {

Doc quantities(const Amounts& amounts) {
  Doc map = Doc::map();
  for (const Resource which : kResources) {
    if (amounts[which]) map.set(key_of(which), quantity_of(which, *amounts[which]));
  }
  return map;
}

Doc limit_range_object(const std::string& ns, const Resources& values) {
  Doc item = Doc::map({{"type", "Container"}, {"defaultRequest", quantities(values.requests)}});
  if (values.limits != Amounts{}) item.set("default", quantities(values.limits));
  Doc metadata = defaults_metadata(kDefaultsName);
  metadata.set("namespace", ns);
  return Doc::map({{"apiVersion", "v1"},
                   {"kind", "LimitRange"},
                   {"metadata", metadata},
                   {"spec", Doc::map({{"limits", Doc::list({item})}})}});
}

// With two that give a default, the server may take either, and one's may break the other's bounds.
bool governs(const LimitRange* range, Resource which) {
  const LimitRanges only(&range, 1);
  return admitted(Resources{}, only).requests[which] ||
         std::ranges::any_of(std::array{false, true}, [&](bool per_pod) {
           const Allowed allowed = allowed_by(only, which, per_pod);
           return allowed.min || allowed.max || allowed.max_ratio;
         });
}

bool passes_pod_level(const Workload& workload, const Resources& values, Resource which) {
  if (workload.spec.pod_level == Resources{}) return false;
  const LimitRange range{.items = {{.defaults = values}}};
  return std::ranges::any_of(
      refusals(workload.spec, {.limit_ranges = {&range}}),
      [&](const Refusal& one) { return one.by == Refusal::By::kPodLevel && one.about[which]; });
}

std::optional<std::string> harm(const ExistingContainer& one, const Resources& values,
                                Resource which) {
  const Amount& limit = values.limits[which];
  for (const Resources& own : one.written) {
    if (own.limits[which]) continue;
    if (limit && own.requests[which] > limit) {
      return fmt::format("would be refused: its {} request of {} is above the default limit of {}",
                         name_of(which), quantity_of(which, *own.requests[which]),
                         quantity_of(which, *limit));
    }
    if (passes_pod_level(*one.workload, values, which)) {
      return fmt::format("would be refused: the default {} passes its pod's own resources",
                         name_of(which));
    }
  }
  if (auto reason = one.harm_from({which, true}, limit)) return reason;
  return one.harm_from({which, false}, values.requests[which]);
}

}  // namespace

void add_limit_range(AdmissionPlan& plan, const AdmissionInput& input, const std::string& ns,
                     Warnings& warnings) {
  // Only `*` matches an empty name.
  const auto entries = matching(input.defaults.containers, {{.ns = ns}, ""});
  const Resources values = input.choose(entries).with_small_requests().resources;
  const std::size_t before = plan.withheld.size();
  for (const Resource which : kResources) {
    if (!values.requests[which]) continue;
    for (const LimitRange& other : input.inventory.limit_ranges) {
      if (other.meta.ns != ns || other.meta.name == kDefaultsName || !governs(&other, which))
        continue;
      plan.withheld.push_back(
          {"LimitRange", ns, "", "",
           fmt::format("LimitRange {} governs {} already", other.meta.name, name_of(which))});
    }
    for (const ExistingContainer& one : input.existing) {
      if (one.workload->key.ns != ns) continue;
      if (const auto reason = harm(one, values, which)) {
        plan.withheld.push_back(
            {"LimitRange", ns, one.workload->key.name, one.container->name, *reason});
      }
    }
  }
  if (values != Resources{} && plan.withheld.size() == before) {
    plan.objects.push(limit_range_object(ns, values));
  } else if (std::ranges::any_of(input.inventory.limit_ranges, [&](const LimitRange& range) {
               return range.meta.ns == ns && range.meta.name == kDefaultsName;
             })) {
    warnings.add(
        fmt::format("an earlier LimitRange stays in force in {0}. Remove it with "
                    "'kubectl delete limitrange {1} -n {0}'.",
                    ns, kDefaultsName));
  }
}

}  // namespace snug
