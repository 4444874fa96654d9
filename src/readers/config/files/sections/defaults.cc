#include <fmt/format.h>

#include "config/files/types.h"
#include "config/policy.h"

namespace snug::policy {
namespace {

template <typename Target>
std::vector<Field<Target>> resources_fields() {
  return {
      field<Target>("requests", "For a container that sets no request.", amounts(),
                    [](Target& target) -> Amounts& { return target.resources.requests; }),
      field<Target>("limits", "For a container that sets no limit.", amounts(),
                    [](Target& target) -> Amounts& { return target.resources.limits; }),
  };
}

template <typename Target>
void finish(const Value& value, Target& target) {
  target.line = value.doc.line();
  for (const Resource which : kResources) {
    const Amount& request = target.resources.requests[which];
    const Amount& limit = target.resources.limits[which];
    if (!limit) continue;
    const Value blamed = value["limits"][key_of(which)];
    if (limit == 0) throw blamed.wrong("a quantity above zero", "Leave it out for no limit");
    if (request <= limit) continue;
    throw blamed.error(fmt::format("the {} request of {} is above the limit of {}", name_of(which),
                                   quantity_of(which, *request), quantity_of(which, *limit)),
                       "Lower the request, or raise the limit");
  }
}

Type<int> node_count() {
  return {Doc::map({{"type", "integer"}, {"minimum", 1}, {"maximum", kMaxCount}}),
          [](const Value& value) {
            const auto count = value.doc.integer();
            if (count >= 1 && count <= kMaxCount) return static_cast<int>(*count);
            throw value.wrong("a whole number above zero", "Write it like 10");
          }};
}

Type<std::vector<Tier>> tiers() {
  std::vector<Field<Tier>> fields = resources_fields<Tier>();
  fields.push_back(field<Tier>("maxNodes", "The most nodes of this tier. The last tier has none.",
                               node_count(), &Tier::max_nodes));
  const Type<Tier> each = map_of<Tier>(std::move(fields), finish<Tier>);
  return {Doc::map({{"type", "array"}, {"minItems", 1}, {"items", each.schema}}),
          [each](const Value& value) {
            if (!value.doc.is_list() || value.doc.children().empty()) {
              throw value.wrong("a list of tiers", "Write '- {maxNodes: 10, requests: {cpu: 1}}'");
            }
            std::vector<Tier> read;
            for (const Doc& child : value.doc) {
              const Value item{child, value.file, value.path};
              const Tier tier = each.read(item);
              const bool is_last = read.size() + 1 == value.doc.children().size();
              if (tier.max_nodes.has_value() == is_last) {
                throw item.error(is_last ? "no tier holds a cluster that outgrows the last one"
                                         : "a tier before the last has no maxNodes",
                                 "Give maxNodes in every tier but the last");
              }
              if (!is_last && !read.empty() && tier.max_nodes <= read.back().max_nodes) {
                throw item.error("this tier's maxNodes is not above the one before",
                                 "List the tiers from the smallest up");
              }
              read.push_back(tier);
            }
            return read;
          }};
}

Type<Default> entry() {
  std::vector<Field<Default>> fields = resources_fields<Default>();
  fields.push_back(field<Default>("tiers",
                                  "Values by the cluster's node count, the smallest first.",
                                  tiers(), &Default::tiers));
  return map_of<Default>(std::move(fields), finish<Default>);
}

}  // namespace

Field<Policy> defaults_section() {
  const Type<Defaults> defaults = map_of<Defaults>(
      {field<Defaults>("containers",
                       "For the containers that match NAMESPACE/WORKLOAD/CONTAINER, or "
                       "NAME/CONTAINER where NAME is a namespace or a workload.",
                       by_pattern(entry()), &Defaults::containers),
       field<Defaults>("initContainers", "For every init container, but not for native sidecars.",
                       entry(), &Defaults::init_containers)},
      [](const Value& value, Defaults& read) { read.file = value.file; });
  return field<Policy>("defaults", "What containers get where they set nothing.", defaults,
                       [](Policy& policy) -> Defaults& { return policy.sizing.defaults; });
}

}  // namespace snug::policy
