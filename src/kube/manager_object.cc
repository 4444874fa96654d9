#include "kube/manager_object.h"

#include <fmt/format.h>

#include "base/text.h"
#include "kube/workload_kinds.h"

namespace snug {
namespace {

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
  // Another cluster may well have objects of the same names.
  const Doc& destination = spec["destination"];
  if (!destination["server"].text().starts_with("https://kubernetes.default.svc") &&
      destination["name"].text() != "in-cluster") {
    return;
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
  const Doc& chart = made.meta.kind == "HelmChart" ? spec : spec.at_path("chart.spec");
  std::string revision = chart["version"].text();
  // Each outranks those before it.
  for (const char* key : {"branch", "tag", "semver", "name", "commit", "digest"}) {
    if (spec["ref"][key].is_scalar()) revision = spec["ref"][key].text();
  }
  made.sources.push_back({.repository = without_login(spec["url"].text()),
                          .path = spec["path"].text(),
                          .chart = chart["chart"].text(),
                          .revision = revision});
  for (const Doc* reference : {&spec["sourceRef"], &spec["chartRef"], &chart["sourceRef"]}) {
    if (!reference->is_map()) continue;
    made.source = read_reference(*reference);
    made.source_ns = (*reference)["namespace"].text();
    if (made.source_ns.empty()) made.source_ns = made.meta.ns;
  }
}

// Flagger makes no copy of a Service.
void read_canary(const Doc& spec, ManagerObject& made) {
  if (spec["targetRef"]["kind"].text() == "Service") return;
  made.canary_of = read_reference(spec["targetRef"], "Deployment");
  made.autoscaler = read_reference(spec["autoscalerRef"], "HorizontalPodAutoscaler");
}

}  // namespace

std::optional<ManagerObject> read_manager_object(const Meta& meta, const Doc& object) {
  const std::string_view group = group_of(object["apiVersion"].text());
  if (!contains(group, ".") || group.ends_with(".k8s.io")) return std::nullopt;
  ManagerObject made{.meta = meta, .group = std::string(group)};
  if (group == "argoproj.io" && meta.kind == "Application") read_application(object, made);
  if (group.ends_with(".toolkit.fluxcd.io")) read_flux_object(object["spec"], made);
  if (group == "flagger.app" && meta.kind == "Canary") read_canary(object["spec"], made);
  return made;
}

}  // namespace snug
