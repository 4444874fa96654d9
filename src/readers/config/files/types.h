#pragma once

#include "config/files/reader.h"
#include "kube/resources.h"

// The kinds of value that sections are made of.
namespace snug::policy {

Type<std::string> text();  // Not empty.
Type<std::string> one_of(const std::vector<std::string>& names);
Type<double> price();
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
