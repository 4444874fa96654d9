#include "live_fixture.h"

#include <fmt/format.h>

#include "base/text.h"

namespace snug::testbed {

std::string pod_template(const std::string& app, const std::string& pod_spec) {
  return fmt::format("template: {{metadata: {{labels: {{app: {}}}}}, spec: {{{}}}}}", app,
                     pod_spec);
}

std::string pod_selector(const std::string& app) {
  return fmt::format("selector: {{matchLabels: {{app: {}}}}}", app);
}

void LiveTest::SetUp() {
  SKIP_WITHOUT("prometheus");
  SKIP_WITHOUT_CLUSTER();
  cluster = &Cluster::shared();
  if (static bool has_nodes = false; !std::exchange(has_nodes, true)) {
    cluster->add_nodes({{"system-1", {{"agentpool", "system"}}, "1000", "2Ti"},
                        {"user-1", {{"agentpool", "user"}}, "1000", "2Ti"},
                        {"user-2", {{"agentpool", "user"}}, "1000", "2Ti"}});
  }
  space = cluster->new_namespace();
}

void LiveTest::create(const std::string& api_version, const std::string& kind,
                      const std::string& name, const std::string& spec,
                      const std::string& metadata) {
  cluster->apply(space, fmt::format("apiVersion: {}\nkind: {}\nmetadata: {{name: {}, {}}}\n"
                                    "spec: {{{}}}\n",
                                    api_version, kind, name, metadata, spec));
}

void LiveTest::create_deployment(const std::string& name, int replicas,
                                 const std::string& pod_spec) {
  create("apps/v1", "Deployment", name,
         fmt::format("replicas: {}, {}, {}", replicas, pod_selector(name),
                     pod_template(name, pod_spec)));
}

std::string LiveTest::start_api() {
  create_deployment("api");
  return cluster->run_pods(space, 1).at(0);
}

ContainerRun LiveTest::steady_run(const std::string& pod, double millicores, double mebibytes,
                                  Window window) const {
  return {space, pod, "app", window, steady(millicores / 1000), steady(mebibytes * kMi)};
}

History LiveTest::steady_usage(const std::string& pod, double millicores, double mebibytes,
                               Window window) const {
  return cadvisor_series(steady_run(pod, millicores, mebibytes, window));
}

SnugResult LiveTest::recommend(const Arguments& flags) const {
  const Arguments login = {"--kubeconfig", cluster->kubeconfig(), "-n", space};
  return run_snug(Arguments{"recommend", "-o", "json", "--end", std::to_string(kEnd)} +
                  (has(flags, "--kubeconfig") ? Arguments{} : login) + flags);
}

Doc LiveTest::advice_from(const std::string& url, const Arguments& flags) const {
  const auto by_path = [&](const char* path) {
    const SnugResult result =
        recommend(Arguments{"--prometheus", url, "--read-path", path} + flags);
    EXPECT_EQ(result.status, 0) << path << ": " << result.errors;
    return result.json();
  };
  Doc streamed = by_path("stream");
  expect_same_advice(streamed, by_path("query"));
  return streamed;
}

Doc LiveTest::advice_for(const History& history, const Arguments& flags) const {
  return advice_from(Prometheus(history).url(), flags);
}

}  // namespace snug::testbed
