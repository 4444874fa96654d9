#include "history/prometheus/pod_names.h"

#include <gtest/gtest.h>

namespace snug::history_pod_names_test {

TEST(PodNames, MergesSlicesInOrderAndHoldsEachOnce) {
  const std::string long_name(253, 'z');
  PodNames names;
  names.insert({{"web-1", "app"}, {"web-10", "app"}, {"web-10", "proxy"}, {long_name, "app"}});
  names.insert({});
  names.insert({{"api", "app"}, {"web-10", "app"}, {"web-2", "ap"}, {long_name + "z", "app"}});
  std::string listed;
  names.for_each([&](const PodContainer& one) { listed += one.pod + "/" + one.container + " "; });
  EXPECT_EQ(listed, "api/app web-1/app web-10/app web-10/proxy web-2/ap " + long_name + "/app " +
                        long_name + "z/app ");
  EXPECT_EQ(names.size(), 7U);
}

}  // namespace snug::history_pod_names_test
