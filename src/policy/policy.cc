#include "policy/policy.h"

#include <fmt/format.h>

#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "policy/reader.h"

namespace snug {
namespace policy {

Field<Policy> sizing_section();
Field<Policy> defaults_section();
Field<Policy> prices_section();
Field<Policy> kinds_section();
Field<Policy> platform_section();
Field<Policy> owners_section();
Field<Policy> rules_section();
Field<Policy> exemptions_section();

namespace {

// Raise it only when a file of this version would mean something else. Older ones must still open.
constexpr int kVersion = 1;

Type<Policy> whole_file() {
  return map_of<Policy>({
      {"version", Doc::map({{"const", kVersion}, {"description", "The version of this format."}}),
       [](const Value& /*checked first*/, Policy& /*policy*/) {}},
      sizing_section(),
      defaults_section(),  // After sizing, whose settings it adds to.
      prices_section(),
      kinds_section(),
      platform_section(),
      owners_section(),
      rules_section(),
      exemptions_section(),
  });
}

// Before any other key, since a newer file has keys that are unknown here.
void require_known_version(const Value& root) {
  if (root.doc.find("version") == nullptr) return;
  const Value version = root["version"];
  const auto number = version.doc.number();
  if (number > kVersion) {
    throw version.error(
        fmt::format("the policy is version {}, and this snug reads up to version {}",
                    excerpt(version.doc.text()), kVersion),
        "Upgrade snug");
  }
  if (number != kVersion) throw version.wrong("the number 1", "Write 'version: 1'");
}

}  // namespace
}  // namespace policy

Policy read_policy(const std::string& path) {
  const std::string name = name_of_file(path);
  const Doc doc = parse_strict_yaml(read_text(path), name);
  const policy::Value root{doc, name};
  policy::require_known_version(root);
  Policy read = policy::whole_file().read(root);
  if (doc.find("version") == nullptr) {
    throw root.error("the policy has no version", "Start it with the line 'version: 1'");
  }
  read.file = path;
  return read;
}

Doc policy_schema() {
  Doc schema = Doc::map({{"$schema", "http://json-schema.org/draft-07/schema#"},
                         {"title", "snug's policy file"},
                         {"required", Doc::list({"version"})}});
  const Doc keys = policy::whole_file().schema;
  for (const Doc& entry : keys) schema.set(entry.key(), entry);
  schema.set("type", "object");
  return schema;
}

void warn_of_misread_patterns(const Policy& policy, const Estate& estate, Warnings& warnings) {
  const auto matches_any = [&](const Pattern& pattern) {
    return std::ranges::any_of(estate.all_workloads(), [&](const Workload& workload) {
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
