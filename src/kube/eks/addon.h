#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/doc.h"
#include "kube/meta.h"

namespace snug {

// "v1.11.1-eksbuild.9". The build number starts again with each CoreDNS release.
struct AddonVersion {
  std::array<std::int64_t, 3> release{};
  std::int64_t build = 0;

  std::string text() const;
  auto operator<=>(const AddonVersion&) const = default;
};

std::optional<AddonVersion> parse_addon_version(std::string_view text);

// data/coredns_addon.yaml.
const Doc& addon_facts();

// The lowest later version that has the feature. Nothing if `version` has it.
std::optional<AddonVersion> upgrade_for(std::string_view feature, const AddonVersion& version);

// What is known of the CoreDNS add-on of an EKS cluster.
struct Addon {
  std::optional<Doc> values;  // Its `configurationValues`, a map.
  Origin origin;              // With a line if the values are one string there.
  std::optional<AddonVersion> version;
  Doc schema;  // Null unless the user gave one.
  std::string cluster;
  std::string region;
  // For one that a source declares: the Deployment that it runs, with the declaration's origin.
  Meta deployment;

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

struct ValueProblem {
  bool is_unknown_key = false;  // Otherwise the key is right and its value is not.
  bool is_certain = true;       // False where a newer add-on than snug knows may take the key.
  int line = 0;
  std::string message;
  std::string fix;
};

struct CheckedValues {
  std::vector<ValueProblem> problems;
  Doc repaired = Doc::map();  // With misspelt keys and mistyped values mended.
};

// Against the user's schema, and against snug's own wherever that says nothing. An `autoScaling`
// that the version lacks is not a problem here.
CheckedValues check_values(const Addon& addon);

// Nothing if neither the schema nor the version is known.
std::optional<bool> can_autoscale(const Addon& addon);

// A part of the JSON Schema `root`, after following any `$ref`.
const Doc& resolved_schema(const Doc& root, const Doc& part);

// Text to run or to paste.
struct Snippet {
  std::string id;  // Its key in JSON: "aws_cli".
  std::string title;
  std::string language;
  std::string text;
};

// New configuration values for the add-on.
struct AddonUpdate {
  Doc configuration_values;
  std::vector<Snippet> snippets;
  std::vector<std::string> cautions;  // To read before applying it.
};

// The add-on with these values, bare and then for each tool that manages add-ons. `version` may be
// empty.
std::vector<Snippet> addon_snippets(const Doc& values, const Addon& addon,
                                    const std::string& version);

}  // namespace snug
