// Resizes on a real kubelet. The command's week of history is generated.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>
#include <future>

#include "base/json.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "result_fixture.h"
#include "service_fixture.h"
#include "support/prometheus.h"
#include "support/real_node.h"

namespace snug::testbed::resize_test {

using testing::HasSubstr;

constexpr const char* kOn = "snug/resize: 'on'";
constexpr const char* kAsWritten = R"({"cpu":"100m","memory":"128Mi"})";

class ResizeTest : public testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_REAL_NODE();
    SKIP_WITHOUT("helm");
    node.emplace();
    prometheus.emplace();
  }

  std::string kubectl(const Arguments& arguments) { return node->cluster().kubectl(arguments); }

  void deploy(const std::string& space, const std::string& name, int replicas,
              const char* annotations, const char* load, const std::string& resources) {
    node->cluster().apply(
        space, fmt::format(R"(
apiVersion: apps/v1
kind: Deployment
metadata: {{name: {0}, annotations: {{{1}}}}}
spec:
  replicas: {2}
  selector: {{matchLabels: {{app: {0}}}}}
  template:
    metadata: {{labels: {{app: {0}}}}}
    spec:
      hostNetwork: true
      automountServiceAccountToken: false
      containers:
      - {{name: app, image: "{3}", args: [{4}], resources: {{{5}}}}}
)",
                           name, annotations, replicas, RealNode::kImage, load, resources));
  }

  // Gives its pods, which have used 20m and 40Mi all week.
  std::vector<std::string> start(const std::string& name, int replicas, const char* annotations) {
    deploy("default", name, replicas, annotations, "steady, '20'",
           fmt::format("requests: {}, limits: {{memory: 256Mi}}", kAsWritten));
    kubectl({"rollout", "status", "deployment/" + name, "--timeout=300s"});
    std::vector<std::string> pods;
    const Doc listed = node->cluster().get({"pods", "-l", "app=" + name});
    for (const Doc& one : listed["items"]) {
      pods.push_back(one.at_path("metadata.name").text());
      prometheus->load(cadvisor_series({"default",
                                        pods.back(),
                                        "app",
                                        {now() - 8 * kDay, now()},
                                        steady(0.02),
                                        steady(40 * kMi),
                                        5 * kMinute}));
    }
    return pods;
  }

  Arguments resize(const std::string& workload) {
    Arguments words{"resize",       "-ojson",         "--kubeconfig", node->cluster().kubeconfig(),
                    "--prometheus", prometheus->url()};
    return workload.empty() ? words : words + Arguments{"--workload", workload};
  }

  Doc pod(const std::string& name) { return node->cluster().get({"pod", name}); }
  Doc status_of(const std::string& name) {
    return pod(name).at_path("status.containerStatuses").children().at(0);
  }
  std::string in_force(const std::string& name) {
    return compact(status_of(name).at_path("resources.requests"));
  }
  bool is_untouched(const std::string& name) {
    const Doc metadata = pod(name)["metadata"];
    return metadata["generation"].integer() == 1 && metadata["annotations"].is_null();
  }

  void wait_for_soak(const std::string& name) {
    wait_until("the canary", [&] { return contains(compact(pod(name)["metadata"]), "soaking"); });
  }

  // The kubelet stops a container whose image has changed.
  void restart_container(const std::string& name) {
    kubectl({"set", "image", "pod/" + name, std::string("app=") + RealNode::kImage + "-absent"});
  }

  // It reads the kubelet's own metrics, with no more permissions than the chart's.
  Service serve_growth() {
    for (const char* space : {"growth", "snug"}) node->add_namespace(space);
    const TempFolder folder;
    kubectl({"apply", "-f",
             folder.write("rbac.yaml",
                          output_of({"helm", "template", "snug", source_path("deploy/chart"), "-n",
                                     "snug", "--set", "resize.enabled=true,namespaces={growth}",
                                     "--show-only", "templates/rbac.yaml"}))});
    const std::string token(trim(kubectl({"create", "token", "snug", "-n", "snug"})));
    return Service({"serve", "--resize", "--refresh", "2s", "-n", "growth", "--prometheus",
                    node->prometheus_url(), "--kubeconfig",
                    node->cluster().kubeconfig_for(token, "snug")});
  }

  void expect_only_the_opted_in_to_outgrow_its_limit(const Service& service) {
    const auto status = [&](const std::string& name) {
      const Doc pods = node->cluster().get({"pods", "-n", "growth", "-l", "app=" + name});
      return pods["items"].children().at(0).at_path("status.containerStatuses").children().at(0);
    };
    // The followed one began first, and so is past its first limit by then.
    wait_until(
        "the other's kill", [&] { return contains(compact(status("unfollowed")), "OOMKilled"); },
        300);
    const Doc followed = status("followed");
    EXPECT_EQ(followed["restartCount"].integer(), 0) << service.log();
    EXPECT_TRUE(followed.at_path("state.running").is_map());
    EXPECT_NE(followed.at_path("resources.limits.memory").text(), "100Mi");
    EXPECT_NE(followed.at_path("resources.requests.memory").text(), "16Mi");
    EXPECT_THAT(kubectl({"get", "events", "-n", "growth"}), HasSubstr("Resized"));
  }

  std::optional<RealNode> node;
  std::optional<Prometheus> prometheus;
};

