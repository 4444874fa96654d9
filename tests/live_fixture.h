#pragma once

#include <gtest/gtest.h>

#include "result_fixture.h"
#include "support/cluster.h"
#include "support/prometheus.h"

namespace snug::testbed {

constexpr Timestamp kEnd = 20'000 * kDay;
constexpr Window kLastDay = {kEnd - kDay, kEnd};
constexpr Window kDayBefore = {kEnd - 2 * kDay, kEnd - kDay};

// Far from any usage in these tests, so that no advice is to leave it alone.
constexpr const char* kOneContainer =
    "containers: [{name: app, image: app, resources: {requests: {cpu: 2, memory: 4Gi}}}]";

// "template: ..." and "selector: ..." for the spec of a workload whose pods have the label `app`.
std::string pod_template(const std::string& app, const std::string& pod_spec = kOneContainer);
std::string pod_selector(const std::string& app);

// A test of the real binary, with a namespace of its own on a real cluster. That has one node in
// the pool "system" and two in the pool "user".
class LiveTest : public testing::Test {
 protected:
  void SetUp() override;

  // `spec` and `metadata` are entries of a flow-style YAML map.
  void create(const std::string& api_version, const std::string& kind, const std::string& name,
              const std::string& spec, const std::string& metadata = "");
  void create_deployment(const std::string& name, int replicas = 1,
                         const std::string& pod_spec = kOneContainer);
  // The one running pod of a new Deployment, "api".
  std::string start_api();

  // The container "app", steady throughout.
  ContainerRun steady_run(const std::string& pod, double millicores, double mebibytes,
                          Window window = kLastDay) const;
  History steady_usage(const std::string& pod, double millicores, double mebibytes,
                       Window window = kLastDay) const;

  // `snug recommend -o json` up to kEnd. As the administrator and in the test's namespace, unless
  // `flags` has --kubeconfig.
  SnugResult recommend(const Arguments& flags) const;
  // The result from that server, after checking that each read path succeeds with the same advice.
  Doc advice_from(const std::string& url, const Arguments& flags = {}) const;
  Doc advice_for(const History& history, const Arguments& flags = {}) const;

  Cluster* cluster = nullptr;
  std::string space;
};

}  // namespace snug::testbed
