#include "usage/prometheus/clusters.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/yaml.h"
#include "usage/prometheus/matchers.h"

namespace snug {
namespace {

// Not `replica`, `prometheus_replica` or `prometheus`: an HA pair and shards watch one cluster.
constexpr std::string_view kClusterLabels[] = {
    "cluster",           "cluster_name",    "clusterName",        "k8s_cluster_name", "k8s_cluster",
    "kube_cluster_name", "kube_cluster",    "kubernetes_cluster", "eks_cluster",      "cluster_id",
    "clusterID",         "k8s_cluster_uid", "__tenant_id__"};
// To Google, a cluster's name is unique only together with these.
constexpr std::string_view kGoogleLabels[] = {"project_id", "location"};
constexpr std::size_t kMostListed = 30;

struct ClusterNames {
  std::string label;
  std::vector<std::string> values;  // "" stands for series without the label.

  std::string listed() const {
    std::vector<std::string> all;
    for (const std::string& value : values) {
      if (all.size() < kMostListed) all.push_back(fmt::format("{}=\"{}\"", label, excerpt(value)));
    }
    if (values.size() > kMostListed)
      all.push_back(fmt::format("{} more", values.size() - all.size()));
    return join(all, ", ");
  }

  std::string matcher() const {
    const std::string& value = values.front();
    const bool is_plain = value.find_first_of(",\"' ") == std::string::npos && !value.empty();
    return label + "=" + (is_plain ? value : to_json(value, JsonStyle::kCompact));
  }
};

// Asked through the query API, which unlike remote read adds no external labels.
class ClusterProbe {
 public:
  ClusterProbe(const PrometheusApi& api, const std::string& metric, Window window)
      : api_(api), metric_(metric), window_(window), present_(api.label_names(metric, window)) {}

  bool has_series() const { return !present_.empty(); }
  bool has_label(std::string_view label) const { return has(present_, label); }

  std::vector<std::string> cluster_labels() const {
    std::vector<std::string> labels;
    for (const std::string_view label : kClusterLabels) {
      if (has_label(label)) labels.emplace_back(label);
    }
    if (has_label("cluster") && has_label(kGoogleLabels[0]) && has_label(kGoogleLabels[1])) {
      labels.insert(labels.end(), std::begin(kGoogleLabels), std::end(kGoogleLabels));
    }
    return labels;
  }

  ClusterNames names(const std::string& label) const {
    ClusterNames found{label, api_.label_values(label, metric_, window_)};
    std::erase(found.values, "");
    return found;
  }

  // As on a Prometheus that scrapes its own cluster, and that others write to. Only before any
  // narrowing.
  bool has_series_without(const std::string& label) const {
    const auto labels =
        api_.label_names(SeriesSelector{metric_, {{label, {""}}}}.promql(), window_);
    // A server that ignores the matcher still names the label.
    return !labels.empty() && !has(labels, label);
  }

 private:
  const PrometheusApi& api_;
  const std::string& metric_;
  Window window_;
  std::vector<std::string> present_;
};

// Null from any server but Prometheus itself.
Doc external_labels(const PrometheusApi& api) {
  try {
    const Doc reply = parse_json(api.fetch("/api/v1/status/config", {}), "");
    return parse_yaml(reply.at_path("data.yaml").text(), "").at_path("global.external_labels");
  } catch (const Error&) {
    return {};
  }
}

// An external label is on no stored series, and remote read takes an `=` on it to mean its absence.
// "The value, or none" finds the same series on every path.
std::vector<Matcher> allowing_for_external_labels(std::vector<Matcher> matchers,
                                                  const Doc& external) {
  for (Matcher& matcher : matchers) {
    const std::string& value = external[matcher.label].text();
    if (value.empty() || matcher.is_pattern() || matcher.values.front() != value) continue;
    matcher.values = {Matcher{matcher.label, {value, ""}}.operand()};
    matcher.is_users_pattern = true;
  }
  return matchers;
}

Error nothing_selected(PrometheusApi& api, const std::string& selector, const ClusterProbe& whole) {
  api.narrow_to({});
  const std::string cause = fmt::format("{} has no usage that --prometheus-selector '{}' picks",
                                        api.describe(), excerpt(selector));
  const std::vector<Matcher> matchers = parse_matchers(selector);
  std::vector<std::string> labels;
  for (const Matcher& matcher : matchers) {
    if (whole.has_label(matcher.label)) labels.push_back(matcher.label);
  }
  if (labels.empty()) labels = whole.cluster_labels();
  if (labels.empty()) {
    return {cause,
            "Its series have no such label and name no cluster, so check that it is the "
            "right server, and leave out the selector"};
  }
  std::vector<std::string> lists;
  for (const std::string& label : labels) lists.push_back(whole.names(label).listed());
  return {cause, "It has " + join(lists, "; ")};
}

void require_one_cluster(const PrometheusApi& api, const ClusterProbe& probe,
                         const std::string& selector, const std::vector<Matcher>& given) {
  const std::vector<std::string> labels = probe.cluster_labels();
  for (const std::string& label : labels) {
    if (std::ranges::count(given, label, &Matcher::label) > 0) continue;
    ClusterNames names = probe.names(label);
    if (names.values.empty()) continue;
    if (given.empty() && label == labels.front() && probe.has_series_without(label)) {
      names.values.emplace_back();
    }
    if (names.values.size() == 1) continue;
    throw Error(
        fmt::format("{} holds {} clusters{}: {}", api.describe(), names.values.size(),
                    given.empty() ? "" : " that the selector picks", names.listed()),
        fmt::format(
            "Choose one, as in --prometheus-selector {}. If they are all one cluster, "
            "use '{}=~.*'",
            shell_word(excerpt(given.empty() ? names.matcher() : selector + "," + names.matcher())),
            label));
  }
}

}  // namespace

void choose_cluster(PrometheusApi& api, const std::string& selector, const std::string& metric,
                    Window window) {
  const ClusterProbe whole(api, metric, window);
  if (selector.empty()) return require_one_cluster(api, whole, selector, {});
  if (!whole.has_series()) return;
  const std::vector<Matcher> given = parse_matchers(selector);
  api.narrow_to(allowing_for_external_labels(given, external_labels(api)));
  const ClusterProbe chosen(api, metric, window);
  if (!chosen.has_series()) throw nothing_selected(api, selector, whole);
  require_one_cluster(api, chosen, selector, given);
}

}  // namespace snug
