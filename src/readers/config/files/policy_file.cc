#include "config/files/policy_file.h"

#include <fmt/format.h>

#include "base/os/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "config/files/schema.h"

namespace snug {
namespace policy {

Field<Policy> sizing_section(const PolicyTerms& terms);
Field<Policy> defaults_section();
Field<Policy> prices_section();
Field<Policy> kinds_section();
Field<Policy> exclude_section();
Field<Policy> platform_section();
Field<Policy> owners_section();
Field<Policy> resize_section();
Field<Policy> rules_section(const PolicyTerms& terms);
Field<Policy> exemptions_section(const PolicyTerms& terms);

namespace {

// Raise it only when a file of this version would mean something else. Older ones must still open.
constexpr int kVersion = 1;

Type<Policy> whole_file(const PolicyTerms& terms) {
  return map_of<Policy>({
      {"version", Doc::map({{"const", kVersion}, {"description", "The version of this format."}}),
       [](const Value& /*checked first*/, Policy& /*policy*/) {}},
      sizing_section(terms),
      defaults_section(),  // After sizing, whose settings it adds to.
      prices_section(),
      kinds_section(),
      exclude_section(),
      platform_section(),
      owners_section(),
      resize_section(),
      rules_section(terms),
      exemptions_section(terms),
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

Policy read_policy(const std::string& path, const PolicyTerms& terms) {
  const std::string name = name_of_file(path);
  const Doc doc = parse_strict_yaml(read_text(path), name);
  const policy::Value root{doc, name};
  policy::require_known_version(root);
  Policy read = policy::whole_file(terms).read(root);
  if (doc.find("version") == nullptr) {
    throw root.error("the policy has no version", "Start it with the line 'version: 1'");
  }
  read.file = path;
  return read;
}

Doc policy_schema(const PolicyTerms& terms) {
  Doc schema = Doc::map({{"$schema", "http://json-schema.org/draft-07/schema#"},
                         {"title", "snug's policy file"},
                         {"required", Doc::list({"version"})}});
  const Doc keys = policy::whole_file(terms).schema;
  for (const Doc& entry : keys) schema.set(entry.key(), entry);
  schema.set("type", "object");
  return schema;
}

}  // namespace snug
