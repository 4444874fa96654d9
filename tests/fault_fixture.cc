#include "fault_fixture.h"

#include <gmock/gmock.h>

#include <mutex>
#include <semaphore>

#include "base/json.h"
#include "base/parallel.h"
#include "base/text.h"

namespace snug::testbed {
namespace {

constexpr std::size_t kCasesAtOnce = 64;

void expect_no_other_number(const Doc& result, const Doc& clean) {
  ASSERT_EQ(row_names(result), row_names(clean));
  for (const std::string& name : row_names(result)) {
    if (to_json(row(result, name)) != to_json(row(clean, name)))
      expect_no_number(row(result, name));
  }
}

void judge(const FaultCase& one, const std::string& url, const SnugResult& result) {
  if (result.status == 0 || !one.plan.lasting) {
    ASSERT_EQ(result.status, 0) << result.errors;
    EXPECT_EQ(to_json(result.json()["containers"]), to_json((*one.clean)["containers"]));
  } else if (result.status == 3) {
    EXPECT_THAT(to_json(result.json()["warnings"]),
                testing::AllOf(testing::HasSubstr(one.missing), testing::HasSubstr(url)));
    if (!one.keeps_numbers) expect_no_other_number(result.json(), *one.clean);
  } else {
    expect_refusal(result, {url});
  }
}

}  // namespace

std::vector<FaultCase> with_faults(const FaultCase& base, const std::vector<Fault>& faults) {
  std::vector<FaultCase> cases;
  for (const bool lasting : {true, false}) {
    for (const Fault& fault : faults) {
      FaultCase& one = cases.emplace_back(base);
      one.plan.fault = fault;
      one.plan.lasting = lasting;
    }
  }
  return cases;
}

void expect_right_or_loud(const std::vector<FaultCase>& cases) {
  // Few are busy at once, or they would starve each other into stalls that nobody planned.
  std::counting_semaphore<> busy(2);
  parallel_for(cases.size(), kCasesAtOnce, [&](std::size_t index) {
    const FaultCase& one = cases[index];
    SCOPED_TRACE(one.where + (one.plan.lasting ? ", lasting " : ", passing ") +
                 one.plan.fault.name);
    busy.acquire();
    std::once_flag waiting;
    FaultyProxy::Plan plan = one.plan;
    plan.on_strike = [&] { std::call_once(waiting, [&] { busy.release(); }); };
    const FaultyProxy proxy(plan);
    StandInReply sample{.body = "{}"};
    plan.fault.spoil(sample);
    const bool waits =
        has(std::array{Delivery::kSilence, Delivery::kStall, Delivery::kTrickle}, sample.delivery);
    const Arguments hurry{"--request-timeout", waits || plan.lasting ? "2s" : "0"};
    const SnugResult result{run_program({Arguments{"timeout", "90", built_path("snug")} +
                                         one.arguments(proxy.url()) + hurry})
                                .value()};
    plan.on_strike();
    EXPECT_GT(proxy.strikes(), 0) << result.errors;
    judge(one, proxy.url(), result);
  });
}

}  // namespace snug::testbed
