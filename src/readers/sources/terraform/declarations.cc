#include "sources/terraform/declarations.h"

#include <algorithm>

#include "base/os/paths.h"
#include "base/text.h"

namespace snug::tf {
namespace {

using hcl::Kind;
using hcl::Node;

std::vector<Value> members_of(const Value& map) { return {map.items().begin(), map.items().end()}; }

Value with_member(const Value& map, Value member) {
  std::vector<Value> members = members_of(map);
  members.push_back(std::move(member));
  return with_members(map, std::move(members));
}

// Stands for an argument that `holder` lacks.
Value absent(const char* key, const Value& holder) {
  const bool is_literal = holder.spot.is(Kind::kBlock) || holder.spot.is(Kind::kObject);
  if (!holder.gap.empty()) return keyed(key, unknown(holder.gap));
  return keyed(key, {.spot = is_literal ? holder.spot : Spot{}});
}

Value decoded_values(const Value& list) {
  if (!list.is_list()) return list;
  std::vector<Value> layers;
  for (const Value& text : list.items()) layers.push_back(in_place_of(text, decode(text)));
  return with_members(list, std::move(layers));
}

// Each value is a string, as the provider takes it.
void add_settings(const Value& list, std::vector<Value>& members) {
  Value map{.type = Value::Type::kMap, .gap = list.gap, .spot = list.spot};
  if (list.is_unknown()) map.gap = cause_of(list);
  std::vector<Value> settings;
  std::vector<Value> strings;
  for (const Value& entry : list.items()) {
    const Value& name = entry["name"];
    if (!name.is_scalar()) {
      map.gap = cause_of(unknown_from({&entry, 1}));
      map.digest += digest_of(entry);
      continue;
    }
    Value value = keyed(name.text, in_place_of(entry, entry["value"]));
    if (value.is_scalar()) value.type = Value::Type::kString;
    if (is_one_of(entry["type"].text, {"string", "literal"}))
      strings.push_back(keyed(name.text, {}));
    settings.push_back(std::move(value));
  }
  members.push_back(keyed("set", in_place_of(list, with_members(map, std::move(settings)))));
  members.push_back(keyed(kStringSettings, map_of(std::move(strings))));
}

Value release_view(const Value& body) {
  if (!body.is_map()) return body;
  std::vector<Value> members = members_of(body);
  const Value* values = body.find("values");
  members.push_back(values != nullptr ? decoded_values(*values) : absent("values", body));
  if (const Value* settings = body.find("set")) add_settings(*settings, members);
  return with_members(body, std::move(members));
}

Value addon_view(const Value& body) {
  constexpr const char* kKey = "configuration_values";
  if (!body.is_map()) return body;
  const Value* text = body.find(kKey);
  return with_member(body,
                     text != nullptr ? in_place_of(*text, decode(*text)) : absent(kKey, body));
}

// A map or a list of add-ons, as the modules for EKS take them.
Value addons_view(const Value& addons, Declaration& call) {
  if (!addons.members) {
    if (addons.is_unknown()) call.addons.push_back({{addons.key}});
    return addons;
  }
  std::vector<Value> members;
  for (const Value& addon : addons.items()) {
    call.addons.push_back(
        {{addons.key}, addons.is_map() ? Step{addon.key} : Step{.index = members.size()}});
    members.push_back(addon_view(addon));
  }
  return with_members(addons, std::move(members));
}

// Whether this argument of a module is the settings of one chart.
bool is_chart_argument(const Value& argument, const std::string& source) {
  const bool is_known_module =
      contains(source, "eks-blueprints") || contains(source, "eks-data-addons");
  return (is_known_module || argument.key.ends_with("helm_config")) &&
         (!argument["values"].is_null() || !argument["set"].is_null());
}

void view_module_call(Declaration& call) {
  const Value body = call.view;
  const std::string source = lower(body["source"].known_text());
  if (!body.is_map()) return;
  if (body["chart"].is_scalar() && (contains(source, "addon") || contains(source, "helm"))) {
    call.releases.emplace_back();
    call.view = release_view(body);
    return;
  }
  std::vector<Value> members;
  for (const Value& argument : body.items()) {
    if (contains(source, "eks") &&
        is_one_of(argument.key, {"cluster_addons", "addons", "eks_addons"})) {
      members.push_back(addons_view(argument, call));
    } else if (is_chart_argument(argument, source)) {
      call.releases.push_back({{argument.key}});
      members.push_back(release_view(argument));
    } else {
      members.push_back(argument);
    }
  }
  call.view = with_members(body, std::move(members));
}

std::vector<Value> objects_of(const std::string& type, const Value& body) {
  if (!body.is_map()) return {body};
  if (type == "kubernetes_manifest") return {body["manifest"]};
  return type == "kubectl_manifest" ? decode_all(body["yaml_body"])
                                    : std::vector{object_from(type, body)};
}

void make_view(Declaration& made) {
  if (made.type == "module") return view_module_call(made);
  if (!is_kubernetes_resource(made.type)) return;
  if (made.type == "helm_release") {
    made.releases.emplace_back();
    made.view = release_view(made.view);
  } else if (made.type == "aws_eks_addon") {
    made.addons.emplace_back();
    made.view = addon_view(made.view);
  } else {
    const Value ns = keyed("namespace", made.view["override_namespace"]);
    const Value objects = keyed("objects", list_of(objects_of(made.type, made.view)));
    for (std::size_t at = 0; at < objects.items().size(); ++at) {
      made.objects.push_back({{"objects"}, {.index = at}});
    }
    made.view = map_of({objects, ns});
  }
}

void collect(Module& module, std::vector<std::string> folders, Reach reach, Configuration& all) {
  const Folder& folder = module.folder();
  all.folders.insert(&folder);
  folders.push_back(real_path(folder.path));
  for (const std::string& name : folder.resources) {
    const std::string type = name.substr(0, name.find('.'));
    if (reach == Reach::kKubernetes && type != "module" && !is_kubernetes_resource(type)) continue;
    const Spot spot = folder.named.at(name);
    if (spot.node->names.empty()) continue;
    for (const Instance& one : module.instances(name)) {
      if (one.module) {
        collect(*one.module, folders, reach, all);
      } else {
        make_view(all.declarations.emplace_back(
            Declaration{one.address, type, spot, one.repeated_by, folders, one.body}));
      }
    }
  }
}

// Whether it names the whole of an argument that holds sizes, or a part of those.
bool covers_sizes(const Node& reference) {
  if (reference.kind == Kind::kIndex) {
    return reference.parts[1].kind == Kind::kNumber && covers_sizes(reference.parts[0]);
  }
  if (reference.kind == Kind::kTuple) return std::ranges::any_of(reference.parts, covers_sizes);
  return is_one_of(reference.text + reference.plain_text(),
                   {"all", "spec", "template", "job_template", "container", "resources", "limits",
                    "requests", "values", "set", "configuration_values", "manifest", "yaml_body"});
}

}  // namespace

bool Declaration::is_provider_object() const { return !provider_kind_of(type).empty(); }

bool is_kubernetes_resource(std::string_view type) {
  return !provider_kind_of(type).empty() ||
         is_one_of(type,
                   {"helm_release", "aws_eks_addon", "kubernetes_manifest", "kubectl_manifest"});
}

bool ignores_changes(const Declaration& declaration) {
  return std::ranges::any_of(declaration.spot.node->parts, [](const Node& part) {
    const Node* ignored = part.text == "lifecycle" ? part.find("ignore_changes") : nullptr;
    return ignored != nullptr && covers_sizes(*ignored);
  });
}

Configuration read_configuration(RootOptions options, Reach reach) {
  Configuration all{std::make_unique<Root>(std::move(options))};
  collect(all.root->module(), {}, reach, all);
  return all;
}

}  // namespace snug::tf
