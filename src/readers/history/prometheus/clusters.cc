#include "history/prometheus/clusters.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "base/json.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/yaml.h"
#include "history/prometheus/matchers.h"

namespace snug {
namespace {

// To Google, a cluster's name is unique only together with these.
constexpr std::string_view kGoogleLabels[] = {"project_id", "location"};
constexpr std::size_t kMostListed = 30;

// Not `replica`, `prometheus_replica` or `prometheus`: an HA pair and shards watch one cluster. Nor
// every name with the word, since a pod's label such as cnpg_io_cluster names a database.
bool names_cluster(std::string_view label) {
  const std::string name = letters_of(label);
  const auto word = name.rfind("cluster");
  if (word == std::string::npos) return label == "__tenant_id__";
  const std::string before = name.substr(0, word);
  return is_one_of(name.substr(word + std::size("cluster") - 1),
                   {"", "name", "id", "uid", "arn"}) &&
         (before.ends_with("k8s") || is_one_of(before, {"", "kube", "kubernetes", "eks", "awseks",
                                                        "aks", "gke", "resource", "exported"}));
}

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
    return label + "=" + (is_plain ? value : compact(value));
  }

  // `selector` is what the user has given so far.
  std::string next_step(const std::string& selector = "") const {
    return fmt::format(
        "Choose one, as in --prometheus-selector {}. If they are all one cluster, use '{}=~.*'",
        shell_word(excerpt(selector + (selector.empty() ? "" : ",") + matcher())), label);
  }
};

// Asked through the query API, which unlike remote read adds no external labels.
class ClusterProbe {
 public:
  ClusterProbe(const PrometheusApi& api, const std::string& metric, Window window)
      : api_(api), metric_(metric), window_(window), present_(api.label_names({metric}, window)) {}

  bool has_series() const { return !present_.empty(); }
  bool has_label(std::string_view label) const { return has(present_, label); }

  std::vector<std::string> cluster_labels() const {
    std::vector<std::string> labels;
    std::ranges::copy_if(present_, std::back_inserter(labels), names_cluster);
    // The one that people would choose by comes first.
    std::ranges::stable_sort(labels, {}, [](const std::string& label) {
      return std::pair(label != "cluster", !letters_of(label).ends_with("name"));
    });
    if (has_label("cluster") && has_label(kGoogleLabels[0]) && has_label(kGoogleLabels[1])) {
      labels.insert(labels.end(), std::begin(kGoogleLabels), std::end(kGoogleLabels));
    }
    return labels;
  }

  // `unlabelled` also looks for series without the label, as on a Prometheus that scrapes its own
  // cluster and that others write to.
  ClusterNames names(const std::string& label, bool unlabelled = false) const {
    ClusterNames found{label};
    try {
      found.values = api_.label_values(label, metric_, window_);
      unlabelled = unlabelled && has_series_without(label);
    } catch (const HttpError& error) {
      // Prometheus 2 stores a dotted name, but no request to it can hold one.
      if (error.status() != 400 || is_classic_label(label)) throw;
      std::set<std::string> values;
      api_.list_series({{metric_}}, window_, [&](const Labels& one) { values.insert(one[label]); });
      found.values.assign(values.begin(), values.end());
      unlabelled = unlabelled && values.contains("");
    }
    std::erase(found.values, "");
    if (unlabelled && !found.values.empty()) found.values.emplace_back();
    return found;
  }

 private:
  bool has_series_without(const std::string& label) const {
    const auto labels = api_.label_names({metric_, {{label, {""}}}}, window_);
    // A server that ignores the matcher still names the label.
    return !labels.empty() && !has(labels, label);
  }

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
  const auto is_given = [&](const std::string& label) {
    return std::ranges::count(given, label, &Matcher::label) > 0;
  };
  const bool names_a_cluster = std::ranges::any_of(labels, is_given);
  for (const std::string& label : labels) {
    if (is_given(label)) continue;
    const ClusterNames names = probe.names(label, !names_a_cluster && label == labels.front());
    if (names.values.size() <= 1) continue;
    throw Error(fmt::format("{} holds {} clusters{}: {}", api.describe(), names.values.size(),
                            given.empty() ? "" : " that the selector picks", names.listed()),
                names.next_step(selector));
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

std::vector<std::string> place_labels_among(std::vector<std::string> labels,
                                            const std::vector<Matcher>& chosen) {
  std::erase_if(labels, [&](const std::string& label) {
    return std::ranges::count(chosen, label, &Matcher::label) > 0 ||
           !is_one_of(letters_of(label),
                      {"env", "environment", "deploymentenvironment", "deploymentenvironmentname",
                       "stage", "site", "dc", "datacenter", "region", "cloudregion", "account",
                       "accountid", "cloudaccountid", "tenant", "tenantid", "originprometheus",
                       "vmaccountid", "vmprojectid"});
  });
  return labels;
}

void require_one_place(const Places& places) {
  for (const auto& [label, values] : places) {
    if (values.size() < 2) continue;
    const ClusterNames names{label, {values.begin(), values.end()}};
    throw Error(fmt::format("a workload's series seem to be of {} clusters: {}", values.size(),
                            names.listed()),
                names.next_step());
  }
}

}  // namespace snug
