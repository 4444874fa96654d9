#include "base/text.h"
#include "config/files/policy_file.h"
#include "config/files/schema.h"

namespace snug::policy {
namespace {

// Nothing for `off`.
Type<std::optional<Severity>> severity() {
  const Type<std::string> name = one_of({"error", "warning", "info", "off"});
  return {Doc::map({{"enum", Doc::list({"error", "warning", "info", "off", false})}}),
          [name](const Value& value) -> std::optional<Severity> {
            // An unquoted off is YAML's false.
            if (value.doc.type() == Doc::Type::kBool && !value.doc.is_true()) return std::nullopt;
            const std::string written = name.read(value);
            for (const Severity one : kSeverities) {
              if (written == name_of(one)) return one;
            }
            return std::nullopt;
          }};
}

Type<std::vector<std::string>> some_rules(const PolicyTerms& terms) {
  std::vector<std::string> known;
  for (const RuleInfo& rule : terms.rules) known.emplace_back(rule.id);
  const Type<std::string> id = one_of(known);
  return {Doc::map({{"type", "array"}, {"minItems", 1}, {"items", id.schema}}),
          [id](const Value& value) {
            if (!value.doc.is_list() || value.doc.children().empty()) {
              throw value.wrong("a list of rule ids", "Write it like [cpu-limit-set]");
            }
            std::vector<std::string> ids;
            for (const Doc& item : value.doc)
              ids.push_back(id.read({item, value.file, value.path}));
            return ids;
          }};
}

Type<Pattern> pattern() {
  return {text().schema, [](const Value& value) {
            Doc as_key = Doc::map();
            as_key.set(text().read(value), value.doc);
            return read_pattern(value.at(as_key.children().front()));
          }};
}

void require_all_keys(const Value& value, Exemption& exemption) {
  for (const std::string key : {"match", "rules", "reason"}) {
    if (value.doc.find(key) != nullptr && (key != "reason" || !trim(exemption.reason).empty())) {
      continue;
    }
    throw value.error("this exemption has no " + key,
                      "Write it like {match: shop/api/*, rules: [cpu-limit-set], reason: why}");
  }
}

}  // namespace

Field<Policy> rules_section(const PolicyTerms& terms) {
  std::vector<Field<Severities>> fields;
  for (const RuleInfo& rule : terms.rules) {
    const std::string id(rule.id);
    fields.push_back(field<Severities>(
        id, std::string(rule.summary), severity(),
        [id](Severities& severities) -> std::optional<Severity>& { return severities[id]; }));
  }
  return field<Policy>("rules", "Another severity for a rule, or off.", map_of(std::move(fields)),
                       &Policy::severities);
}

Field<Policy> exemptions_section(const PolicyTerms& terms) {
  Type<Exemption> one = map_of<Exemption>(
      {field<Exemption>("match", "A pattern, such as shop/api/* or \"*/log\".", pattern(),
                        &Exemption::match),
       field<Exemption>("rules", "The rules that do not apply there.", some_rules(terms),
                        &Exemption::rules),
       field<Exemption>("reason", "Why they do not.", text(), &Exemption::reason)},
      require_all_keys);
  one.schema.set("type", "object");
  one.schema.set("required", Doc::list({"match", "rules", "reason"}));
  return field<Policy>("exemptions", "Findings that are accepted, each with a reason.",
                       list_of(one, "Start each exemption with '- match:'"), &Policy::exemptions);
}

}  // namespace snug::policy
