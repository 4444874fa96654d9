#include "cost/totals.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "cost/money.h"
#include "sizing/advise.h"
#include "unit/scenario.h"

namespace snug::cost_totals_test {

constexpr Rates kRates{0.1, 0.01};

// Two copies that each give up a core and a GiB.
Advice cut() {
  Advice advice{.reserving = 2,
                .current = {.requests = {2 * kCore, 2 * kGi}},
                .suggested = Resources{.requests = {kCore, kGi}}};
  advice.rates = kRates;
  return advice;
}

std::string pod(int number, const std::string& cpu) {
  return fmt::format(
      "---\n{{kind: Pod, metadata: {{name: app-{}, ownerReferences: [{{kind: Deployment, name: "
      "app, "
      "controller: true}}]}}, spec: {{containers: [{{name: main, resources: {{requests: {{cpu: "
      "{}}}}}}}]}}}}\n",
      number, cpu);
}

Total current_of(const std::string& objects) {
  return add_up(advise(state_of(objects), {})).current.value();
}

TEST(Reach, EachObstacleKeepsItsPartOfTheChange) {
  Advice advice = cut();
  advice.vpa_owned.cpu = true;
  EXPECT_EQ(add_up({&advice, 1}).within_reach, (Total{0, -2 * kGi}));
  EXPECT_EQ(add_up({&advice, 1}).out_of_reach, (Total{-2 * kCore, 0}));

  advice.owner.changeable = false;
  EXPECT_EQ(monthly_change(advice, Reach::kTeam), 0);
  EXPECT_NEAR(monthly_change(advice, Reach::kOwner).value(), -2 * 730 * kRates.memory, 1e-9);
  EXPECT_NEAR(monthly_change(advice).value(), -2 * 730 * (kRates.cpu + kRates.memory), 1e-9);
}

TEST(Reach, ACutUnderAPodLevelRequestFreesNothingForAnyone) {
  Advice advice = cut();
  advice.pod_level = {true, true};
  const Totals totals = add_up({&advice, 1});
  EXPECT_EQ(totals.suggested, totals.current);
  EXPECT_EQ(add_up_money({&advice, 1}).change, 0);
}

TEST(Reach, AFargateSizeNeedsAllOfItsRequests) {
  Advice advice = cut();
  advice.fargate = {
      .current = Total{2 * kCore, 4 * kGi}, .suggested = Total{kCore, 2 * kGi}, .share = 1};
  EXPECT_LT(monthly_change(advice, Reach::kTeam), 0);
  advice.vpa_owned.memory = true;
  EXPECT_EQ(monthly_change(advice, Reach::kTeam), 0);
}

TEST(Reach, ResizedPodsKeepTheirRequestsUnlessTheAdviceMovesThem) {
  Advice advice = cut();
  advice.reserved = {5 * kCore, 6 * kGi};
  advice.suggested->requests.memory = advice.current.requests.memory;
  EXPECT_EQ(reserved_after(advice, Reach::kTeam), (Total{2 * kCore, 6 * kGi}));
  EXPECT_NEAR(monthly_change(advice).value(), -3 * 730 * kRates.cpu, 1e-9);
}

TEST(Totals, CountResizedPodsOneByOne) {
  const std::string two = deployment_yaml("{requests: {cpu: 500m}}");
  EXPECT_EQ(current_of(two + pod(1, "4") + pod(2, "500m")).cpu, 4500);
  EXPECT_EQ(current_of(two + pod(1, "500m") + pod(2, "4")).cpu, 4500);
  EXPECT_EQ(current_of(two + pod(1, "500m") + pod(2, "500m") + pod(3, "4")).cpu, 1000);
}

TEST(Totals, OneResizedPodDoesNotSpeakForTheRest) {
  const std::string rest =
      deployment_yaml("{requests: {cpu: 500m}}") + pod(2, "500m") + pod(3, "500m");
  for (const int place : {1, 4}) {
    EXPECT_EQ(advise(state_of(rest + pod(place, "4")), {}).at(0).current.requests.cpu, 500);
  }
}

TEST(Totals, CountAPodLevelRequestOnceAPod) {
  const Total total = current_of(
      "{kind: Deployment, metadata: {name: app}, spec: {replicas: 3, template: {spec: {resources: "
      "{requests: {cpu: 2}}, containers: [{name: a}, {name: b, resources: {requests: {cpu: 300m, "
      "memory: 1Gi}}}]}}}}");
  EXPECT_EQ(total, (Total{6 * kCore, 3 * kGi}));
}

}  // namespace snug::cost_totals_test
