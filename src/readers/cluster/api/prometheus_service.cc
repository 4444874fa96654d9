#include "cluster/api/prometheus_service.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include "base/text.h"
#include "base/url.h"
#include "kube/meta.h"

namespace snug {
namespace {

struct Product {
  std::string_view patterns;  // Globs, over each of a Service's identities.
  std::string_view ports;     // The Service's or the pod's.
  std::string_view prefix;
  bool needs_its_port = false;  // The patterns alone say too little.
};

// Prometheus itself leads: it has streamed remote read, and holds no other cluster's series.
constexpr Product kProducts[] = {
    {"*-prometheus *-prometheus-server *-prometheus-k8s", "9090 9091"},
    {"*-prometheus-operated", "9090"},
    {"*-thanos-query *-thanos-querier *-thanos-query-query-layer", "9090 10902 9091"},
    {"*-thanos-query-frontend *-thanos-query-frontend-query-cache", "9090 10902"},
    {"*-vmsingle* *-victoria-metrics-single* *-victoria-metrics *-victoriametrics", "8428 8429"},
    {"*-vmselect*", "8481", "/select/0/prometheus"},
    {"*-mimir-gateway *-mimir-nginx *-cortex-nginx", "80 8080", "/prometheus"},
    {"*-mimir-query-frontend *-cortex-query-frontend *-mimir *-cortex", "8080 9009", "/prometheus"},
    {"*-prometheus* *-prom *-prom-*", "9090", "", /*needs_its_port=*/true},
};

// These stand beside a store and share its name, but answer no queries.
constexpr std::string_view kBystanders =
    "*exporter* *alertmanager* *pushgateway* *-operator *-adapter *-agent *-agent-operated "
    "*-kube-state-metrics *-grafana *-thanos-discovery *-thanos-sidecar";

// Its name, and what its labels call it. Each starts with a dash, so that patterns match words.
std::vector<std::string> identities_of(const Meta& meta) {
  const std::string& app = meta.labels.first_of({"app.kubernetes.io/name", "app", "k8s-app"});
  const std::string& part = meta.labels.first_of({"app.kubernetes.io/component", "component"});
  return {"-" + meta.name, "-" + app + (part.empty() ? "" : "-" + part)};
}

bool matches(std::string_view patterns, const std::vector<std::string>& identities) {
  for (const std::string_view pattern : split(patterns, ' ')) {
    for (const std::string& identity : identities) {
      if (fnmatch(std::string(pattern).c_str(), identity.c_str(), 0) == 0) return true;
    }
  }
  return false;
}

const Doc* usual_port(const Doc& ports, const Product& product) {
  for (const std::string_view number : split(product.ports, ' ')) {
    for (const Doc& port : ports) {
      if (is_one_of(number, {port["port"].text(), port["targetPort"].text()})) return &port;
    }
  }
  return nullptr;
}

const Doc* web_port(const Doc& ports) {
  for (const Doc& port : ports) {
    if (is_one_of(port["name"].text(), {"", "web", "http-web", "http", "https"})) return &port;
  }
  return nullptr;
}

bool speaks_tls(const Meta& meta, const Doc& port) {
  // OpenShift puts a TLS proxy behind a port that it still calls "web".
  return contains(port["name"].text(), "https") || port["appProtocol"].text() == "https" ||
         port["port"].text() == "443" ||
         (meta.ns.starts_with("openshift-") && port["port"].text() == "9091");
}

std::string address_inside(const Meta& meta, const Doc& port, bool is_headless) {
  // A headless Service's name leads straight to its pods.
  const bool to_pod = is_headless && port["targetPort"].integer().has_value();
  return fmt::format("{}://{}.{}.svc:{}", speaks_tls(meta, port) ? "https" : "http",
                     percent_encode(meta.name), percent_encode(meta.ns),
                     percent_encode(port[to_pod ? "targetPort" : "port"].text()));
}

// A candidate that is down costs seconds.
constexpr std::size_t kMaxPrometheusCandidates = 6;

Endpoint through_proxy(Endpoint endpoint, const PrometheusService& service) {
  endpoint.name = fmt::format("Prometheus ({})", service.name);
  endpoint.url.path += service.proxy_path;
  endpoint.reach_hint = "Pass --prometheus URL, for instance after `kubectl port-forward`";
  endpoint.login_hint =
      "The service proxy passes no login on, so if it needs one, pass --prometheus URL";
  return endpoint;
}

Endpoint straight_to(const PrometheusService& service, const Endpoint& api_server) {
  return {
      .name = fmt::format("Prometheus ({})", service.name),
      .url = parse_url(service.address, "http").value_or(Url{}),
      .stall_timeout = api_server.stall_timeout,
      .reach_hint = "Let this pod through any NetworkPolicy, or pass --prometheus URL",
      .login_hint = "A Service that snug found gets no login, so pass --prometheus URL with one",
      .env = api_server.env};
}

bool proxy_is_forbidden(const Endpoint& proxied) {
  try {
    HttpClient(proxied).fetch_json({.path = "/api/v1/query", .query = {{"query", "1"}}});
  } catch (const HttpError& error) {
    return is_proxy_refusal(error);
  }
  return false;
}

}  // namespace

bool is_proxy_refusal(const HttpError& error) {
  return error.status() == 403 && contains(error.cause(), "is forbidden");
}

std::optional<PrometheusService> recognise_prometheus(const Doc& service) {
  const Meta meta = read_meta(service["metadata"]);
  const Doc& spec = service["spec"];
  const std::vector<std::string> identities = identities_of(meta);
  // The proxy reaches only pods, never an external name.
  if (spec["type"].text() == "ExternalName" || matches(kBystanders, identities))
    return std::nullopt;
  for (const Product& product : kProducts) {
    if (!matches(product.patterns, identities)) continue;
    const Doc* usual = usual_port(spec["ports"], product);
    const Doc* port = usual != nullptr || product.needs_its_port ? usual : web_port(spec["ports"]);
    if (port == nullptr) continue;
    const bool is_headless = spec["clusterIP"].text() == "None";
    return PrometheusService{
        .on_unusual_port = usual == nullptr,
        .product_rank = static_cast<std::size_t>(&product - kProducts),
        .namespace_rank = static_cast<std::size_t>(
            std::ranges::find(kMonitoringNamespaces, meta.ns) - kMonitoringNamespaces.begin()),
        .headless = is_headless,
        .name = excerpt(meta.ns + "/" + meta.name),
        .proxy_path =
            fmt::format("/api/v1/namespaces/{}/services/{}{}:{}/proxy{}", percent_encode(meta.ns),
                        speaks_tls(meta, *port) ? "https:" : "", percent_encode(meta.name),
                        percent_encode((*port)["port"].text()), product.prefix),
        .ns = meta.ns,
        .address = address_inside(meta, *port, is_headless) + std::string(product.prefix)};
  }
  return std::nullopt;
}

std::vector<Endpoint> ways_to_prometheus(const std::vector<PrometheusService>& services,
                                         const Endpoint& api_server,
                                         const std::optional<std::string>& pod_namespace) {
  std::vector<Endpoint> ways;
  std::size_t strangers = 0;
  for (const PrometheusService& service : services) {
    if (ways.size() == kMaxPrometheusCandidates) break;
    const bool is_trusted = service.ns == pod_namespace || has(kMonitoringNamespaces, service.ns);
    if (!is_trusted && ++strangers > kMaxPrometheusCandidates) continue;
    Endpoint proxied = through_proxy(api_server, service);
    if (!pod_namespace || !proxy_is_forbidden(proxied)) {
      ways.push_back(std::move(proxied));
    } else if (is_trusted) {
      ways.push_back(straight_to(service, api_server));
    }
  }
  return ways;
}

}  // namespace snug
