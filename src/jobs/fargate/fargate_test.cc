#include "kube/eks/fargate_sizes.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <random>

#include "base/text.h"
#include "base/yaml.h"
#include "config/rates.h"
#include "kube/eks/fargate_fill.h"
#include "kube/pod_math.h"

namespace snug::fargate_test {

bool holds(Total size, Total request) {
  return request.cpu <= size.cpu && request.memory + 256 * kMi <= size.memory;
}

double cost_of(Total size, const Rates& rates) {
  return hourly_cost({size.cpu, size.memory}, rates);
}

// Often at the very edge of a size.
Total any_request(std::mt19937& random) {
  const Total room = largest_request(fargate_sizes()[random() % fargate_sizes().size()]);
  const auto near = [&](std::int64_t edge) {
    return random() % 2 == 0 ? edge - 1 + static_cast<std::int64_t>(random() % 3)
                             : std::uniform_int_distribution<std::int64_t>(0, edge)(random);
  };
  return {near(room.cpu), near(room.memory)};
}

struct AnyPod {
  PodSpec spec;
  std::vector<std::string> injected;
};

AnyPod any_pod(std::mt19937& random) {
  const auto one_in = [&](unsigned count) { return random() % count == 0; };
  const Total scale = any_request(random);
  const auto any_resources = [&] {
    Resources made;
    for (const Resource which : kResources) {
      std::int64_t amount =
          std::uniform_int_distribution<std::int64_t>(0, scale[which] / 3)(random);
      if (which == Resource::kMemory && !one_in(3)) amount = round_up(amount, kMi);
      if (!one_in(4)) made.requests[which] = amount;
      if (one_in(2)) made.limits[which] = amount * (one_in(2) ? 1 : 2);
    }
    return made;
  };
  AnyPod pod;
  const auto add = [&](Role role, bool may_be_injected) {
    const std::string name = std::to_string(pod.spec.containers.size());
    pod.spec.containers.push_back({.name = name, .role = role, .resources = any_resources()});
    if (may_be_injected && one_in(4)) pod.injected.push_back(name);
  };
  for (auto left = random() % 4; left > 0; --left)
    add(one_in(2) ? Role::kInit : Role::kSidecar, true);
  add(Role::kApp, false);
  for (auto left = random() % 3; left > 0; --left) add(Role::kApp, true);
  if (one_in(5)) pod.spec.overhead = {25, 40'000'000};
  if (one_in(5)) pod.spec.pod_level.limits = {scale.cpu * 2, scale.memory * 2};
  pod.spec = admitted(pod.spec, {});
  return pod;
}

TEST(Fargate, ASizeHoldsItsLargestRequestAndNoMore) {
  EXPECT_EQ(fargate_sizes().size(), 74);
  for (const Total& size : fargate_sizes()) {
    const Total full = largest_request(size);
    EXPECT_EQ(billed_size(full), size);
    EXPECT_NE(billed_size({full.cpu + 1, full.memory}), size);
    EXPECT_NE(billed_size({full.cpu, full.memory + 1}), size);
  }
  EXPECT_EQ(billed_size({16'000, 120 * kGi}), std::nullopt);
}

// AWS promises the smallest size. That would not be the cheapest if more CPU ever came with a finer
// step of memory, or a lower least; so this tries rates from nearly free CPU to nearly free memory.
RC_GTEST_PROP(Fargate, TheBilledSizeIsTheCheapestThatHoldsThePod, (std::uint32_t seed)) {
  std::mt19937 random(seed);
  for (int round = 0; round < 20; ++round) {
    const Total request = any_request(random);
    const Rates rates{std::pow(10.0, static_cast<int>(random() % 9) - 4), 1};
    const auto billed = billed_size(request);
    RC_ASSERT((!billed || holds(*billed, request)));
    for (const Total& size : fargate_sizes()) {
      if (!holds(size, request)) continue;
      RC_ASSERT((billed && cost_of(*billed, rates) <= cost_of(size, rates)));
    }
  }
}

RC_GTEST_PROP(Fargate, FillingKeepsTheSizeAndLeavesNothingSpare, (std::uint32_t seed)) {
  std::mt19937 random(seed);
  for (int round = 0; round < 20; ++round) {
    const AnyPod pod = any_pod(random);
    const auto size = billed_size(effective_request(pod.spec));
    if (!size) continue;
    const auto filled = fill(pod.spec, *size, pod.injected);
    RC_ASSERT(filled.has_value());
    const Total request = effective_request(admitted(*filled, {}));
    RC_ASSERT((billed_size(request) == size));
    RC_ASSERT((request.cpu == size->cpu));
    RC_ASSERT((largest_request(*size).memory - request.memory < kMi));
    RC_ASSERT((fill(*filled, *size, pod.injected) == filled));

    for (const Container& container : filled->containers) {
      const Resources& before = pod.spec.find(container.name)->resources;
      const Resources& after = container.resources;
      RC_ASSERT((!has(pod.injected, container.name) || after == before));
      RC_ASSERT((after.requests.cpu >= before.requests.cpu));
      RC_ASSERT((after.requests.memory.value_or(0) > before.requests.memory.value_or(0) - 2 * kMi));
      for (const Resource which : kResources) {
        RC_ASSERT((!after.limits[which] || after.requests[which] <= after.limits[which]));
        RC_ASSERT((after.requests[which] == before.requests[which] ||
                   after.requests[which] == after.limits[which]));
      }
      RC_ASSERT(
          (after.requests.memory == before.requests.memory || *after.requests.memory % kMi == 0));
    }
  }
}

RC_GTEST_PROP(Fargate, ATrimReachesACheaperSizeAndNoSmallerOneDoes, (std::uint32_t seed)) {
  std::mt19937 random(seed);
  constexpr Rates kRates{0.04, 0.004};
  for (int round = 0; round < 20; ++round) {
    const AnyPod pod = any_pod(random);
    const Total request = effective_request(pod.spec);
    const auto billed = billed_size(request);
    const auto trim = smallest_trim(request);
    RC_ASSERT((trim.has_value() == (billed != fargate_sizes().front())));
    if (!trim) continue;
    const auto is_cheaper = [&](Total kept) {
      const auto size = billed_size(kept);
      return size && (!billed || cost_of(*size, kRates) < cost_of(*billed, kRates));
    };
    const auto share_cut = [&](Total kept) {
      return static_cast<double>(request.cpu - kept.cpu) / std::max<double>(request.cpu, 1) +
             static_cast<double>(request.memory - kept.memory) /
                 std::max<double>(request.memory, 1);
    };
    RC_ASSERT((is_cheaper(trim->request) && billed_size(trim->request) == trim->size));
    for (const Total& size : fargate_sizes()) {
      const Total room = largest_request(size);
      const Total kept{std::min(request.cpu, room.cpu), std::min(request.memory, room.memory)};
      RC_ASSERT((!is_cheaper(kept) || share_cut(kept) > share_cut(trim->request) - 1e-12));
    }
    const auto dropped = fill(pod.spec, trim->size, pod.injected);
    RC_ASSERT((dropped || !pod.injected.empty()));
    RC_ASSERT((!dropped || billed_size(effective_request(admitted(*dropped, {}))) == trim->size));
  }
}

// "NAME CPU MEMORY" for each container of a pod that fills 1 vCPU and 2 GB.
std::string filled(const std::string& yaml, const std::vector<std::string>& injected = {}) {
  const PodSpec spec = admitted(read_pod_spec(parse_yaml(yaml, "the test")), {});
  std::vector<std::string> parts;
  for (const PodSpec full = fill(spec, {1000, 2 * kGi}, injected).value();
       const Container& container : full.containers) {
    parts.push_back(container.name);
    for (const Resource which : kResources) {
      const Amount request = container.resources.requests[which];
      parts.push_back(request ? quantity_of(which, *request) : "none");
    }
  }
  return join(parts, " ");
}

TEST(Fargate, FillSharesInProportionAndLeavesInjectedContainers) {
  const std::string pod = R"(
initContainers:
- {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 128Mi}}}
- {name: setup}
containers: [{name: app, resources: {limits: {cpu: 400m, memory: 768Mi}}}])";
  EXPECT_EQ(filled(pod), "proxy 200m 256Mi setup 800m 1536Mi app 800m 1536Mi");
  EXPECT_EQ(filled(pod, {"proxy"}), "proxy 100m 128Mi setup 900m 1664Mi app 900m 1664Mi");
}

TEST(Fargate, FillKeepsASidecarFromSqueezingAnInitContainer) {
  EXPECT_EQ(filled(R"(
initContainers:
- {name: proxy, restartPolicy: Always, resources: {requests: {cpu: 100m, memory: 128Mi}}}
- {name: setup, resources: {requests: {cpu: 900m, memory: 1600Mi}}}
containers: [{name: app, resources: {requests: {cpu: 100m, memory: 128Mi}}}])"),
            "proxy 100m 128Mi setup 900m 1664Mi app 900m 1664Mi");
}

TEST(Fargate, FillGivesNoTinyLimitToAContainerWithNoRequest) {
  EXPECT_EQ(filled("containers: [{name: app, resources: {requests: {cpu: 600m, memory: 1780Mi}}}, "
                   "{name: log}]"),
            "app 800m 1792Mi log 200m none");
}

}  // namespace snug::fargate_test
