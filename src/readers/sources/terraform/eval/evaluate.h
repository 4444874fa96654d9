#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "sources/terraform/eval/value.h"

namespace snug::tf {

class Module;

// A loop's variable, `each` or `count`.
struct Binding {
  std::string name;
  Value value;
  const Binding* outer = nullptr;
};

// Where an expression stands.
struct Context {
  Module& module;
  const hcl::File& file;
  const Binding* bindings = nullptr;

  Context with(const Binding& binding) const { return {module, file, &binding}; }
};

// These throw Error only for a configuration that takes too long to work out.
Value evaluate(const hcl::Node& node, const Context& context);
// A `count` or a `for_each`, as if each switch that is not known were on.
Value evaluate_most(const hcl::Node& node, const Context& context);
// A map of a block's arguments. Its own blocks are a list under each type.
Value evaluate_body(const hcl::Node& block, const Context& context);
Value evaluate_template(const hcl::Node& node, const Context& context);
Value call_function(const hcl::Node& call, const Context& context);
// What `templatefile` makes of a file. Unknown if `variables` are.
Value fill_template(const hcl::File& file, const Value& variables, Module& module);

// A function that needs only its arguments. Unknown if snug has none of that name.
Value apply_function(const std::string& name, std::span<const Value> arguments);
Value apply_text_function(const std::string& name, std::span<const Value> arguments);
Value apply_operator(const std::string& sign, std::span<const Value> operands);
bool are_equal(const Value& left, const Value& right);

// As a variable of this type takes it. A failure if it does not.
Value converted(const Value& value, const hcl::Node& type, const Context& context);
Shape shape_of(const hcl::Node& type);

struct Element {
  Value key;
  Value value;
};
// In the order of a loop. A collection that is not known gives one that is not either.
std::vector<Element> elements_of(const Value& collection);
// Calls `visit` with the loop's variables bound to each element.
void for_each_element(const hcl::Node& loop, const Value& collection, const Context& context,
                      const std::function<void(const Context&, const Value&)>& visit);
// Whether it is a list or a map, and all its members are there.
inline bool is_closed(const Value& value) { return value.members && value.gap.empty(); }

// Whether it has a word by which pods are sized or scaled.
bool bears_on_sizes(std::string_view text);

}  // namespace snug::tf
