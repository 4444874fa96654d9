#include "sources/terraform/eval/module.h"

#include <algorithm>
#include <array>

#include "base/os/paths.h"
#include "base/text.h"

namespace snug::tf {
namespace {

using hcl::Node;

constexpr std::size_t kStepsForAnInstance = 200;

std::deque<Instance> counted(const Node& node, const Context& context) {
  const Value count = evaluate_most(node, context);
  const auto number = parse_integer(count.known_text());
  std::deque<Instance> all;
  for (std::int64_t at = 0; at < number.value_or(1); ++at) {
    context.module.effort().spend(kStepsForAnInstance);
    Instance& one = all.emplace_back();
    one.key = number_of(static_cast<double>(at));
    if (!number) {
      one.key = unknown("count.index", Shape::kText);
      one.repeated_by = cause_of(unknown_from({&count, 1}));
    }
    one.binding = {"count", map_of({keyed("index", one.key)})};
  }
  return all;
}

std::deque<Instance> one_for_each(const Node& node, const Context& context) {
  const Value collection = evaluate_most(node, context);
  std::deque<Instance> all;
  for (const auto& [key, value] : elements_of(collection)) {
    context.module.effort().spend(kStepsForAnInstance);
    Instance& one = all.emplace_back();
    one.key = collection.is_list() ? value : key;
    if (one.key.is_unknown()) one.repeated_by = cause_of(one.key);
    one.binding = {"each", map_of({keyed("key", one.key), keyed("value", value)})};
  }
  return all;
}

// What a provider adds to a block's arguments, where they alone decide it.
Value with_results(const std::string& name, const Value& body, Module& module) {
  if (!body.is_map()) return body;
  std::vector<Value> members(body.items().begin(), body.items().end());
  const Value& text = body["template"];
  if (name.starts_with("kubernetes_namespace")) {
    const Value& own = body.at({{"metadata"}, {.index = 0}, {"name"}});
    if (!own.is_null()) members.push_back(keyed("id", own));
  } else if (name.starts_with("data.template_file.") && text.spot.file != nullptr &&
             text.spot.file->is_plain) {
    const std::string path = path_in(real_path("."), text.spot.file->path);
    if (const hcl::File* file = module.root().text_file(path, true)) {
      const Value variables = body["vars"].is_null() ? map_of({}) : body["vars"];
      members.push_back(keyed("rendered", fill_template(*file, variables, module)));
    }
  }
  return with_members(body, std::move(members));
}

bool breaks_validation(const Node& variable, const Context& context) {
  return std::ranges::any_of(variable.parts, [&](const Node& part) {
    const Node* condition = part.text == "validation" ? part.find("condition") : nullptr;
    return condition != nullptr && evaluate(*condition, context).known_text() == "false";
  });
}

}  // namespace

Value Module::named(const std::string& kind, const std::string& name) {
  if (kind == "path") return string_of(name == "module" ? path_ : ".");
  const std::string whole = kind + "." + name;
  if (whole == "terraform.workspace") root_.uses_workspace = true;
  const auto found = folder_.named.find(whole);
  if (found == folder_.named.end()) return unknown(whole);
  // It stays unknown for whatever refers to it while it is being worked out.
  const auto [entry, is_new] = values_.try_emplace(whole, unknown(whole));
  if (is_new && !folder_.overridden.contains(whole)) {
    entry->second = worked_out(kind, name, found->second);
    const Context context{*this, *found->second.file};
    const bool is_refused = kind == "var" && breaks_validation(*found->second.node, context);
    if (is_refused || entry->second.type == Value::Type::kError) {
      entry->second = unknown(is_refused ? whole : cause_of(entry->second));
    }
  }
  return entry->second;
}

Value Module::worked_out(const std::string& kind, const std::string& name, Spot spot) {
  if (kind == "var") return variable(name, spot);
  if (kind != "local" && kind != "output") return reference_to(kind + "." + name);
  const Node* value = kind == "local" ? &spot.node->parts[1] : spot.node->find("value");
  return value != nullptr ? evaluate(*value, {*this, *spot.file}) : Value();
}

// An error if nothing gives it.
Value Module::given(const std::string& name) {
  if (caller_ != nullptr) {
    if (caller_->folder_.overridden.contains("module." + call_.node->names[0])) {
      return unknown("var." + name);
    }
    const Node* argument = call_.node->find(name);
    if (argument == nullptr) return failure("");
    const Value value = evaluate(*argument, {*caller_, *call_.file, &instance_->binding});
    return value.type == Value::Type::kError ? unknown(cause_of(value)) : value;
  }
  const Spot setting = root_.setting_of(name);
  if (setting.node == nullptr) return failure("");
  return evaluate(setting.node->parts[1], {*this, *setting.file});
}

Value Module::variable(const std::string& name, Spot spot) {
  const Context context{*this, *spot.file};
  const Node* type = spot.node->find("type");
  const Node* usual = spot.node->find("default");
  const auto says = [&](const char* key, const char* keyword) {
    const Node* flag = spot.node->find(key);
    return flag != nullptr && flag->text == keyword;
  };
  Value value = given(name);
  const bool is_missing =
      value.type == Value::Type::kError || (value.is_null() && says("nullable", "false"));
  if (is_missing && usual != nullptr) value = evaluate(*usual, context);
  if ((is_missing && usual == nullptr) || says("sensitive", "true") ||
      (caller_ == nullptr && root_.is_unsure(name))) {
    return unknown("var." + name, type != nullptr ? shape_of(*type) : shape_of(value), {&value, 1});
  }
  return type != nullptr ? converted(value, *type, context) : value;
}

Value Module::outputs() {
  std::vector<Value> members;
  constexpr std::string_view kLead = "output.";
  for (auto one = folder_.named.lower_bound(std::string(kLead));
       one != folder_.named.end() && one->first.starts_with(kLead); ++one) {
    const std::string name = one->first.substr(kLead.size());
    members.push_back(keyed(name, named("output", name)));
  }
  return with_members({.type = Value::Type::kMap, .spot = call_}, std::move(members));
}

Value Module::reference_to(const std::string& name) {
  if (unfinished_.contains(name)) return unknown(name);
  const Node& block = *folder_.named.at(name).node;
  std::vector<Value> all;
  for (const Instance& one : instances(name)) {
    if (!one.repeated_by.empty() || (block.text == "module" && !one.module)) return unknown(name);
    all.push_back(keyed(one.key.text,
                        one.module ? one.module->outputs() : with_results(name, one.body, *this)));
  }
  if (block.find("for_each") != nullptr) return map_of(std::move(all));
  const Node* count = block.find("count");
  if (count == nullptr) return all.front();
  const bool is_certain = evaluate(*count, {*this, *folder_.named.at(name).file}).is_scalar();
  return with_members({.type = Value::Type::kList, .gap = is_certain ? "" : name}, std::move(all));
}

std::deque<Instance> Module::repeat(const std::string& name, Spot spot) {
  const Context context{*this, *spot.file};
  const Node* count = spot.node->find("count");
  const Node* each = spot.node->find("for_each");
  std::deque<Instance> all = count != nullptr  ? counted(*count, context)
                             : each != nullptr ? one_for_each(*each, context)
                                               : std::deque<Instance>(1);
  int others = 0;
  for (Instance& one : all) {
    one.address = (instance_ != nullptr ? instance_->address + "." : "") + name;
    // A key can be a whole manifest, with secrets in it.
    constexpr std::size_t kLongestKey = 63;
    const bool is_name = one.key.text.size() <= kLongestKey && !contains(one.key.text, "\n");
    const std::string key = is_name ? shown(one.key.text) : "#" + std::to_string(++others);
    if (count != nullptr || each != nullptr) {
      one.address += count != nullptr ? "[" + key + "]" : "[\"" + key + "\"]";
    }
    if (instance_ != nullptr && one.repeated_by.empty()) one.repeated_by = instance_->repeated_by;
  }
  return all;
}

std::unique_ptr<Module> Module::called(Spot call, const Instance& instance) {
  const std::string source = local_source_of(*call.node);
  if (source.empty() || call.node->names.size() != 1) return nullptr;
  const std::string relative = path_in(path_, source);
  const std::string path = root_.path_to(relative);
  if (!is_folder(path)) return nullptr;
  effort().spend(kStepsForAnInstance);
  const Folder& folder = root_.folder_at(path);
  for (const Module* above = this; above != nullptr; above = above->caller_) {
    if (&above->folder_ == &folder) return nullptr;
  }
  auto made = std::make_unique<Module>(root_, folder, relative);
  made->caller_ = this;
  made->call_ = call;
  made->instance_ = &instance;
  return made;
}

const std::deque<Instance>& Module::instances(const std::string& name) {
  const auto [entry, is_new] = instances_.try_emplace(name);
  if (!is_new) return entry->second;
  unfinished_.insert(name);
  const Spot spot = folder_.named.at(name);
  entry->second = repeat(name, spot);
  for (Instance& one : entry->second) {
    if (spot.node->text == "module") one.module = called(spot, one);
    if (one.module) continue;
    one.body = folder_.overridden.contains(name)
                   ? unknown("what an override file sets")
                   : evaluate_body(*spot.node, {*this, *spot.file, &one.binding});
  }
  unfinished_.erase(name);
  return entry->second;
}

}  // namespace snug::tf
