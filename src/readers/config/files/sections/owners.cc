#include <map>

#include "config/files/types.h"
#include "config/policy.h"

namespace snug::policy {
namespace {

using Names = std::vector<std::string>;

// Only the platform's managers keep a workload out of reach.
Type<Names> managers() {
  static const std::map<std::string, std::string_view> kManagers{
      {"addon-manager", kAddonManagerOwner},
      {"aks", kAksOwner},
      {"eks", kEksOwner},
      {"gardener", kGardenerOwner},
      {"kubelet", kKubeletOwner}};
  Names ids;
  for (const auto& [id, name] : kManagers) ids.push_back(id);
  const Type<std::string> each = one_of(ids);
  return {Doc::map({{"type", Doc::list({"array", "null"})}, {"items", each.schema}}),
          [each](const Value& value) {
            if (!value.doc.is_list() && !value.doc.is_null()) {
              throw value.wrong("a list", "Write it like [gardener]");
            }
            Names read;
            for (const Doc& entry : value.doc) {
              read.emplace_back(kManagers.at(each.read({entry, value.file, value.path})));
            }
            return read;
          }};
}

}  // namespace

Field<Policy> owners_section() {
  const Type<Names> claims = managers();
  const Type<Names> section =
      map_of<Names>({{"claim", claims.schema,
                      [claims](const Value& value, Names& names) { names = claims.read(value); }}});
  return field<Policy>("owners", "Under claim, the platform's managers that the team runs itself.",
                       section, &Policy::claimed_managers);
}

}  // namespace snug::policy
