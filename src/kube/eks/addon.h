#pragma once

#include <optional>
#include <string>

#include "kube/eks/addon_facts.h"
#include "kube/meta.h"

namespace snug {

// What is known of the CoreDNS add-on of an EKS cluster.
struct Addon {
  std::optional<Doc> values;  // Its `configurationValues`, a map.
  Origin origin;              // With a line if the values are one string there.
  std::optional<AddonVersion> version;
  Doc schema;  // Null unless the user gave one.
  std::string cluster;
  std::string region;

  Origin origin_of(int line_in_values) const {
    return {origin.file, origin.line > 0 ? origin.line : line_in_values};
  }
};

// From bare values, or what `aws eks describe-addon` prints. Like the next, it takes JSON or YAML
// and throws Error.
Addon read_addon_config(const std::string& text, const std::string& file);

// Fills `schema` and `version`, from a JSON Schema or what `aws eks describe-addon-configuration`
// prints.
Addon read_addon_schema(const std::string& text, const std::string& file);

}  // namespace snug
