#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <string_view>

#include "base/doc.h"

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

}  // namespace snug
