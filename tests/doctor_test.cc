// snug doctor, on the real API server and Prometheus.

#include <gmock/gmock.h>

#include <set>

#include "base/text.h"
#include "live_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::doctor_test {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kCpu = "container_cpu_usage_seconds_total";
constexpr const char* kMemory = "container_memory_working_set_bytes";

Doc entry(const Doc& result, const std::string& name, const std::string& verb = "list") {
  for (const Doc& one : result["permissions"]) {
    if (one["name"].text() == name && one["verb"].text() == verb) return one;
  }
  for (const Doc& one : result["metrics"]) {
    if (one["name"].text() == name) return one;
  }
  throw std::runtime_error("nothing is said of " + name);
}

std::string status(const Doc& result, const std::string& name, const std::string& verb = "list") {
  return entry(result, name, verb)["status"].text();
}

double time_at(const Doc& metric, const char* key) {
  return static_cast<double>(parse_time(metric[key].text()).value_or(0));
}

class DoctorTest : public LiveTest {
 protected:
  static SnugResult doctor(const Arguments& flags) {
    return run_snug(Arguments{"doctor", "-o", "json", "--end", std::to_string(kEnd)} + flags,
                    {"KUBECONFIG=/nonexistent", "KUBERNETES_SERVICE_HOST="});
  }
  Arguments admin() const { return {"--kubeconfig", cluster->kubeconfig(), "-n", space}; }
  Arguments login(const std::string& token, const std::string& server = "") {
    return {"--kubeconfig", cluster->kubeconfig_for(token, space, server)};
  }
  StandInReply to_cluster(const SeenRequest& request) const {
    return forward(request, cluster->url(), cluster->certificate().pem);
  }
  History usage(Window window = kLastDay) const { return steady_usage("api-0", 200, 300, window); }
};

TEST_F(DoctorTest, WhatIsOptionalAndAbsentIsOnlyAWarning) {
  // Earlier tests may have installed add-ons' kinds in the cluster that all share.
  cluster->kubectl({"delete", "customresourcedefinitions", "--all"});
  const Prometheus prometheus(usage());
  const Arguments flags = admin() + Arguments{"--prometheus", prometheus.url()};
  const SnugResult result = doctor(flags);
  EXPECT_EQ(result.status, 0) << result.errors;
  const Doc found = result.json();
  for (const char* name : {"pods", "nodes", "deployments.apps", "services", kCpu, kMemory}) {
    EXPECT_EQ(status(found, name), "ok") << name;
  }
  EXPECT_EQ(status(found, "configmaps", "get"), "ok");
  for (const char* name : {"pods.metrics.k8s.io", "kube_pod_owner"}) {
    EXPECT_EQ(status(found, name), "absent") << name;
    EXPECT_THAT(result.errors, HasSubstr(name));
  }
  EXPECT_EQ(status(found, "rollouts.argoproj.io"), "absent");
  EXPECT_THAT(result.errors, testing::Not(HasSubstr("argoproj"))) << "nothing is lost without it";
  EXPECT_THAT(entry(found, "kube_pod_owner")["next_step"].text(), HasSubstr("kube-state-metrics"));
  EXPECT_EQ(found.at_path("prometheus.read_path").text(), "streamed remote read");
  EXPECT_EQ(found.at_path("prometheus.labels").text(), "namespace,pod,container");

  for (const char* format :
       {"table", "wide", "yaml", "csv", "markdown", "sarif", "junit", "html"}) {
    const SnugResult other = doctor(flags + Arguments{"-o", format});
    EXPECT_EQ(other.status, 0) << format << ": " << other.errors;
    EXPECT_THAT(other.output, HasSubstr("kube-state-metrics")) << format;
  }
}