// One test, because a node takes longer to start than the steps to run.
TEST_F(ResizeTest, PlansAppliesPutsBackUndoesAndFollows) {
  const Service service = serve_growth();
  service.wait_until_ready();
  for (const auto& [name, annotations] :
       {std::pair("followed", kOn), std::pair("unfollowed", "")}) {
    deploy("growth", name, 1, annotations, "grow, '120'",
           "requests: {cpu: 10m, memory: 16Mi}, limits: {memory: 100Mi}");
    kubectl(
        {"rollout", "status", "-n", "growth", std::string("deployment/") + name, "--timeout=300s"});
  }

  const auto api = start("api", 2, kOn);
  const auto neighbour = start("neighbour", 1, "");
  const auto failing = start("failing", 2, kOn);

  const SnugResult plan = run_snug(resize(""));
  ASSERT_EQ(plan.status, 0) << plan.errors;
  EXPECT_EQ(plan.json().at_path("resize.changes").children().size(), 4);
  for (const std::string& name : api + neighbour + failing) EXPECT_TRUE(is_untouched(name)) << name;

  // snug is killed while its canary soaks.
  {
    ServerProcess killed(Arguments{built_path("snug")} + resize("api") + Arguments{"--apply"});
    wait_for_soak(api[0]);
    killed.stop(SIGKILL);
  }
  EXPECT_NE(in_force(api[0]), kAsWritten);
  EXPECT_EQ(run_snug(resize("") + Arguments{"--undo"}).status, 0);
  EXPECT_NE(in_force(api[0]), kAsWritten);
  const SnugResult undone = run_snug(resize("") + Arguments{"--undo", "--apply"});
  EXPECT_EQ(undone.status, 0) << undone.errors;
  EXPECT_EQ(in_force(api[0]), kAsWritten);
  EXPECT_TRUE(is_untouched(api[1]));

  auto trial = std::async([&] {
    return run_snug(resize("failing") + Arguments{"--apply", "--soak", "40s"});
  });
  wait_for_soak(failing[0]);
  restart_container(failing[0]);
  const SnugResult failed = trial.get();
  EXPECT_EQ(failed.status, 1) << failed.errors;
  EXPECT_EQ(
      compact(
          pod(failing[0]).at_path("spec.containers").children()[0].at_path("resources.requests")),
      kAsWritten);

  const std::string container = status_of(api[0])["containerID"].text();
  const SnugResult applied = run_snug(resize("") + Arguments{"--apply", "--soak", "2s"});
  EXPECT_EQ(applied.status, 0) << applied.errors;
  for (const std::string& name : api) {
    EXPECT_EQ(in_force(name), R"({"cpu":"25m","memory":"48Mi"})");
    EXPECT_EQ(status_of(name).at_path("resources.limits.memory").text(), "256Mi");
    EXPECT_EQ(status_of(name)["restartCount"].integer(), 0);
  }
  EXPECT_EQ(status_of(api[0])["containerID"].text(), container);
  EXPECT_THAT(to_json(applied.json().at_path("resize.left_alone")), HasSubstr("failed its trial"));
  EXPECT_TRUE(is_untouched(neighbour[0]));
  EXPECT_TRUE(is_untouched(failing[1]));
  const std::string events = kubectl({"get", "events", "-o", "jsonpath={.items[*].reason}"});
  for (const char* reason : {"ResizedFirst", "ResizeSoaked", "ResizePutBack", "ResizeUndone"}) {
    EXPECT_THAT(events, HasSubstr(reason));
  }

  expect_only_the_opted_in_to_outgrow_its_limit(service);
}

}  // namespace snug::testbed::resize_test
