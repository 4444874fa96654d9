#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kube/pod.h"
#include "unit/scenario.h"

namespace snug::kube_eviction_test {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;

constexpr Timestamp kNewYear = 1'767'225'600;

std::vector<Eviction> evictions_in(const std::string& status, const std::string& event = "") {
  const ClusterState state = state_of(
      deployment_yaml("{}") +
      "---\n{kind: Pod, metadata: {name: app-a, ownerReferences: [{kind: Deployment, name: app}]}, "
      "spec: {containers: [{name: main}]}, status: {" +
      status + "}}\n---\n{kind: Event, metadata: {name: e}, " + event + "}\n");
  return evictions_of(*state.workloads().at(0), state.inventory());
}

TEST(Eviction, StatusAndEventTellOfOne) {
  const std::string status =
      "phase: Failed, conditions: [{type: DisruptionTarget, reason: TerminationByKubelet, message: "
      "'The node was low on resource: memory.', lastTransitionTime: '2026-01-01T00:00:00Z'}]";
  const auto one = ElementsAre(FieldsAre("default", "app-a", kNewYear, "memory"));
  EXPECT_THAT(evictions_in(status), one);
  EXPECT_THAT(
      evictions_in(status,
                   "reason: Evicted, regarding: {kind: Pod, name: app-a}, note: 'The node "
                   "was low on resource: memory.', eventTime: '2026-01-01T00:00:00.250000Z'"),
      one);
}

TEST(Eviction, OnlyTheEventTellsOfAPodThatEndedWell) {
  EXPECT_THAT(evictions_in("phase: Succeeded",
                           "reason: Evicted, involvedObject: {kind: Pod, name: app-a}, message: "
                           "'Pod ephemeral local storage usage exceeds the total limit'"),
              ElementsAre(FieldsAre("default", "app-a", 0, "disk")));
}

TEST(Eviction, AShutdownOrADrainIsNone) {
  EXPECT_THAT(
      evictions_in(
          "conditions: [{type: DisruptionTarget, reason: TerminationByKubelet, message: "
          "'Pod was terminated in response to imminent node shutdown.'}]",
          "reason: Evicted, involvedObject: {kind: Pod, name: app-a}, message: Evicted pod"),
      IsEmpty());
}

}  // namespace snug::kube_eviction_test
