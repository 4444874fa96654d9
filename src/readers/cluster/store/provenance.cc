#include "cluster/store/provenance.h"

#include <fmt/format.h>

#include <set>

#include "base/text.h"
#include "cluster/api/cluster.h"
#include "cluster/api/kinds.h"
#include "history/prometheus/matchers.h"

namespace snug {
namespace {

// The same for any order and quoting of the same matchers.
std::string normal_selector(const std::string& selector) {
  if (selector.empty()) return "";
  std::set<std::string> each;
  for (const Matcher& matcher : parse_matchers(selector)) {
    each.emplace(without_braces(SeriesSelector{"", {matcher}}.promql()));
  }
  return join(each, ",");
}

// By the best sign that both have. In a pod, every cluster has much the same address.
bool is_same_cluster(const Provenance& one, const Provenance& other) {
  for (const auto sign : {&Provenance::cluster_uid, &Provenance::authority}) {
    if (!(one.*sign).empty() && !(other.*sign).empty()) return one.*sign == other.*sign;
  }
  return one.api_server == other.api_server;
}

}  // namespace

std::map<std::string, std::string*> Provenance::parts() {
  return {{"cluster_uid", &cluster_uid}, {"authority", &authority}, {"api_server", &api_server},
          {"prometheus", &prometheus},   {"tenant", &tenant},       {"selector", &selector}};
}

Provenance provenance_of(Cluster* cluster, const Endpoint* prometheus,
                         const std::string& selector) {
  Provenance made{.selector = normal_selector(selector)};
  if (prometheus != nullptr) {
    made.prometheus = prometheus->url.text();
    for (const std::string& header : prometheus->headers) {
      if (header.starts_with("X-Scope-OrgID:")) made.tenant = std::to_string(fingerprint(header));
    }
  }
  if (cluster == nullptr) return made;
  const Endpoint& endpoint = cluster->server().endpoint();
  made.api_server = endpoint.url.text();
  if (!endpoint.ca_pem.empty()) made.authority = std::to_string(fingerprint(trim(endpoint.ca_pem)));
  try {
    Doc object;
    cluster->server().get(kNamespaces.resource, "", "kube-system", object);
    made.cluster_uid = object.at_path("metadata.uid").text();
  } catch (const Error&) {
    // The read of its objects says what is wrong.
  }
  return made;
}

std::string clash_between(const Provenance& stored, const Provenance& asked) {
  if (stored.selector != asked.selector) {
    return stored.selector.empty()
               ? "a run with no --prometheus-selector"
               : fmt::format("the --prometheus-selector '{}'", excerpt(stored.selector));
  }
  if (!stored.prometheus.empty() && !asked.prometheus.empty() && stored.tenant != asked.tenant) {
    return stored.tenant.empty() ? "a run with no --prometheus-tenant"
                                 : "another --prometheus-tenant";
  }
  const std::string cluster = fmt::format("the cluster at {}", excerpt(stored.api_server));
  if (!stored.api_server.empty() && !asked.api_server.empty()) {
    if (is_same_cluster(stored, asked)) return "";
    return stored.api_server == asked.api_server ? "an earlier or other cluster of the same address"
                                                 : "another cluster, " + cluster;
  }
  if (!stored.prometheus.empty() && stored.prometheus == asked.prometheus) return "";
  return stored.api_server.empty() ? "the Prometheus at " + excerpt(stored.prometheus)
                                   : cluster + ", and this run names no --context";
}

}  // namespace snug
