// The program that the API server runs for each new pod. What users wrote reaches it only as string
// literals, in the variables `rules` and `spared`. An empty string stands for an unset amount.

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "config/defaults.h"
#include "defaults/defaults.h"

namespace snug {
namespace {

// A pod's own resources bound its containers already, and a mirror pod only reports a static one.
constexpr const char* kIsOrdinaryPod =
    "size(object.spec.?resources.?requests.orValue({})) == 0 && "
    "size(object.spec.?resources.?limits.orValue({})) == 0 && "
    "!('kubernetes.io/config.mirror' in object.metadata.?annotations.orValue({}))";

constexpr const char* kOwners =
    "object.metadata.?ownerReferences.orValue([]).filter(o, o.?controller.orValue(false))";

// A Deployment's ReplicaSet ends in a hash, and a CronJob's Job in the minutes since 1970.
constexpr const char* kWorkload =
    R"(size(variables.owners) == 0 ? object.metadata.?name.orValue('') :
variables.owners.map(o, o.name.substring(0, size(o.name) - size(o.name.find(
  o.kind == 'Job' ? '-(2[89]|[3-9][0-9])[0-9]{6}$' :
  o.kind == 'ReplicaSet' && object.metadata.?labels.orValue({}).exists(
    key, key.endsWith('pod-template-hash')) ? '-[a-z0-9]+$' : '^$'))))[0])";

// A LimitRange's fill gives way once. After that, a webhook may have set the value on purpose.
constexpr const char* kContainers = R"(object.spec.?{list}.orValue([]).map(c, {{
  'name': dyn(c.name),
  'path': dyn('/spec/{list}/' +
    string(object.spec.{list}.map(o, string(o.name)).indexOf(string(c.name))) + '/resources'),
  'requests': dyn(c.?resources.?requests.orValue({{}})),
  'limits': dyn(c.?resources.?limits.orValue({{}})),
  'filled': dyn(c.name in variables.annotations[?'snug/defaulted'].orValue('').split(',') ? [] :
    variables.annotations[?'kubernetes.io/limit-ranger'].orValue('').split(';')
      .filter(note, note.endsWith(' container ' + c.name))),
  'rules': dyn(variables.rules.filter(r, c.name.matches(r.container) && {role} &&
    !(request.namespace + '/' + variables.workload + '/' + c.name in variables.spared)))
}}).filter(c, size(c.rules) > 0))";

// It follows Defaults::choose, and never puts a limit under the container's own request.
constexpr const char* kValues =
    R"(variables.containers.filter(c, c.rules.exists(r, '{key} request' in r || '{key} limit' in r)).map(c, {{
  'path': dyn(c.path),
  'ownRequest': dyn('{key}' in c.requests && !c.filled.exists(n, n.matches(' {key}[, ].*request for '))),
  'ownLimit': dyn('{key}' in c.limits && !c.filled.exists(n, n.matches(' {key}[, ].*limit for '))),
  'request': dyn('{key}' in c.requests ? string(c.requests['{key}']) : '{small}'),
  'limit': dyn('{key}' in c.limits ? string(c.limits['{key}']) : ''),
  'requests': dyn(c.rules.filter(r, '{key} request' in r).map(r, r['{key} request'])),
  'limits': dyn(c.rules.filter(r, '{key} limit' in r).map(r, r['{key} limit'])),
  'limitLeads': dyn('{key} limit' in c.rules.filter(r, '{key} request' in r || '{key} limit' in r)[0])
}}).filter(c, !c.ownLimit).map(c, {{
  'path': c.path, 'ownRequest': c.ownRequest, 'limitLeads': c.limitLeads,
  'request': dyn(c.ownRequest || size(c.requests) == 0 ? c.request : c.requests[0]),
  'limit': dyn(size(c.limits) == 0 ? c.limit : c.limits[0])
}}).map(c, {{
  'path': c.path, 'ownRequest': c.ownRequest, 'limitLeads': c.limitLeads,
  'request': c.request, 'limit': c.limit,
  'clash': dyn(c.limit != '' && quantity(c.request).isGreaterThan(quantity(c.limit)))
}}).filter(c, !(c.clash && c.ownRequest)).map(c, {{
  'path': string(c.path),
  'request': string(c.clash && c.limitLeads ? c.limit : c.request),
  'limit': string(c.clash && !c.limitLeads ? c.request : c.limit)
}}))";

