#include "kube/eks/addon_facts.h"

#include <fmt/format.h>

#include "base/text.h"
#include "base/yaml.h"

namespace snug {
namespace {

constexpr std::string_view kBuiltIn =
#include "data/coredns_addon.yaml.inc"
    ;

}  // namespace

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
