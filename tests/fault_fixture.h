#pragma once

#include <functional>
#include <string>
#include <vector>

#include "live_fixture.h"
#include "support/faulty_proxy.h"

namespace snug::testbed {

// One run of the real binary through a faulty proxy.
struct FaultCase {
  std::string where;
  FaultyProxy::Plan plan;
  std::function<Arguments(const std::string& proxy_url)> arguments;
  const Doc* clean = nullptr;  // The result with no fault.
  std::string missing;         // What the warnings of a partial result must name.
  bool keeps_numbers = false;  // A partial result may size rows without what is missing.
};

// The case with each of the faults, once passing and once lasting.
std::vector<FaultCase> with_faults(const FaultCase& base, const std::vector<Fault>& faults);

// Runs them side by side, since most of their time is waiting. A passing fault must end in the
// clean result. A lasting one may also end in exit 2 or 3, naming the server or what is missing.
void expect_right_or_loud(const std::vector<FaultCase>& cases);

}  // namespace snug::testbed