TEST_F(DoctorTest, FindsHowFarBackEachMetricGoesWithNoCluster) {
  const Window long_ago{kEnd - 5 * kDay - 1234, kEnd - 3 * kHour};
  const Window brief{kEnd - 30 * kHour, kEnd - 30 * kHour + 10 * kMinute};
  const Prometheus prometheus(
      with_label_renamed(without_samples_in(usage(long_ago), {kEnd - 40 * kHour, kEnd - kDay}),
                         "pod", "pod_name") +
      owner_series(space, {{"Pod", "api-0"}, {"StatefulSet", "api"}}, brief));
  const SnugResult result = doctor({"--prometheus", prometheus.url(), "--history", "2d"});
  EXPECT_EQ(result.status, 0) << result.errors;
  const Doc found = result.json();
  for (const auto& [name, window] : {std::pair(kCpu, long_ago), {"kube_pod_owner", brief}}) {
    EXPECT_NEAR(time_at(entry(found, name), "oldest"), window.start, kMinute) << name;
    EXPECT_NEAR(time_at(entry(found, name), "newest"), window.end, kMinute) << name;
  }
  EXPECT_EQ(found.at_path("prometheus.labels").text(), "namespace,pod_name,container");
  EXPECT_THAT(result.errors, HasSubstr("has no sample after"));
  EXPECT_THAT(found.at_path("cluster.problem").text(), HasSubstr("no kubeconfig"));
}

TEST_F(DoctorTest, TellsForbiddenFromAbsentAndItsRolesMendWhatIsForbidden) {
  const Prometheus prometheus(usage());
  const std::string token =
      cluster->token_with_role(space, "[{apiGroups: [''], resources: [pods], verbs: [list]}]");
  const Arguments flags = login(token) + Arguments{"--prometheus", prometheus.url()};
  const SnugResult before = doctor(flags);
  EXPECT_EQ(before.status, 3) << before.errors;
  EXPECT_EQ(status(before.json(), "pods"), "ok");
  EXPECT_EQ(status(before.json(), "deployments.apps"), "forbidden");
  EXPECT_EQ(status(before.json(), "pods.metrics.k8s.io"), "absent");
  EXPECT_EQ(status(before.json(), kCpu), "ok");

  const TempFolder folder;
  cluster->kubectl({"apply", "-f", folder.write("roles.yaml", before.json()["roles"].text())});
  const std::string group = "--group=system:serviceaccounts:" + space;
  cluster->kubectl({"create", "rolebinding", space, "-n", space, "--role=snug", group});
  wait_until("the namespace's role to be enough", [&] { return doctor(flags).status == 0; });
  EXPECT_EQ(status(doctor(flags).json(), "nodes"), "forbidden");

  cluster->kubectl({"create", "rolebinding", space, "-n", "kube-system", "--role=snug", group});
  cluster->kubectl({"create", "clusterrolebinding", space, "--clusterrole=snug", group});
  wait_until("nothing to be forbidden", [&] { return doctor(flags).json()["roles"].is_null(); });
}

TEST_F(DoctorTest, TriesWatchesOnlyForTheService) {
  const std::string token =
      cluster->token_with_role(space,
                               "[{apiGroups: ['*'], resources: ['*'], verbs: [list]},"
                               " {apiGroups: [apps], resources: [deployments], verbs: [watch]}]");
  EXPECT_THAT(doctor(login(token)).output, Not(HasSubstr("watch")));
  const Doc found = doctor(login(token) + Arguments{"--serve"}).json();
  EXPECT_EQ(status(found, "deployments.apps", "watch"), "ok");
  EXPECT_EQ(status(found, "pods", "watch"), "forbidden");
  EXPECT_THAT(entry(found, "pods", "watch")["without_it"].text(), HasSubstr("OOM kills"));
  EXPECT_THAT(found["roles"].text(), HasSubstr("verbs: [watch]"));
  EXPECT_THROW(entry(found, "configmaps", "watch"), std::runtime_error);
}

