#include "config/files/schema.h"

#include <fmt/format.h>

#include "base/text.h"

namespace snug::policy {
namespace {

std::string in_words(const Doc& doc) {
  if (doc.is_map()) return "a map";
  if (doc.is_list()) return "a list";
  return doc.is_null() ? "an empty value" : "'" + excerpt(doc.text(), 60) + "'";
}

// A key with everything under it commented out is an empty map.
bool is_map_or_empty(const Doc& doc) { return doc.is_map() || doc.is_null(); }

Type<Amount> quantity(Resource which) {
  return {Doc::map({{"type", Doc::list({"string", "number"})},
                    {"pattern", "^\\+?[0-9.]+([eE][+-]?[0-9]+|[numkMGTPE]|[KMGTPE]i)?$"},
                    {"minimum", 0}}),
          [which](const Value& value) {
            const bool is_cpu = which == Resource::kCpu;
            const char* example = is_cpu ? "Write it like 250m or 2" : "Write it like 128Mi or 2Gi";
            const Amount amount = parse_amount(which, trim(value.doc.text()));
            if (!(amount >= 0)) throw value.wrong("a quantity", example);
            // To Kubernetes, 128m is a fraction of a byte and 128 is 128 bytes.
            if (!is_cpu && amount > 0 && amount < 1'000'000) {
              throw value.wrong("a megabyte or more", example);
            }
            return amount;
          }};
}

}  // namespace

Value Value::at(const Doc& child) const {
  return {child, file, (path.empty() ? "" : path + ".") + excerpt(child.key(), 60)};
}

Error Value::error(const std::string& cause, const std::string& next_step) const {
  return {fmt::format("{}:{}: {}", file, std::max(doc.line(), 1), cause), next_step};
}

Error Value::wrong(const std::string& wanted, const std::string& next_step) const {
  return error(
      fmt::format("{} takes {}, not {}", path.empty() ? "a policy" : path, wanted, in_words(doc)),
      next_step);
}

Doc map_schema(Doc properties) {
  return Doc::map({{"type", Doc::list({"object", "null"})},
                   {"properties", std::move(properties)},
                   {"additionalProperties", false}});
}

Doc patterns_schema(Doc each) {
  return Doc::map(
      {{"type", Doc::list({"object", "null"})},
       {"propertyNames", Doc::map({{"pattern", "^[A-Za-z0-9*?._:-]+(/[A-Za-z0-9*?._:-]+){1,2}$"}})},
       {"additionalProperties", std::move(each)}});
}

void require_keys(const Value& value, const std::vector<std::string>& keys) {
  if (!is_map_or_empty(value.doc)) throw value.wrong("a map", "Its keys are " + join(keys, ", "));
  for (const Doc& child : value.doc) {
    if (has(keys, child.key())) continue;
    throw value.at(child).error(fmt::format("unknown key '{}'{}", excerpt(child.key(), 60),
                                            value.path.empty() ? "" : " in " + value.path),
                                choose_from(child.key(), keys));
  }
}

void require_patterns(const Value& value) {
  if (is_map_or_empty(value.doc)) return;
  throw value.wrong("a map", "Its keys are patterns, such as \"*/log\" or \"shop/api/main\"");
}

Pattern read_pattern(const Value& entry) {
  const std::string& text = entry.doc.key();
  const auto parts = split(text, '/');
  const bool clean = lower(text).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789*?._:-/") ==
                     std::string::npos;
  if (!clean || parts.size() < 2 || parts.size() > 3 || has(parts, "")) {
    throw entry.error("'" + excerpt(text, 60) + "' is not a pattern",
                      "Write NAMESPACE/WORKLOAD/CONTAINER or NAME/CONTAINER, with * for any");
  }
  return {{parts.begin(), parts.end()}, entry.doc.line()};
}

Type<std::string> text() {
  return {Doc::map({{"type", "string"}, {"minLength", 1}}), [](const Value& value) {
            if (value.doc.type() != Doc::Type::kString || value.doc.text().empty()) {
              throw value.wrong("text", "Give it in quotes");
            }
            return value.doc.text();
          }};
}

Type<std::string> one_of(const std::vector<std::string>& names) {
  return {Doc::map({{"enum", Doc::list_of(names)}}), [names](const Value& value) {
            const std::string& name = value.doc.text();
            if (!has(names, name)) throw value.wrong("a known name", choose_from(name, names));
            return name;
          }};
}

Type<double> share() {
  return {Doc::map({{"type", Doc::list({"string", "number"})},
                    {"pattern", "^[0-9]{1,2}(\\.[0-9]+)? ?%$"},
                    {"minimum", 0},
                    {"exclusiveMaximum", 1}}),
          [](const Value& value) {
            std::string_view written = value.doc.text();
            const bool percent = written.ends_with('%');
            if (percent) written.remove_suffix(1);
            const double part = parse_number(trim(written)).value_or(-1) / (percent ? 100 : 1);
            if (part >= 0 && part < 1) return part;
            throw value.wrong("a share below 100%", "Write it like 10% or 0.1");
          }};
}

Type<Amounts> amounts() {
  return map_of<Amounts>({
      field<Amounts>("cpu", "Such as 250m or 2.", quantity(Resource::kCpu), &Amounts::cpu),
      field<Amounts>("memory", "Such as 128Mi or 2Gi.", quantity(Resource::kMemory),
                     &Amounts::memory),
  });
}

}  // namespace snug::policy
