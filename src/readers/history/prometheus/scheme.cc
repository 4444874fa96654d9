#include "history/prometheus/scheme.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "history/prometheus/matchers.h"

namespace snug {
namespace {

// By preference. Where `exported_pod` exists, `pod` is the scraped target's own. The rest are from
// kubelets before 1.16, OpenTelemetry and a stand-alone cAdvisor.
using Names = std::array<std::string_view, 6>;
constexpr Names kNamespaceNames{"exported_namespace",
                                "container_label_io_kubernetes_pod_namespace",
                                "namespace",
                                "k8s_namespace_name",
                                "kubernetes_namespace",
                                "k8s.namespace.name"};
constexpr Names kPodNames{"exported_pod", "container_label_io_kubernetes_pod_name",
                          "pod",          "pod_name",
                          "k8s_pod_name", "k8s.pod.name"};
constexpr Names kContainerNames{
    "exported_container", "container_label_io_kubernetes_container_name",
    "container",          "container_name",
    "k8s_container_name", "k8s.container.name"};

std::string first_present(const Names& names, const Labels& series) {
  const auto* name = std::ranges::find_if(names, [&](auto key) { return !series[key].empty(); });
  return std::string(name == names.end() ? "" : *name);
}

std::string_view unquoted(std::string_view text) {
  const bool is_quoted = text.size() > 1 && text.starts_with('"') && text.ends_with('"');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

bool is_label_name(std::string_view text) {
  return !text.empty() && bare_label_length(text) == text.size();
}

}  // namespace

int Scheme::renamed() const {
  return static_cast<int>(std::ranges::count_if(std::array{&ns, &pod, &container}, [](auto* name) {
    return name->starts_with("exported_") || name->starts_with("container_label_");
  }));
}

SchemeProbe::SchemeProbe(std::string_view forced) {
  if (forced.empty()) return;
  std::vector<std::string> names;
  for (const std::string_view name : split(forced, ',')) names.emplace_back(unquoted(trim(name)));
  if (names.size() != 3 || !std::ranges::all_of(names, is_label_name)) {
    throw Error(fmt::format("--prometheus-labels: '{}' is not three label names", excerpt(forced)),
                "Name those of the namespace, pod and container, as in namespace,pod,container");
  }
  forced_ = {names[0], names[1], names[2]};
}

std::vector<std::string> SchemeProbe::namespace_labels(
    const std::vector<std::string>& present) const {
  if (!forced_.ns.empty()) return {forced_.ns};
  std::vector<std::string> names;
  for (const std::string_view name : kNamespaceNames) {
    if (has(present, name)) names.emplace_back(name);
  }
  return names;
}

Scheme SchemeProbe::likeliest(const std::vector<std::string>& present) const {
  Labels all;
  for (const std::string& name : present) all.entries.emplace_back(name, "present");
  return usage_scheme(all);
}

bool SchemeProbe::can_read(const std::vector<std::string>& present) const {
  const Scheme scheme = likeliest(present);
  return has(present, scheme.ns) && has(present, scheme.pod) && has(present, scheme.container);
}

Scheme SchemeProbe::usage_scheme(const Labels& series) const {
  return forced_.ns.empty() ? probe(series) : forced_;
}

Scheme SchemeProbe::probe(const Labels& series) {
  return {first_present(kNamespaceNames, series), first_present(kPodNames, series),
          first_present(kContainerNames, series)};
}

}  // namespace snug