// One patch for all, since a limit that stood alone even for a moment would become the request.
constexpr const char* kPatch = R"(variables.containers.filter(c, size(c.requests) == 0)
  .map(c, JSONPatch{op: 'add', path: c.path + '/requests', value: {}}) +
variables.containers.filter(c, size(c.limits) == 0)
  .map(c, JSONPatch{op: 'add', path: c.path + '/limits', value: {}}) +
variables.cpu.map(c, JSONPatch{op: 'add', path: c.path + '/requests/cpu', value: c.request}) +
variables.cpu.filter(c, c.limit != '')
  .map(c, JSONPatch{op: 'add', path: c.path + '/limits/cpu', value: c.limit}) +
variables.memory.map(c, JSONPatch{op: 'add', path: c.path + '/requests/memory', value: c.request}) +
variables.memory.filter(c, c.limit != '')
  .map(c, JSONPatch{op: 'add', path: c.path + '/limits/memory', value: c.limit}) +
(size(variables.containers) > 0 && 'kubernetes.io/limit-ranger' in variables.annotations ?
  [JSONPatch{op: 'add', path: '/metadata/annotations/snug~1defaulted',
    value: variables.containers.map(c, string(c.name)).join(',')}] : []))";

// JSON's escapes are CEL's too.
std::string literal(const std::string& text) { return to_json(Doc(text), JsonStyle::kCompact); }

// The policy's reader lets no other character with a meaning in a regular expression through.
std::string regex_of(const std::string& glob) {
  std::string regex = "^";
  for (const char c : glob) {
    regex += c == '*' ? ".*" : c == '?' ? "." : c == '.' ? "[.]" : std::string(1, c);
  }
  return regex + "$";
}

std::string rule_literal(const CelRule& rule) {
  std::vector<std::string> entries;
  const auto add = [&](const std::string& key, const std::string& value) {
    entries.push_back(literal(key) + ": " + literal(value));
  };
  add("ns", regex_of(rule.pattern.parts[0]));
  add("workload", regex_of(rule.pattern.parts[1]));
  add("container", regex_of(rule.pattern.parts[2]));
  add("role", rule.only_init ? "init" : "any");
  add("exceptIn", join(rule.except_in, ","));
  for (const Resource which : kResources) {
    for (const auto& [side, amount] : {std::pair{"request", rule.values.requests[which]},
                                       std::pair{"limit", rule.values.limits[which]}}) {
      if (amount) add(fmt::format("{} {}", key_of(which), side), quantity_of(which, *amount));
    }
  }
  return "{" + join(entries, ", ") + "}";
}

template <typename Range, typename Write>
std::string list_literal(const Range& items, Write write) {
  std::vector<std::string> lines;
  for (const auto& item : items) lines.push_back("\n  " + write(item));
  return "[" + join(lines, ",") + "]";
}

Doc named(std::string_view name, const std::string& expression) {
  return Doc::map({{"name", name}, {"expression", expression}});
}

std::string containers_in(const char* list, const char* role) {
  return fmt::format(fmt::runtime(kContainers), fmt::arg("list", list), fmt::arg("role", role));
}

}  // namespace

void add_expressions(Doc& spec, const std::vector<CelRule>& rules,
                     const std::set<std::string>& spared) {
  Doc variables = Doc::list({
      named("annotations", "object.metadata.?annotations.orValue({})"),
      named("owners", kOwners),
      named("workload", kWorkload),
      named("rules", list_literal(rules, rule_literal) +
                         "\n.filter(r, request.namespace.matches(r.ns) && "
                         "variables.workload.matches(r.workload) &&\n"
                         "  !(request.namespace in r.exceptIn.split(',')))"),
      named("spared", list_literal(spared, literal)),
      named("containers",
            containers_in("initContainers",
                          "(r.role == 'any' || c.?restartPolicy.orValue('') != 'Always')") +
                " +\n" + containers_in("containers", "r.role == 'any'")),
  });
  for (const Resource which : kResources) {
    variables.push(named(key_of(which),
                         fmt::format(fmt::runtime(kValues), fmt::arg("key", key_of(which)),
                                     fmt::arg("small", quantity_of(which, kSmallRequest[which])))));
  }
  spec.set("matchConditions", Doc::list({named("ordinary-pod", kIsOrdinaryPod)}));
  spec.set("variables", std::move(variables));
  spec.set("mutations", Doc::list({Doc::map({{"patchType", "JSONPatch"},
                                             {"jsonPatch", Doc::map({{"expression", kPatch}})}})}));
}

}  // namespace snug
