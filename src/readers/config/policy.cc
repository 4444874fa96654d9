#include "config/policy.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace snug {

void warn_of_misread_patterns(const Policy& policy, const ClusterState& state, Warnings& warnings) {
  const auto matches_any = [&](const Pattern& pattern) {
    return std::ranges::any_of(state.all_workloads(), [&](const Workload& workload) {
      return std::ranges::any_of(workload.containers, [&](const WorkloadContainer& own) {
        return pattern.rank_for({workload.key, own.container.name}).has_value();
      });
    });
  };
  std::vector<Pattern> patterns;
  for (const auto& [pattern, change] : policy.sizing.overrides) patterns.push_back(pattern);
  for (const Exemption& exemption : policy.exemptions) patterns.push_back(exemption.match);
  for (const auto& entry : policy.sizing.defaults.containers) patterns.push_back(entry.first);
  for (const Pattern& pattern : patterns) {
    if (pattern.parts.size() != 2 || matches_any(pattern)) continue;
    if (!matches_any({{pattern.parts[0], pattern.parts[1], "*"}})) continue;
    warnings.add(
        fmt::format("{0}:{1}: '{2}' matches no container. For that workload, write '{2}/*'.",
                    name_of_file(policy.file), pattern.line, join(pattern.parts, "/")));
  }
}

}  // namespace snug
