#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/text.h"
#include "cluster/api/prometheus_service.h"
#include "support/objects.h"
#include "support/prometheus.h"
#include "support/stand_in.h"

namespace snug::cluster_prometheus_service_test {

std::optional<PrometheusService> judge(const char* name, const char* labels, const char* ports,
                                       const char* ns = "m") {
  return recognise_prometheus(yaml(fmt::format(
      "{{metadata: {{name: {}, namespace: {}, labels: {{{}}}}}, spec: {{ports: [{}]}}}}", name, ns,
      labels, ports)));
}

TEST(PrometheusService, KnowsTheUsualInstallationsInOrder) {
  const std::pair<std::optional<PrometheusService>, const char*> cases[] = {
      {judge("prometheus-k8s", "app.kubernetes.io/name: prometheus",
             "{name: reloader-web, port: 8080}, {name: web, port: 9090}", "monitoring"),
       "/api/v1/namespaces/monitoring/services/prometheus-k8s:9090/proxy"},
      {judge("prometheus-k8s", "", "{name: web, port: 9091}", "openshift-monitoring"),
       "/https:prometheus-k8s:9091/proxy"},
      {judge("a-kube-prometheus-stack-prom", "app: kube-prometheus-stack-prometheus",
             "{port: 9090}"),
       "-prom:9090/proxy"},
      {judge("metrics", "app: prometheus, component: server", "{port: 80, targetPort: 9090}"),
       "/metrics:80/proxy"},
      {judge("prometheus-operated", "", "{port: 10901}, {port: 9090}"), "-operated:9090/proxy"},
      {judge("q", "app.kubernetes.io/name: thanos, app.kubernetes.io/component: query",
             "{name: grpc, port: 10901}, {name: http, port: 10902}"),
       "/q:10902/proxy"},
      {judge("vmsingle-main", "", "{port: 8429}"), "/vmsingle-main:8429/proxy"},
      {judge("vmselect-main", "", "{port: 8481}"), ":8481/proxy/select/0/prometheus"},
      {judge("grafana-mimir-nginx", "", "{port: 80}"), ":80/proxy/prometheus"},
      {judge("cortex-query-frontend", "", "{port: 8080}"), ":8080/proxy/prometheus"},
      {judge("prometheus-svc", "", "{port: 8080, targetPort: 9090}"), ":8080/proxy"},
      {judge("prometheus", "", "{name: https, port: 8443}"), "/https:prometheus:8443/proxy"}};
  std::optional<PrometheusService> previous;
  for (const auto& [service, ending] : cases) {
    EXPECT_THAT(service.value_or(PrometheusService{}).proxy_path, testing::EndsWith(ending));
    EXPECT_LT(previous, service) << ending;
    previous = service;
  }
}

TEST(PrometheusService, LeavesOutWhatOnlySharesItsName) {
  for (const char* name :
       {"prometheus-node-exporter", "prometheus-alertmanager", "prometheus-operator",
        "prometheus-pushgateway", "prometheus-adapter", "prometheus-kube-state-metrics",
        "prometheus-grafana", "loki-query-frontend", "promotions", "web"}) {
    EXPECT_EQ(judge(name, "", "{name: http, port: 9090}"), std::nullopt) << name;
  }
  EXPECT_EQ(judge("kube-prometheus-stack-coredns", "", "{name: http, port: 9153}"), std::nullopt);
  EXPECT_EQ(judge("rabbitmq-prometheus", "", "{name: metrics, port: 15692}"), std::nullopt);
}

TEST(PrometheusService, AHeadlessOneIsReachedOnItsPodsPort) {
  const auto address = [](const char* ip, const char* target) {
    return recognise_prometheus(
               yaml(fmt::format("{{metadata: {{name: vmselect, namespace: m}}, spec: {{clusterIP: "
                                "{}, ports: [{{port: 80, targetPort: {}}}]}}}}",
                                ip, target)))
        ->address;
  };
  EXPECT_EQ(address("10.0.0.1", "8481"), "http://vmselect.m.svc:80/select/0/prometheus");
  EXPECT_EQ(address("None", "8481"), "http://vmselect.m.svc:8481/select/0/prometheus");
  EXPECT_EQ(address("None", "web"), "http://vmselect.m.svc:80/select/0/prometheus");
}

TEST(PrometheusService, APodGoesStraightOnlyToATrustedOneAndSendsItNoLogin) {
  const StandIn server([](const SeenRequest& request) -> StandInReply {
    if (contains(request.path, "/granted/")) return {.body = "{}"};
    return {.status = 403, .body = R"({"kind": "Status", "message": "services is forbidden"})"};
  });
  Endpoint api = testbed::endpoint_for(server.url());
  api.login = [](const Credentials*) { return Credentials{.bearer_token = "secret"}; };
  std::vector<PrometheusService> services;
  for (const char* ns : {"tenant", "granted", "monitoring", "own"}) {
    services.push_back(*judge("prometheus", "", "{port: 9090}", ns));
  }

  EXPECT_THAT(ways_to_prometheus(services, api, std::nullopt), testing::SizeIs(4));
  EXPECT_THAT(server.requests(), testing::IsEmpty());

  std::vector<std::pair<std::string, bool>> ways;
  for (const Endpoint& way : ways_to_prometheus(services, api, "own")) {
    ways.emplace_back(way.url.text(), way.login != nullptr);
  }
  EXPECT_THAT(ways,
              testing::ElementsAre(testing::Pair(server.url() + services[1].proxy_path, true),
                                   testing::Pair("http://prometheus.monitoring.svc:9090", false),
                                   testing::Pair("http://prometheus.own.svc:9090", false)));
}

}  // namespace snug::cluster_prometheus_service_test
