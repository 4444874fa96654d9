#include <fmt/format.h>

#include "config/files/policy_file.h"
#include "config/files/schema.h"
#include "config/policy.h"

namespace snug::policy {
namespace {

// The section's own settings are the first change.
struct Written : SettingsChange {
  ByPattern<SettingsChange> overrides;
};

template <typename Target>
std::vector<Field<Target>> settings_fields(const PolicyTerms& terms) {
  return {
      field<Target>("strategy", "The rule that turns usage into a size.", one_of(terms.strategies),
                    &Target::strategy),
      field<Target>("floors", "No request is suggested below these.", amounts(), &Target::floors),
      field<Target>("ceilings", "No request is suggested above these.", amounts(),
                    &Target::ceilings),
      field<Target>("cpuLimit", "Remove the CPU limit, keep it, or make it equal to the request.",
                    enum_of<CpuLimitRule>({"none", "keep", "equal"}), &Target::cpu_limit),
      field<Target>("memoryLimit",
                    "Keep the memory limit unless it is too low, which is the default; or set it "
                    "to the peak with headroom, make the request equal to that, or remove it.",
                    enum_of<MemoryLimitRule>(memory_limit_names()), &Target::memory_limit),
      field<Target>("tolerance", "A number within this share of the suggestion is left alone.",
                    share(), &Target::tolerance),
  };
}

// `settings` has what `value` says, over what it inherits.
void require_room(const Value& value, const Settings& settings) {
  for (const Resource which : kResources) {
    const Amount floor = settings.floors[which];
    const Amount ceiling = settings.ceilings[which];
    if (!ceiling) continue;
    const bool sets_ceiling = value.doc["ceilings"].find(key_of(which)) != nullptr;
    const Value blamed = value[sets_ceiling ? "ceilings" : "floors"][key_of(which)];
    if (ceiling == 0) throw blamed.wrong("a quantity above zero", "Leave it out for no ceiling");
    if (floor <= ceiling) continue;
    throw blamed.error(fmt::format("the {} floor of {} is above the ceiling of {}", name_of(which),
                                   quantity_of(which, *floor), quantity_of(which, *ceiling)),
                       "Lower the floor, or raise the ceiling");
  }
}

Settings settings_from(const Value& value, Written written) {
  Settings settings;
  settings.apply(written);
  require_room(value, settings);
  const Value overrides = value["overrides"];
  for (std::size_t index = 0; index < written.overrides.size(); ++index) {
    Settings changed = settings;
    changed.apply(written.overrides[index].second);
    require_room(overrides.at(overrides.doc.children()[index]), changed);
  }
  settings.overrides = std::move(written.overrides);
  return settings;
}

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

Field<Policy> sizing_section(const PolicyTerms& terms) {
  std::vector<Field<Written>> fields = settings_fields<Written>(terms);
  fields.push_back(field<Written>(
      "overrides",
      "Other settings for the containers that match NAMESPACE/WORKLOAD/CONTAINER, or "
      "NAME/CONTAINER where NAME is a namespace or a workload.",
      by_pattern(map_of(settings_fields<SettingsChange>(terms))), &Written::overrides));
  const Type<Written> written = map_of(std::move(fields));
  const Type<Settings> settings{written.schema, [written](const Value& value) {
                                  return settings_from(value, written.read(value));
                                }};
  return field<Policy>("sizing", "How requests and limits are suggested.", settings,
                       &Policy::sizing);
}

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
