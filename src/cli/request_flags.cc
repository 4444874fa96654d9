#include "cli/request_flags.h"

#include <algorithm>

#include "base/text.h"
#include "cli/login_flags.h"
#include "cli/shared_flags.h"
#include "cli/source_flags.h"
#include "cluster/store/store.h"
#include "engine/target.h"
#include "history/prometheus/matchers.h"

namespace snug {
namespace {

std::vector<std::string> workloads_from(const Flags& flags) {
  std::vector<std::string> names = items_of(flags, flag::kWorkload);
  for (const std::string& name : names) {
    const auto parts = split(name, '/');
    if (!parts.empty() && parts.size() <= 3 && !has(parts, "")) continue;
    throw Error("--workload takes a name, not '" + excerpt(name) + "'",
                "Write it like api, deployment/api or shop/api");
  }
  return names;
}

// On a cluster, names that all have a namespace need no -n.
void follow_named_namespaces(Request& request) {
  std::vector<std::string> namespaces;
  for (const std::string& name : request.scope.workloads) {
    const std::string ns = namespace_in(name);
    if (ns.empty() || ns != lower(ns)) return;
    if (!has(namespaces, ns)) namespaces.push_back(ns);
  }
  request.in_default_namespace = namespaces.empty();
  request.scope.namespaces = std::move(namespaces);
}

Scope scope_from(const Flags& flags) {
  Scope scope{.pool = flags.value(flag::kPool), .workloads = workloads_from(flags)};
  if (flags.has(flag::kSelector)) scope.labels = parse_selector(flags.value(flag::kSelector));
  // As in kubectl, -A outranks -n.
  if (flags.has(flag::kAllNamespaces)) return scope;
  for (const std::string& name : items_of(flags, flag::kNamespace)) {
    if (name.empty()) throw Error("--namespace has an empty name", "Write it like -n shop,batch");
    if (!has(scope.namespaces, name)) scope.namespaces.push_back(name);
  }
  return scope;
}

// kubectl also takes bare seconds, milliseconds, and 0 for its default.
Seconds request_timeout_from(const Flags& flags) {
  const std::string text = flags.value(flag::kRequestTimeout);
  if (text == "0" || text == "0s") return 0;
  if (const auto seconds = parse_duration(text + "s"); seconds && is_digits(text)) return *seconds;
  if (text.ends_with("ms")) {
    const auto thousandfold = parse_duration(text.substr(0, text.size() - 2) + "s");
    if (thousandfold) return (*thousandfold + 999) / 1000;
  }
  return duration_of(flags, flag::kRequestTimeout).value_or(0);
}

// An address copied from a browser carries the page's own query, which is harmless to drop. Other
// parameters, such as extra_label, can choose the series.
bool may_select_data(std::string_view address) {
  address = address.substr(0, address.find('#'));
  if (!contains(address, "?")) return false;
  return std::ranges::any_of(split(address.substr(address.find('?') + 1), '&'), [](auto parameter) {
    const std::string_view name = parameter.substr(0, parameter.find('='));
    const bool is_of_a_graph = name.starts_with('g') && contains(name, ".");
    return !is_of_a_graph && !is_one_of(name, {"", "query", "time", "start", "end", "step"});
  });
}

Endpoint prometheus_at(const std::string& address, Seconds timeout) {
  const auto url = parse_url(address, "http");
  if (!url) {
    // Not quoted, because it may hold a password.
    throw Error("--prometheus is not an http or https URL",
                "Write it like http://localhost:9090, and percent-encode any password in it");
  }
  Endpoint endpoint{
      .name = "Prometheus",
      .url = *url,
      .reach_hint = "Check --prometheus, and that any port-forward is still running",
  };
  if (timeout > 0) endpoint.stall_timeout = timeout;
  return endpoint;
}

PrometheusOptions prometheus_options_from(const Flags& flags) {
  PrometheusOptions options{.read_path = flags.value(flag::kReadPath),
                            .label_names = flags.value(flag::kPrometheusLabels)};
  for (const std::string& part : flags.values(flag::kPrometheusSelector)) {
    parse_matchers(part);
    options.selector += (options.selector.empty() ? "" : ",") + std::string(without_braces(part));
  }
  std::vector<std::string> paths = read_path_names();
  paths.insert(paths.begin(), flag::kReadPath.fallback);
  if (!has(paths, options.read_path)) {
    throw Error("there is no read path '" + excerpt(options.read_path) + "'",
                choose_from(options.read_path, paths));
  }
  const auto labels = split(options.label_names, ',');
  if (flags.has(flag::kPrometheusLabels) && (labels.size() != 3 || has(labels, ""))) {
    throw bad_value(flags, flag::kPrometheusLabels, "three label names",
                    "Write them like namespace,pod,container");
  }
  return options;
}

void refuse_clashes(const Flags& flags, bool reads_cluster) {
  const bool reads_manifests = flags.has(flag::kFilename);
  for (const Flag& other : login_flags().flags) {
    if (flags.has(other) && !flags.has(flag::kPrometheus)) {
      throw Error(other.spelling() + " is for the server that --prometheus names",
                  "Add --prometheus URL: the cluster's service proxy passes no login on");
    }
  }
  if (flags.has(flag::kPrometheusSelector) && !flags.has(flag::kPrometheus) &&
      (!reads_cluster || flags.has(flag::kSnapshot))) {
    throw Error("--prometheus-selector would go unused, since no Prometheus is read",
                "Add --prometheus URL, or leave it out");
  }
  for (const Flag& other :
       {flag::kPrometheus, flag::kReadPath, flag::kPrometheusLabels, flag::kPrometheusSelector}) {
    if (flags.has(flag::kUsage) && flags.has(other)) {
      throw Error("--usage takes the place of Prometheus, so it cannot go with " + other.spelling(),
                  "Leave one of them out");
    }
  }
  if (flags.has(flag::kSnapshot) && (reads_cluster || reads_manifests) &&
      (flags.has(flag::kUsage) || flags.has(flag::kPrometheus))) {
    throw Error("other flags name both the objects and the history, so --snapshot would go unused",
                reads_manifests ? "Leave out --snapshot, or -f"
                                : "Leave out --snapshot, or --kubeconfig and --context");
  }
  for (const Flag& other : {flag::kSelector, flag::kPool}) {
    if (!reads_cluster && !reads_manifests && !flags.has(flag::kSnapshot) && flags.has(other)) {
      throw Error(other.spelling() + " needs the cluster's objects, and a usage file has none",
                  "Add --context or --kubeconfig, or narrow it with -n or --workload");
    }
  }
}

}  // namespace

Request request_from(const Flags& flags, Warnings& warnings) {
  const bool reads_files =
      flags.has(flag::kUsage) || flags.has(flag::kSnapshot) || flags.has(flag::kFilename);
  const bool reads_cluster =
      !reads_files || flags.has(flag::kKubeconfig) || flags.has(flag::kContext);
  refuse_clashes(flags, reads_cluster);

  Request request{
      .scope = scope_from(flags),
      .in_default_namespace =
          !reads_files && !flags.has(flag::kNamespace) && !flags.has(flag::kAllNamespaces),
      .snapshot = flags.value(flag::kSnapshot),
      .usage_files = flags.values(flag::kUsage),
      .prometheus_options = prometheus_options_from(flags),
      .history = flags.has(flag::kHistory) ? duration_of(flags, flag::kHistory) : std::nullopt,
      .end = time_of(flags, flag::kEnd),
      .all_namespaces = flags.has(flag::kAllNamespaces),
  };
  if (request.in_default_namespace) follow_named_namespaces(request);
  request.manifests = manifests_from(flags, request.scope);
  const Seconds timeout = request_timeout_from(flags);
  if (reads_cluster) {
    request.cluster = {flags.value(flag::kKubeconfig), flags.value(flag::kContext), timeout};
  }
  if (flags.has(flag::kPrometheus)) {
    request.prometheus = prometheus_at(flags.value(flag::kPrometheus), timeout);
    add_login(*request.prometheus, flags, warnings);
    if (may_select_data(flags.value(flag::kPrometheus))) {
      warnings.add(
          "the parameters after the '?' in --prometheus are not sent. For one cluster of a store, "
          "use --prometheus-selector.");
    }
  }
  if (flags.has(flag::kStore)) {
    if (!request.reads_prometheus()) {
      throw Error(
          "--store keeps the history of a cluster or a Prometheus, and this run reads neither's",
          "Leave out --store, or use --context or --prometheus in place of the files");
    }
    request.store = std::make_shared<Store>(flags.value(flag::kStore));
  }
  return request;
}

void default_to_namespace(Request& request, const Flags& flags, const std::string& ns) {
  const bool has_namespaces = request.cluster || !request.snapshot.empty();
  if (request.manifests || !has_namespaces || flags.has(flag::kNamespace)) return;
  request.scope.namespaces = {ns};
  request.in_default_namespace = false;
}

}  // namespace snug
