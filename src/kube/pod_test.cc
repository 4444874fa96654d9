#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kube/pod_math.h"
#include "support/objects.h"

namespace snug::kube_pod_test {

PodSpec spec_of(std::string_view text) { return admitted(read_pod_spec(yaml(text)), {}); }

TEST(PodMath, AnInitStepRunsBesideOnlyTheSidecarsBeforeIt) {
  EXPECT_EQ(effective_request(spec_of(R"(
overhead: {cpu: 10m}
initContainers:
- {name: early, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 10Mi}}}
- {name: migrate, resources: {limits: {cpu: 1, memory: 20Mi}}}
- {name: late, restartPolicy: Always, resources: {requests: {cpu: 200m, memory: 30Mi}}}
containers: [{name: app, resources: {requests: {cpu: 300m, memory: 100Mi}}}])")),
            (Total{1110, 140 * kMi}));
}

TEST(PodMath, APodLevelLimitDefaultsToTheContainersOrElseItself) {
  EXPECT_EQ(effective_request(spec_of(R"(
resources: {limits: {cpu: 2, memory: 1Gi}}
containers: [{name: app, resources: {requests: {cpu: 300m}}}])")),
            (Total{300, kGi}));
}

TEST(PodMath, ALimitBecomesTheRequestBeforeALimitRangeFillsIt) {
  const Inventory inventory = inventory_of(R"(
kind: LimitRange
spec: {limits: [{type: Container, max: {memory: 1Gi}, defaultRequest: {cpu: 50m}},
                {type: Pod, max: {cpu: 8}}]})");
  const std::array ranges{&inventory.limit_ranges.at(0)};
  EXPECT_EQ(admitted(Resources{}, ranges), (Resources{{50, kGi}, {std::nullopt, kGi}}));
  EXPECT_EQ(admitted(read_resources(yaml("{limits: {cpu: 2}, requests: {memory: 0}}")), ranges),
            (Resources{{2000, 0}, {2000, kGi}}));
}

TEST(PodMath, QosCountsInitContainersAndIgnoresZeros) {
  const std::string fixed = "containers: [{resources: {limits: {cpu: 1, memory: 1Gi}}}]";
  EXPECT_EQ(qos_of(spec_of(fixed)), Qos::kGuaranteed);
  EXPECT_EQ(qos_of(spec_of(fixed + "\ninitContainers: [{name: a}]")), Qos::kBurstable);
  EXPECT_EQ(qos_of(spec_of("containers: [{resources: {requests: {cpu: 0}}}]")), Qos::kBestEffort);
}

TEST(Pod, KeepsKillsAndWhatAResizeStillHolds) {
  const Pod pod = inventory_of(R"(
kind: Pod
spec: {containers: [{name: app, resources: {requests: {cpu: 100m}, limits: {memory: 2Gi}}},
                    {name: calm}]}
status:
  containerStatuses:
  - {name: calm, restartCount: 0}
  - name: app
    restartCount: 3
    resources: {requests: {cpu: 500m}, limits: {memory: 1Gi}}
    lastState: {terminated: {reason: OOMKilled, finishedAt: "2023-11-14T22:13:20Z"}})")
                      .pods.at(0);
  EXPECT_EQ(pod.spec->containers[0].resources.requests.cpu, 500);
  EXPECT_EQ(pod.spec->containers[0].resources.limits.memory, kGi);
  ASSERT_EQ(pod.troubles.size(), 1);
  EXPECT_EQ(pod.trouble_of("app").restarts, 3);
  EXPECT_EQ(pod.trouble_of("app").oom_killed_at, 1'700'000'000);
}

TEST(Pod, KnowsWhichVariablesReadALimit) {
  const PodSpec spec = spec_of(R"(
containers: [{name: app, env: [{name: GOMAXPROCS,
                                valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]}])");
  EXPECT_THAT(spec.containers[0].limit_readers.cpu, testing::ElementsAre("GOMAXPROCS"));
  EXPECT_THAT(spec.containers[0].limit_readers.memory, testing::IsEmpty());
}

TEST(Pod, KnowsWhatOtherContainersAndMountedFilesRead) {
  const PodSpec spec = spec_of(R"(
initContainers:
  - name: setup
    env: [{name: HEAP, valueFrom: {resourceFieldRef: {containerName: app, resource: requests.memory}}}]
containers:
  - name: app
    volumeMounts:
      - {name: plain, mountPath: /info}
      - {name: mixed, mountPath: /etc/most, subPath: most}
      - {name: istio-podinfo, mountPath: /etc/istio/pod}
volumes:
  - name: plain
    downwardAPI: {items: [{path: cpu, resourceFieldRef: &cpu {containerName: app, resource: requests.cpu}}]}
  - name: mixed
    projected:
      sources:
        - downwardAPI:
            items:
              - {path: most, resourceFieldRef: {containerName: app, resource: limits.memory}}
              - {path: other, resourceFieldRef: *cpu}
  - {name: istio-podinfo, downwardAPI: {items: [{path: cpu-request, resourceFieldRef: *cpu}]}}
  - {name: unmounted, downwardAPI: {items: [{path: cpu, resourceFieldRef: *cpu}]}})");
  const Container& app = spec.containers[1];
  EXPECT_THAT(app.request_readers.memory, testing::ElementsAre("HEAP in container setup"));
  EXPECT_THAT(app.request_readers.cpu, testing::ElementsAre("the file /info/cpu"));
  EXPECT_THAT(app.limit_readers.memory, testing::ElementsAre("the file /etc/most"));
  EXPECT_THAT(spec.containers[0].request_readers.memory, testing::IsEmpty());
}

TEST(PodTotals, LeaveOutOverheadAndWhatNoContainerSets) {
  const PodSpec spec{.containers = {{.resources = {.requests = {100, kMi}, .limits = {.cpu = 200}}},
                                    {.resources = {.requests = {.cpu = 50}}}},
                     .overhead = {250, kGi}};
  EXPECT_EQ(pod_totals(spec), (Resources{.requests = {150, kMi}, .limits = {.cpu = 200}}));
}

}  // namespace snug::kube_pod_test
