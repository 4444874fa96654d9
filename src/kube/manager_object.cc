#include "kube/manager_object.h"

#include <fmt/format.h>

#include "base/text.h"
#include "kube/workload_kinds.h"

namespace snug {
namespace {

// A token can stand before the host or in the query. A password may itself hold "/" or "@".
std::string without_login(std::string_view url) {
  const std::size_t scheme = url.find("://");
  const std::size_t start = scheme == std::string_view::npos ? 0 : scheme + 3;
  std::string_view rest = url.substr(start);
  if (const std::size_t at = rest.rfind('@'); at != std::string_view::npos) {
    const std::size_t query = rest.find_first_of("?#");
    // Either the password holds a "?" or the query an "@": no part is safe to show.
    if (query < at) return {};
    rest.remove_prefix(at + 1);
  }
  return fmt::format("{}{}", url.substr(0, start), rest.substr(0, rest.find_first_of("?#")));
}

DeploySource read_argo_source(const Doc& source) {
  return {.repository = without_login(source["repoURL"].text()),
          .path = source["path"].text(),
          .chart = source["chart"].text(),
          .revision = source["targetRevision"].text()};
}

void read_application(const Doc& object, ManagerObject& made) {
  const Doc& spec = object["spec"];
  for (const Doc& source : spec["sources"]) made.sources.push_back(read_argo_source(source));
  // Argo CD ignores `source` beside `sources`.
  for (const Doc* source : {&spec["source"], &spec.at_path("sourceHydrator.drySource")}) {
    if (made.sources.empty() && source->is_map()) made.sources.push_back(read_argo_source(*source));
  }
  for (const Doc& resource : object.at_path("status.resources")) {
    const std::string& group = resource["group"].text();
    const std::string& kind = resource["kind"].text();
    if (kind != "Pod" && (group.empty() || group.ends_with(".k8s.io"))) continue;
    made.deploys.push_back(
        fmt::format("{}:{}/{}", kind, resource["namespace"].text(), resource["name"].text()));
  }
}

void read_flux_object(const Doc& spec, ManagerObject& made) {
  const Doc& chart = spec.at_path("chart.spec");
  made.sources.push_back({.repository = without_login(spec["url"].text()),
                          .path = spec["path"].text(),
                          .chart = chart["chart"].text(),
                          .revision = chart["version"].text()});
  for (const Doc* reference : {&spec["sourceRef"], &spec["chartRef"], &chart["sourceRef"]}) {
    if (!reference->is_map()) continue;
    made.source = {(*reference)["kind"].text(), (*reference)["name"].text()};
    made.source_ns = (*reference)["namespace"].text();
    if (made.source_ns.empty()) made.source_ns = made.meta.ns;
  }
}

}  // namespace

std::optional<ManagerObject> read_manager_object(const Meta& meta, const Doc& object) {
  const std::string_view group = group_of(object["apiVersion"].text());
  if (!contains(group, ".") || group.ends_with(".k8s.io")) return std::nullopt;
  ManagerObject made{.meta = meta, .group = std::string(group)};
  if (group == "argoproj.io" && meta.kind == "Application") read_application(object, made);
  if (group.ends_with(".toolkit.fluxcd.io")) read_flux_object(object["spec"], made);
  return made;
}

}  // namespace snug
