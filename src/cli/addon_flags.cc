#include "cli/addon_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/csv.h"
#include "base/os/files.h"
#include "cli/shared_flags.h"

namespace snug {
namespace {

const Flag kAddonConfig{"addon-config", 0, "FILE",
                        "The configuration values of EKS's CoreDNS add-on, or the output of aws "
                        "eks describe-addon. No cluster is contacted unless --kubeconfig or "
                        "--context is given too"};
const Flag kAddonVersion{"addon-version", 0, "VERSION",
                         "The add-on's version, such as v1.11.4-eksbuild.2"};
const Flag kAddonSchema{"addon-schema", 0, "FILE",
                        "The output of aws eks describe-addon-configuration. It outranks what "
                        "snug knows of versions and keys"};

}  // namespace

FlagGroup addon_flags() { return {"EKS add-on", {kAddonConfig, kAddonVersion, kAddonSchema}}; }

Addon addon_from(const Flags& flags, Warnings& warnings) {
  const auto read = [&](const Flag& flag, auto reader) {
    const std::string path = flags.value(flag);
    return flags.has(flag) ? reader(read_text(path), name_of_file(path)) : Addon{};
  };
  Addon addon = read(kAddonConfig, read_addon_config);
  if (flags.has(kAddonVersion)) {
    addon.version = parse_addon_version(flags.value(kAddonVersion));
    if (!addon.version) {
      throw bad_value(flags, kAddonVersion, "a version of the add-on",
                      "Write it like v1.11.4-eksbuild.2");
    }
  }
  Addon described = read(kAddonSchema, read_addon_schema);
  addon.schema = std::move(described.schema);
  if (!addon.version) addon.version = described.version;
  if (addon.version && described.version && addon.version != described.version) {
    warnings.add(
        fmt::format("the schema is that of {}, and the add-on is {}. snug follows the schema.",
                    described.version->text(), addon.version->text()));
  }
  return addon;
}

bool stands_alone(const Addon& addon, const Flags& flags) {
  return addon.values && std::ranges::none_of(object_flags().flags, [&](const Flag& one) {
           return flags.has(one) && one.name != flag::kRequestTimeout.name;
         });
}

}  // namespace snug
