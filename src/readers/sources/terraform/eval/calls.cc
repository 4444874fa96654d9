// The functions that catch failures or read files, and the types of variables.

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <deque>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/terraform/eval/evaluate.h"
#include "sources/terraform/eval/module.h"

namespace snug::tf {
namespace {

using hcl::Kind;
using hcl::Node;

Value first_that_works(const Node& call, const Context& context) {
  for (const Node& argument : call.parts) {
    Value value = evaluate(argument, context);
    if (value.type == Value::Type::kError) continue;
    if (call.text == "can") return value.is_unknown() ? value : bool_of(true);
    if (!is_hole(value.text)) return value;
    // The others may be taken in its place.
    for (const Node* other = &argument; other != &call.parts.back();) {
      value.digest += digest_of(evaluate(*++other, context));
    }
    return value;
  }
  return call.text == "can" ? bool_of(false) : failure("try()");
}

// Only a pattern of names in one folder.
Value files_in(const std::string& folder, const std::string& pattern, Root& root) {
  const std::size_t last = pattern.rfind('/') + 1;
  const std::string lead = pattern.substr(0, last);
  const std::string path = root.path_to(folder + "/" + lead);
  if (!is_folder(path) || lead.find_first_of("*?[") != std::string::npos ||
      contains(pattern, "**") || contains(pattern, "{")) {
    return unknown("fileset()");
  }
  std::vector<Value> names;
  for (const std::string& file : list_folder(path)) {
    const std::string name = last_name_of(file);
    if (is_file(file) && fnmatch(pattern.c_str() + last, name.c_str(), 0) == 0) {
      names.push_back(string_of(lead + name));
    }
  }
  return with_members({.type = Value::Type::kList, .is_set = true}, std::move(names));
}

std::optional<Value> file_function(const std::string& name, std::span<const Value> arguments,
                                   Module& module) {
  if (arguments.empty() || !arguments[0].is_scalar()) return std::nullopt;
  Root& root = module.root();
  const std::string& path = arguments[0].text;
  if (name == "abspath") return string_of(path_in(real_path(root.folder()), path));
  if (name == "fileexists" && !root.path_to(path).empty()) {
    return bool_of(is_file(root.path_to(path)));
  }
  if (name == "fileset" && arguments.back().is_scalar()) {
    return files_in(path, arguments.back().text, root);
  }
  if (name != "file" && name != "templatefile") return std::nullopt;
  const hcl::File* file = root.text_file(path, name == "templatefile");
  if (file == nullptr) return unknown("what " + name + "() reads");
  return fill_template(*file, name == "file" ? map_of({}) : arguments.back(), module);
}

Value converted_object(const Value& value, const Node& fields, const Context& context) {
  std::vector<Value> members;
  for (const Node& field : fields.parts) {
    const Node& type = field.parts[1];
    const bool is_optional = type.text == "optional" && !type.parts.empty();
    const Value* given = value.find(field.key());
    if (given == nullptr && !value.gap.empty()) continue;
    if (given == nullptr && !is_optional) return failure("an object that lacks " + field.key());
    Value member = given != nullptr ? *given : keyed(field.key(), {});
    if (member.is_null() && is_optional && type.parts.size() > 1) {
      member = in_place_of(member, evaluate(type.parts[1], context));
    }
    members.push_back(converted(member, is_optional ? type.parts[0] : type, context));
    if (members.back().type == Value::Type::kError) return members.back();
  }
  return with_members(value, std::move(members));
}

Value converted_collection(const Value& value, const Node& type, const Context& context) {
  if (type.text == "object" && type.parts[0].kind == Kind::kObject) {
    return converted_object(value, type.parts[0], context);
  }
  if (!is_one_of(type.text, {"list", "set", "map"})) return value;
  std::vector<Value> members;
  for (const Value& member : value.items()) {
    members.push_back(converted(member, type.parts[0], context));
    if (members.back().type == Value::Type::kError) return members.back();
  }
  const Value made = with_members(value, std::move(members));
  return type.text == "set" ? apply_function("toset", {&made, 1}) : made;
}

}  // namespace

Value fill_template(const hcl::File& file, const Value& variables, Module& module) {
  if (!variables.is_map()) return unknown_from({&variables, 1});
  std::deque<Binding> bindings;
  for (const Value& one : variables.items()) {
    bindings.push_back({one.key, one, bindings.empty() ? nullptr : &bindings.back()});
  }
  return evaluate(file.root, {module, file, bindings.empty() ? nullptr : &bindings.back()});
}

Value call_function(const Node& call, const Context& context) {
  if (call.text == "try" || call.text == "can") return first_that_works(call, context);
  std::vector<Value> arguments;
  for (const Node& argument : call.parts) {
    Value value = evaluate(argument, context);
    context.module.effort().spend(value.items().size());
    if (argument.kind != Kind::kSpread) {
      arguments.push_back(std::move(value));
    } else if (is_closed(value)) {
      arguments.insert(arguments.end(), value.items().begin(), value.items().end());
    } else {
      arguments.push_back(unknown_from({&value, 1}));
    }
  }
  std::optional<Value> made = file_function(call.text, arguments, context.module);
  if (!made) made = apply_function(call.text, arguments);
  context.module.effort().spend_on_text(made->text.size());
  return std::move(*made);
}

Value converted(const Value& value, const Node& type, const Context& context) {
  if (value.is_null() || value.is_unknown()) return value;
  if (type.kind == Kind::kCall && type.parts.size() == 1 && value.members) {
    return in_place_of(value, converted_collection(value, type, context));
  }
  if (type.kind != Kind::kName || !value.is_scalar()) return value;
  Value made = value;
  if (type.text == "string") made.type = Value::Type::kString;
  if (type.text == "bool") made.type = Value::Type::kBool;
  if (type.text != "number") return made;
  made.type = Value::Type::kNumber;
  return parse_number(made.text) ? made : in_place_of(value, failure("a number that is text"));
}

Shape shape_of(const Node& type) {
  if (type.text == "string") return Shape::kText;
  return type.text == "number" || type.text == "bool" ? Shape::kScalar : Shape::kAnything;
}

}  // namespace snug::tf
