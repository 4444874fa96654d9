#include "dns/fix_parts.h"

#include <fmt/format.h>

#include <algorithm>

#include "dns/spreading.h"

namespace snug {
namespace {

Doc requirement_document(const Requirement& requirement) {
  constexpr const char* kOperators[] = {"In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"};
  Doc made = Doc::map(
      {{"key", requirement.key}, {"operator", kOperators[static_cast<int>(requirement.op)]}});
  if (!requirement.values.empty()) made.set("values", Doc::list_of(requirement.values));
  return made;
}

Doc selector_document(const Selector& selector) {
  Doc expressions = Doc::list();
  for (const Requirement& one : selector.requirements) expressions.push(requirement_document(one));
  return Doc::map({{"matchExpressions", expressions}});
}

}  // namespace

void set_path(Doc& map, std::string_view path, Doc value) {
  if (!map.is_map()) map = Doc::map();
  const std::size_t dot = path.find('.');
  const std::string_view key = path.substr(0, dot);
  if (dot != std::string_view::npos) {
    Doc inner = map[key];
    set_path(inner, path.substr(dot + 1), std::move(value));
    value = std::move(inner);
  }
  map.set(key, std::move(value));
}

Doc expression(std::string_view key, const std::vector<std::string>& values) {
  return requirement_document({.key = std::string(key), .values = values});
}

Doc pod_term_document(const PodTerm& term) {
  Doc made = Doc::map();
  if (term.selector) made.set("labelSelector", selector_document(*term.selector));
  made.set("topologyKey", term.topology_key);
  if (term.namespace_selector) {
    made.set("namespaceSelector", selector_document(*term.namespace_selector));
  }
  const auto set_any = [&](std::string_view key, const std::vector<std::string>& names) {
    if (!names.empty()) made.set(key, Doc::list_of(names));
  };
  set_any("namespaces", term.namespaces);
  set_any("matchLabelKeys", term.same_keys);
  set_any("mismatchLabelKeys", term.different_keys);
  return made;
}

PodTerm one_per_node(const DnsSetup& setup) {
  Selector selector;
  const bool has_usual_label = setup.pod_labels.find("k8s-app") != nullptr;
  for (const auto& [key, value] : setup.pod_labels.entries) {
    if (key == "k8s-app" || !has_usual_label) {
      selector.requirements.push_back({.key = key, .values = {value}});
    }
  }
  return {.selector = selector, .topology_key = std::string(kHostname)};
}

Resources with_enough_memory(const DnsSetup& setup) {
  const auto need = setup.memory_need();
  if (!need || !setup.lacks_memory()) return {};
  // Start-up, when every object is listed at once, takes far more than the steady state.
  const Bytes limit = std::max(round_up(2 * *need, 10 * kMi), 170 * kMi);
  const Bytes request =
      std::max(round_up(*need, 10 * kMi), setup.server.resources.requests.memory.value_or(0));
  return {.requests = {.memory = request}, .limits = {.memory = std::max(limit, request)}};
}

void write_resources(Doc& block, const Resources& amounts) {
  const auto write = [&](std::string_view side, const Amounts& values) {
    for (const Resource which : kResources) {
      if (const Amount amount = values[which]) {
        set_path(block, fmt::format("{}.{}", side, key_of(which)), quantity_of(which, *amount));
      }
    }
  };
  write("requests", amounts.requests);
  write("limits", amounts.limits);
}

}  // namespace snug
