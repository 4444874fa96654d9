#include <fmt/format.h>

#include "config/files/policy_file.h"
#include "config/files/types.h"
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

}  // namespace snug::policy
