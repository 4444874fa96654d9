#pragma once

#include <string_view>

namespace snug {

// A workload of such a kind stands for `resources` blocks in a release's inline values. Its chart
// was not rendered, so what the blocks do not set is unknown, not unset.
constexpr bool stands_for_inline_values(std::string_view kind) {
  return kind == "Application" || kind == "ApplicationSet" || kind == "HelmRelease";
}

}  // namespace snug
