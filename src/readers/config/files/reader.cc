#include "config/files/reader.h"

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

}  // namespace snug::policy
