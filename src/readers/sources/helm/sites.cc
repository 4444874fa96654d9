#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "kube/controller.h"
#include "sources/edit/patcher.h"
#include "sources/helm/routes.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

std::vector<Container> containers_of(const Doc& object, std::span<const WorkloadKind> declared) {
  const std::string& kind = object["kind"].text();
  if (kind == "Pod") return read_pod_spec(object["spec"]).containers;
  const auto controller = read_controller({.kind = kind}, object, {.declared_kinds = declared});
  if (!controller || !controller->pod_template) return {};
  return controller->pod_template->spec.containers;
}

// It is where a request would be written.
std::optional<Path> block_of(const Doc& object, const Container& container,
                             std::span<const WorkloadKind> declared) {
  const Change request{.resources = ResourcesChange{.container = container.name,
                                                    .role = container.role,
                                                    .after = {.requests = {.cpu = 1}}}};
  try {
    const Path slot = object_edits(object, request, declared).at(0).path;
    return Path(slot.begin(), slot.end() - 2);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::optional<Path> ContainerSite::values_block() const {
  if (!routes[0] || routes[0]->value.size() < 2) return std::nullopt;
  const Path holder(routes[0]->value.begin(), routes[0]->value.end() - 2);
  const bool holds_all = std::ranges::all_of(kValueNames, [&](const ValueName& slot) {
    return !routes[index_of(slot)] || routes[index_of(slot)]->value == holder + path_of(slot);
  });
  return holds_all ? std::optional(holder) : std::nullopt;
}

std::vector<ContainerSite> find_sites(const RenderedObjects& objects,
                                      std::span<const WorkloadKind> declared) {
  std::vector<ContainerSite> sites;
  for (const auto& [id, object] : objects) {
    for (const Container& container : containers_of(*object, declared)) {
      const std::optional<Path> block = block_of(*object, container, declared);
      if (!block) continue;
      const Doc& written = value_at(*object, *block);
      sites.push_back({.object = id,
                       .container = container.name,
                       .title = printable(container.name) + " in " + title_of(*object),
                       .is_init = container.role == Role::kInit,
                       .block = *block,
                       .written = written,
                       .today = read_resources(written)});
    }
  }
  return sites;
}

std::string title_of(const Doc& object) {
  return printable(object["kind"].text() + " " + name_of_object(object));
}

std::vector<Edit> rest_of_block(const Doc& block) {
  std::vector<Edit> rest;
  for_each_value(block, [&](const Path& path, const Doc& value) {
    const auto is_here = [&](const ValueName& slot) { return path_of(slot) == path; };
    if (value.is_map() || is_blank(value) || std::ranges::any_of(kValueNames, is_here)) {
      return value.is_map();
    }
    rest.push_back({path, value});
    return false;
  });
  return rest;
}

}  // namespace snug
