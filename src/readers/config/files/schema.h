#pragma once

// The policy file is declared once, as Types and Fields. Each both reads its part strictly and
// describes it in JSON Schema, so the two cannot drift apart.

#include <functional>
#include <string>
#include <type_traits>
#include <vector>

#include "base/doc.h"
#include "base/error.h"
#include "config/pattern.h"
#include "kube/resources.h"

namespace snug::policy {

// A value, and where it stands.
struct Value {
  const Doc& doc;
  const std::string& file;
  std::string path;  // "sizing.floors.cpu"; empty for the whole file.

  // One of its children.
  Value at(const Doc& child) const;
  Value operator[](std::string_view key) const { return at(doc[key]); }
  // "FILE:LINE: cause".
  Error error(const std::string& cause, const std::string& next_step) const;
  // "FILE:LINE: PATH takes `wanted`, not 'x'".
  Error wrong(const std::string& wanted, const std::string& next_step) const;
};

template <typename Result>
struct Type {
  Doc schema;
  std::function<Result(const Value&)> read;  // Throws Error.
};

// A key of a map that is read into a Target.
template <typename Target>
struct Field {
  std::string key;
  Doc schema;
  std::function<void(const Value&, Target&)> read;
};

// `store` is a pointer to a member of Target, or a function that gives a reference into one.
template <typename Target, typename Result, typename Store>
Field<Target> field(std::string key, const std::string& help, Type<Result> type,
                    const Store& store) {
  type.schema.set("description", help);
  return {std::move(key), std::move(type.schema),
          [read = std::move(type.read), store](const Value& value, Target& target) {
            std::invoke(store, target) = read(value);
          }};
}

// For the templates below.
Doc map_schema(Doc properties);
Doc patterns_schema(Doc each);
void require_keys(const Value& value, const std::vector<std::string>& keys);
void require_patterns(const Value& value);
Pattern read_pattern(const Value& entry);

// A map with these keys, each optional. `finish` sees the whole, to check or complete it.
template <typename Target>
Type<Target> map_of(std::vector<Field<Target>> fields,
                    std::type_identity_t<std::function<void(const Value&, Target&)>> finish = {}) {
  Doc properties = Doc::map();
  std::vector<std::string> keys;
  for (const Field<Target>& one : fields) {
    properties.set(one.key, one.schema);
    keys.push_back(one.key);
  }
  return {map_schema(std::move(properties)), [fields = std::move(fields), keys = std::move(keys),
                                              finish = std::move(finish)](const Value& value) {
            require_keys(value, keys);
            Target target{};
            for (const Field<Target>& one : fields) {
              if (value.doc.find(one.key) != nullptr) one.read(value[one.key], target);
            }
            if (finish) finish(value, target);
            return target;
          }};
}

// A list, which may be empty. `next_step` is for a value that is no list.
template <typename Item>
Type<std::vector<Item>> list_of(const Type<Item>& each, const char* next_step) {
  return {Doc::map({{"type", Doc::list({"array", "null"})}, {"items", each.schema}}),
          [each, next_step](const Value& value) {
            if (!value.doc.is_list() && !value.doc.is_null())
              throw value.wrong("a list", next_step);
            std::vector<Item> items;
            for (const Doc& item : value.doc)
              items.push_back(each.read({item, value.file, value.path}));
            return items;
          }};
}

// A map whose keys are patterns, in the file's order.
template <typename Result>
Type<ByPattern<Result>> by_pattern(const Type<Result>& each) {
  return {patterns_schema(each.schema), [each](const Value& value) {
            require_patterns(value);
            ByPattern<Result> entries;
            for (const Doc& child : value.doc) {
              Pattern pattern = read_pattern(value.at(child));
              entries.emplace_back(std::move(pattern), each.read(value.at(child)));
            }
            return entries;
          }};
}

// The kinds of value that sections are made of.

Type<std::string> text();  // Not empty.
Type<std::string> one_of(const std::vector<std::string>& names);
Type<double> share();     // "10%" or 0.1; from 0 up to, but not, 1.
Type<Amounts> amounts();  // `cpu` and `memory`, as quantities.

// The names are those of the enum's values, in order.
template <typename Enum>
Type<Enum> enum_of(const std::vector<std::string>& names) {
  Type<std::string> name = one_of(names);
  return {name.schema, [name, names](const Value& value) {
            return static_cast<Enum>(std::ranges::find(names, name.read(value)) - names.begin());
          }};
}

}  // namespace snug::policy
