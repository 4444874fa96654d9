#include "nodes/allocatable.h"

#include <gtest/gtest.h>

namespace snug::nodes_allocatable_test {

NodeType type(const std::string& name) { return *Catalogue(Prices{}).find(name); }

Total usual(const std::string& name) {
  return allocatable_of(type(name), service_of(type(name)), default_max_pods(type(name)));
}

TEST(Allocatable, AksReservesCpuAsItsTableSays) {
  for (const auto& [cores, reserved] :
       std::map<int, int>{{2, 100}, {4, 140}, {8, 180}, {16, 260}, {32, 420}, {64, 740}}) {
    EXPECT_EQ(usual("Standard_D" + std::to_string(cores) + "s_v3").cpu, cores * kCore - reserved);
  }
}

TEST(Allocatable, AksMemoryFollowsThePodLimitUpToAQuarter) {
  const NodeType d2 = type("Standard_D2s_v3");
  EXPECT_EQ(allocatable_of(d2, ManagedService::kAks, 30).memory, (7900 - 650 - 100) * kMi);
  EXPECT_EQ(allocatable_of(d2, ManagedService::kAks, 250).memory, (7900 - 2048 - 100) * kMi);
}

// The figures are those of Azure/AKS#3525 and #1216.
TEST(Allocatable, OlderAksIsJustUnderWhatRealNodesReport) {
  for (const auto& [name, seen] : std::map<std::string, Bytes>{
           {"Standard_B2s", 2'209'260 * kKi}, {"Standard_D4s_v3", 12'909'408 * kKi}}) {
    const Bytes memory = allocatable_of(type(name), ManagedService::kAksBefore129, 110).memory;
    EXPECT_LE(memory, seen);
    EXPECT_GE(memory, seen - 100 * kMi);
  }
}

TEST(Allocatable, EksAgreesWithKarpenter) {
  EXPECT_EQ(usual("m5.large"), (Total{1930, 6903 * kMi}));
  EXPECT_EQ(usual("m5.4xlarge").cpu, 15'890);
  EXPECT_EQ(default_max_pods(type("m5.large")), 29);
  EXPECT_EQ(default_max_pods(type("m5.4xlarge")), 110);
  EXPECT_EQ(default_max_pods(type("m5.8xlarge")), 234);
}

TEST(Allocatable, GkeLeavesSharedCoreTypesUnderOneCore) {
  EXPECT_EQ(usual("e2-medium").cpu, 940);
  EXPECT_EQ(usual("e2-standard-4"), (Total{3920, 13'165 * kMi}));
}

TEST(Allocatable, KnowsBurstableTypes) {
  for (const char* name :
       {"t3.large", "t4g.small", "m7i-flex.large", "Standard_B2ms", "e2-small"}) {
    EXPECT_TRUE(is_burstable(type(name))) << name;
  }
  for (const char* name : {"m5.large", "t2d-standard-2", "Standard_D2s_v3", "e2-standard-2"}) {
    EXPECT_FALSE(is_burstable(type(name))) << name;
  }
}

}  // namespace snug::nodes_allocatable_test
