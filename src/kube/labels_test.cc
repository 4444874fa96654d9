#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kube/labels.h"
#include "support/error_of.h"
#include "support/objects.h"

namespace snug::kube_labels_test {

Labels web_labels() { return read_labels(yaml("{app: web, a.io/tier: front, size: '5', e: ''}")); }

TEST(Selector, FollowsKubectl) {
  for (const char* text : {"", "app", "app=web", " app == web ", "app!=db", "none!=x", "!none",
                           "e=", "app in (db, web),a.io/tier notin (back)", "size>4,size<6"}) {
    EXPECT_TRUE(parse_selector(text).matches(web_labels())) << text;
  }
  for (const char* text : {"none", "!app", "app=we", "app=", "none=", "app=web,size=4",
                           "app notin (web)", "none in (x)", "size>5", "app>1"}) {
    EXPECT_FALSE(parse_selector(text).matches(web_labels())) << text;
  }
}

TEST(Selector, RefusesWhatKubectlRefuses) {
  for (const char* text : {"=web", "app=web,", "app=a b", "app in web", "app in (a", "!app=web",
                           "app=we*", "app=a=b", "size>big", "size<"}) {
    EXPECT_THAT(error_of([&] { parse_selector(text); }), testing::HasSubstr("-l: cannot read"))
        << text;
  }
}

TEST(Selector, JoinsLabelsAndExpressions) {
  const auto matches = [](const std::string& op) {
    return read_selector(
               yaml("{matchLabels: {app: web}, matchExpressions: [{key: size, operator: " + op +
                    "}]}"))
        .matches(web_labels());
  };
  EXPECT_TRUE(matches("Exists"));
  EXPECT_FALSE(matches("DoesNotExist"));
}

TEST(Placement, NeedsOneTermAndEveryHardTaintTolerated) {
  const Node node = inventory_of(R"(
kind: Node
metadata: {name: n1, labels: {agentpool: system}}
spec: {taints: [{key: CriticalAddonsOnly, value: "true", effect: NoSchedule},
                {key: soft, effect: PreferNoSchedule}]})")
                        .nodes.at(0);
  EXPECT_EQ(node.pool(), "system");
  EXPECT_FALSE(read_placement({}).tolerates(node));
  EXPECT_TRUE(read_placement(yaml("tolerations: [{operator: Exists}]")).allows(node));
  EXPECT_FALSE(
      read_placement(yaml("tolerations: [{key: CriticalAddonsOnly, value: 'no'}]")).allows(node));
  EXPECT_FALSE(read_placement(yaml("nodeSelector: {agentpool: user}")).selects(node));
  const auto selects = [&](const std::string& terms) {
    return read_placement(yaml("affinity: {nodeAffinity: "
                               "{requiredDuringSchedulingIgnoredDuringExecution: "
                               "{nodeSelectorTerms: " +
                               terms + "}}}"))
        .selects(node);
  };
  EXPECT_FALSE(selects("[{}]"));
  EXPECT_TRUE(selects("[{}, {matchFields: [{key: metadata.name, operator: In, values: [n1]}]}]"));
}

}  // namespace snug::kube_labels_test
