#include "kube/eks/addon.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "base/yaml.h"

namespace snug {
namespace {

constexpr const char* kHowToGetConfig =
    "Give the add-on's configuration values, or the output of 'aws eks describe-addon "
    "--cluster-name NAME --addon-name coredns --output json'";
constexpr const char* kHowToGetSchema =
    "Give the output of 'aws eks describe-addon-configuration --addon-name coredns "
    "--addon-version VERSION --output json'";

// AWS holds these documents in a string, and `--query` prints them that way.
Doc unwrapped(const Doc& doc, const std::string& source) {
  return doc.type() == Doc::Type::kString ? parse_strict_yaml(doc.text(), source) : doc;
}

// A command that failed leaves an empty file behind, which must not pass for "no values".
Doc parse_file(const std::string& text, const std::string& file, const char* next_step) {
  if (trim(text).empty()) throw Error(file + " is empty", next_step);
  return unwrapped(parse_strict_yaml(text, file), "the string in " + file);
}

Addon described_by(const Doc& description, const std::string& file, const char* next_step) {
  const std::string_view name = trim(description["addonName"].text());
  if (!name.empty() && name != "coredns") {
    throw Error(fmt::format("{} is about the add-on '{}', not coredns", file, excerpt(name)),
                next_step);
  }
  const auto arn = split(description["addonArn"].text(), ':');
  return {.version = parse_addon_version(description["addonVersion"].text()),
          .cluster = description["clusterName"].text(),
          .region = std::string(arn.size() > 3 ? arn[3] : "")};
}

constexpr std::string_view kBuiltIn =
#include "data/coredns_addon.yaml.inc"
    ;

}  // namespace

Addon read_addon_config(const std::string& text, const std::string& file) {
  const Doc whole = parse_file(text, file, kHowToGetConfig);
  if (whole.find("apiVersion") != nullptr) {
    throw Error(file + " is a manifest, not the add-on's configuration values",
                "Read Kubernetes objects with -f; from an eksctl file, give only the values");
  }
  if (whole.find("configurationSchema") != nullptr || whole.find("$schema") != nullptr) {
    throw Error(file + " is the add-on's schema", "Give it with --addon-schema");
  }
  const Doc& description = whole["addon"].is_map() ? whole["addon"] : whole;
  Addon addon = described_by(description, file, kHowToGetConfig);
  addon.origin.file = file;

  Doc values = whole;
  if (&description != &whole || whole.find("addonName") != nullptr ||
      whole.find("configurationValues") != nullptr) {
    const Doc& held = description["configurationValues"];
    values = unwrapped(held, "the configurationValues in " + file);
    if (held.is_scalar()) addon.origin.line = held.line();
  }
  // "None" is how `--output text` prints that there are none.
  if (values.is_null() || values.text() == "None") values = Doc::map();
  if (!values.is_map()) throw Error(file + " holds no map of values", kHowToGetConfig);
  addon.values = std::move(values);
  return addon;
}

Addon read_addon_schema(const std::string& text, const std::string& file) {
  const Doc whole = parse_file(text, file, kHowToGetSchema);
  Addon addon = described_by(whole, file, kHowToGetSchema);
  const Doc* held = whole.find("configurationSchema");
  addon.schema = held != nullptr ? unwrapped(*held, "the configurationSchema in " + file) : whole;
  if (!resolved_schema(addon.schema, addon.schema)["properties"].is_map()) {
    throw Error(file + " holds no schema of the add-on's values", kHowToGetSchema);
  }
  return addon;
}

std::string AddonVersion::text() const {
  return fmt::format("v{}-eksbuild.{}", fmt::join(release, "."), build);
}

std::optional<AddonVersion> parse_addon_version(std::string_view text) {
  constexpr std::string_view kBuild = "-eksbuild.";
  text = trim(text);
  if (text.starts_with('v')) text.remove_prefix(1);
  const std::size_t build_at = text.find(kBuild);
  if (build_at == std::string_view::npos) return std::nullopt;

  // An image's tag can have a variant between the two parts.
  auto parts = split(text.substr(0, text.find('-')), '.');
  parts.push_back(text.substr(build_at + kBuild.size()));
  std::vector<std::int64_t> numbers;
  for (const std::string_view part : parts) {
    const auto number = parse_integer(part);
    if (!number || !is_digits(part)) return std::nullopt;
    numbers.push_back(*number);
  }
  if (numbers.size() != 4) return std::nullopt;
  return AddonVersion{{numbers[0], numbers[1], numbers[2]}, numbers[3]};
}

const Doc& addon_facts() {
  static const Doc kFacts = parse_yaml(kBuiltIn, "coredns_addon.yaml");
  return kFacts;
}

std::optional<AddonVersion> upgrade_for(std::string_view feature, const AddonVersion& version) {
  for (const Doc& entry : addon_facts()["since"][feature]) {
    const auto first = parse_addon_version(entry.text());
    if (first && first->release >= version.release) return version < first ? first : std::nullopt;
  }
  return std::nullopt;
}

}  // namespace snug
