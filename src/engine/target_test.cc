#include "engine/target.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "support/error_of.h"
#include "unit/scenario.h"

namespace snug::cli_target_test {

using ::testing::HasSubstr;

std::string found(const std::string& name) {
  std::string yaml;
  for (const auto& [kind, ns, workload] : {std::array{"Deployment", "shop", "checkout"},
                                           {"Deployment", "shop", "db"},
                                           {"StatefulSet", "shop", "db"},
                                           {"Deployment", "jobs", "worker"}}) {
    yaml +=
        fmt::format("---\nkind: {}\nmetadata: {{namespace: {}, name: {}}}\n", kind, ns, workload) +
        "spec: {template: {spec: {containers: [{name: main}, {name: proxy}]}}}\n";
  }
  const ClusterState state = state_of(yaml);
  std::string text;
  const std::string error = error_of([&] {
    const Target target = find_target(state, name);
    text = target.workload->key.kind + " " + target.workload->key.text() + ":" + target.container;
  });
  return text.empty() ? error : text;
}

TEST(Target, TakesEverySpelling) {
  for (const char* name :
       {"checkout", "shop/checkout", "deploy/checkout", "deployment.apps/checkout",
        "shop/Deployment/checkout", "deployments/shop/checkout"}) {
    EXPECT_EQ(found(name), "Deployment shop/checkout:") << name;
    EXPECT_EQ(found(name + std::string("/proxy")), "Deployment shop/checkout:proxy") << name;
  }
  EXPECT_EQ(found("shop/sts/db"), "StatefulSet shop/db:");
  EXPECT_EQ(found("jobs/worker"), "Deployment jobs/worker:");
  EXPECT_EQ(namespace_in("shop/checkout"), "shop");
  EXPECT_EQ(namespace_in("deploy/checkout"), "");
}

TEST(Target, AWrongNameGetsTheNearest) {
  for (const char* name : {"shop/chekout", "shpo/checkout", "checkout-5d9c7-x2x9z"}) {
    EXPECT_THAT(found(name), HasSubstr("The nearest names are shop/checkout.")) << name;
  }
  EXPECT_THAT(found("shop/checkout/prxy"), HasSubstr("Did you mean 'proxy'?"));
  EXPECT_EQ(found("shop/db"),
            "'shop/db' fits 2 workloads. Name one, such as shop/deployment/db or "
            "shop/statefulset/db.");
}

}  // namespace snug::cli_target_test
