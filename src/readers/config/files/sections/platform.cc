#include "config/files/types.h"
#include "config/policy.h"

namespace snug::policy {

Field<Policy> platform_section() {
  using ByNamespace = decltype(PlatformChoice::by_namespace);
  const Type<Platform> platform = enum_of<Platform>(platform_names());
  const Type<ByNamespace> by_namespace{
      Doc::map(
          {{"type", Doc::list({"object", "null"})}, {"additionalProperties", platform.schema}}),
      [platform](const Value& value) {
        if (!value.doc.is_map() && !value.doc.is_null()) {
          throw value.wrong("a map", "Write it like {batch: fargate}");
        }
        ByNamespace entries;
        for (const Doc& entry : value.doc) {
          entries.emplace_back(entry.key(), platform.read(value.at(entry)));
        }
        return entries;
      }};
  return field<Policy>(
      "platform", "Where pods run, for workloads whose pods do not show it.",
      map_of<PlatformChoice>({
          field<PlatformChoice>("default", "For every other namespace.", platform,
                                &PlatformChoice::fallback),
          field<PlatformChoice>("namespaces", "By a namespace's name, or a glob such as batch-*.",
                                by_namespace, &PlatformChoice::by_namespace),
      }),
      &Policy::platform);
}

}  // namespace snug::policy