TEST_F(DoctorTest, OnePartsFailureHidesNoOther) {
  const Prometheus prometheus(usage());
  const StandIn broken(
      [&](const SeenRequest& request) {
        return contains(request.path, "/autoscaling/v2/") ? StandInReply{501} : to_cluster(request);
      },
      StandInTls{cluster->certificate()});
  const SnugResult no_prometheus = doctor(login(Cluster::kAdminToken, broken.url()));
  EXPECT_EQ(no_prometheus.status, 3);
  EXPECT_EQ(status(no_prometheus.json(), "horizontalpodautoscalers.autoscaling"), "failed");
  EXPECT_EQ(status(no_prometheus.json(), "pods"), "ok");
  EXPECT_THAT(no_prometheus.errors, HasSubstr("snug record"));
  for (const SeenRequest& request : broken.requests()) EXPECT_EQ(request.method, "GET");

  const SnugResult no_login =
      doctor(login("expired-secret") + Arguments{"--prometheus", prometheus.url()});
  EXPECT_EQ(no_login.status, 3);
  EXPECT_EQ(status(no_login.json(), kMemory), "ok");
  EXPECT_THAT(no_login.output + no_login.errors, Not(HasSubstr("expired-secret")));

  expect_refusal(doctor(login("expired-secret")), {"refused the login"});
  expect_refusal(run_snug({"demo", "doctor"}), {"live servers"});
}

TEST_F(DoctorTest, AServerWithNoUsageStillHasItsMetricsListed) {
  const Prometheus prometheus(
      owner_series(space, {{"Pod", "api-0"}, {"StatefulSet", "api"}}, kLastDay));
  const SnugResult result = doctor({"--prometheus", prometheus.url()});
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(status(result.json(), kCpu), "absent");
  EXPECT_EQ(status(result.json(), "kube_pod_owner"), "ok");
  EXPECT_THAT(result.errors, HasSubstr("/metrics/cadvisor"));
}

// The real API server refuses what RBAC forbids, and a stand-in plays the rest of its proxy.
TEST_F(DoctorTest, AProxyThatTakesNoPostLeavesTheQueryApi) {
  const Prometheus prometheus(usage());
  create("v1", "Service", "prometheus-operated", "ports: [{name: web, port: 9090}]");
  const StandIn front(
      [&](SeenRequest request) {
        const auto proxy = request.target.find("/proxy/");
        if (proxy == std::string::npos || request.method != "GET") return to_cluster(request);
        request.target.erase(0, proxy + std::string("/proxy").size());
        return forward(request, prometheus.url());
      },
      StandInTls{cluster->certificate()});
  const std::string token =
      cluster->token_with_role(space, "[{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}]");
  const SnugResult result = doctor(login(token, front.url()));
  cluster->kubectl({"delete", "service", "prometheus-operated", "-n", space});
  EXPECT_EQ(result.status, 0) << result.errors;
  EXPECT_EQ(status(result.json(), "services/proxy", "get"), "ok");
  const Doc post = entry(result.json(), "services/proxy", "create");
  EXPECT_EQ(post["status"].text(), "forbidden");
  EXPECT_EQ(post["namespace"].text(), space);
  EXPECT_EQ(result.json().at_path("prometheus.read_path").text(), "the query API");
}

TEST_F(DoctorTest, ListsEveryMetricThatRecommendAsksFor) {
  const std::string pod = start_api();
  const Prometheus prometheus(
      steady_usage(pod, 200, 300) + steady_usage("api-7d9f8b6c5d-x2k4p", 200, 300) +
      History{gauge_series({{"__name__", "kube_pod_container_status_last_terminated_reason"},
                            {"namespace", space},
                            {"pod", pod},
                            {"container", "app"},
                            {"reason", "OOMKilled"}},
                           kLastDay, 1)});
  const StandIn front([&](const SeenRequest& one) { return forward(one, prometheus.url()); });
  ASSERT_EQ(recommend({"--prometheus", front.url(), "--read-path", "query"}).status, 0);

  std::set<std::string> asked;
  for (const SeenRequest& request : front.requests()) {
    const std::string text = request.target + request.body;
    for (const char* prefix : {"kube_", "=container_"}) {
      for (auto at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at + 1)) {
        const auto start = text.find_first_not_of('=', at);
        const auto end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", start);
        asked.insert(text.substr(start, end - start));
      }
    }
  }
  EXPECT_THAT(asked, testing::Contains("kube_pod_container_resource_limits"));
  std::set<std::string> listed;
  const Doc found = doctor({"--prometheus", prometheus.url()}).json();
  for (const Doc& metric : found["metrics"]) listed.insert(metric["name"].text());
  EXPECT_THAT(asked, testing::IsSubsetOf(listed));
}

}  // namespace snug::testbed::doctor_test
