#include <fmt/format.h>
#include <gmock/gmock.h>

#include "base/json.h"
#include "base/os/files.h"
#include "base/text.h"
#include "config/policy.h"
#include "engine/policy_terms.h"
#include "sizing/advise.h"
#include "support/error_of.h"
#include "support/programs.h"
#include "support/temp_folder.h"
#include "unit/scenario.h"

namespace snug::config_policy_file_test {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class PolicyFile : public testing::Test {
 protected:
  Policy read(const std::string& text) const {
    return read_policy(folder.write("p.yaml", text), policy_terms());
  }
  std::string refusal(const std::string& text) const {
    const std::string message = error_of([&] { read(text); });
    return message.starts_with(folder.path()) ? message.substr(folder.path().size() + 1) : message;
  }

  TempFolder folder;
};

ContainerKey key(const char* ns, const char* workload, const char* container) {
  return {{ns, workload, "Deployment"}, container};
}

TEST_F(PolicyFile, OfVersionOneStillOpens) {
  const Policy policy = read_policy(source_path("tests/data/policy-v1.yaml"), policy_terms());
  const Settings plain = policy.sizing.for_container(key("web", "site", "main"));
  EXPECT_EQ(plain.strategy, "safe");
  EXPECT_EQ(plain.floors, (Amounts{20, 64 * kMi}));
  EXPECT_EQ(plain.ceilings, (Amounts{8000, 32 * kGi}));
  EXPECT_EQ(plain.cpu_limit, CpuLimitRule::kKeep);
  EXPECT_EQ(plain.memory_limit, MemoryLimitRule::kHeadroom);
  EXPECT_EQ(plain.tolerance, 0.15);

  const Settings log = policy.sizing.for_container(key("shop", "api", "log"));
  EXPECT_EQ(log.floors, (Amounts{20, 16 * kMi}));
  EXPECT_EQ(log.memory_limit, MemoryLimitRule::kEqual);
  EXPECT_EQ(log.strategy, "krr");
  EXPECT_EQ(log.tolerance, 0.05);
  const Settings api = policy.sizing.for_container(key("shop", "api", "main"));
  EXPECT_EQ(api.cpu_limit, CpuLimitRule::kEqual);
  EXPECT_EQ(api.ceilings, (Amounts{1500, 32 * kGi}));

  EXPECT_EQ(policy.prices.rates.cpu, 0.031);
  EXPECT_EQ(policy.prices.rates.memory, 0.004);
  EXPECT_EQ(policy.prices.currency, "EUR");
  EXPECT_EQ(policy.prices.spot_discount, 0.65);
  EXPECT_EQ(Catalogue(policy.prices).find("rack-a")->price, 1.25);
}

TEST_F(PolicyFile, TheClosestPatternWinsInAnyOrder) {
  // From the weakest to the strongest.
  const std::vector<std::string> patterns = {"*/*",      "sh*/*/*",    "shop/*",      "a?i/*",
                                             "api/*",    "shop/api/*", "*/l*",        "*/log",
                                             "shop/log", "api/log",    "shop/api/log"};
  for (std::size_t last = 0; last < patterns.size(); ++last) {
    std::string text = "version: 1\nsizing:\n  overrides:\n";
    for (std::size_t index = last + 1; index-- > 0;) {
      text += fmt::format("    '{}': {{floors: {{cpu: {}m}}}}\n", patterns[index], index);
    }
    text += "    other/api/log: {floors: {cpu: 1}}\n    shop/logs: {floors: {cpu: 1}}\n";
    EXPECT_EQ(read(text).sizing.for_container(key("shop", "api", "log")).floors.cpu, last);
  }
  const Policy tie =
      read("{version: 1, sizing: {overrides: {'*/l*': {tolerance: 1%}, '*/*g': {tolerance: 2%}}}}");
  EXPECT_EQ(tie.sizing.for_container(key("a", "b", "log")).tolerance, 0.02);
}

TEST_F(PolicyFile, OverridesReachTheAdvice) {
  ClusterState state = state_of(deployment_yaml("{}"));
  give_history(state, "app", "main", summary_of({{}}));
  const Policy policy = read(
      "{version: 1, sizing: {floors: {cpu: 300m}, overrides: {app/main: {cpuLimit: equal, "
      "memoryLimit: none}, other/*: {floors: {cpu: 2}}}}}");
  const Resources suggested = advise(state, policy.sizing).at(0).suggested.value();
  EXPECT_EQ(suggested.requests.cpu, 300);
  EXPECT_EQ(suggested.limits, (Amounts{300, std::nullopt}));
}

TEST_F(PolicyFile, WarnsOfANamespaceAndWorkloadWithNoContainer) {
  const Policy policy =
      read("version: 1\nsizing:\n overrides:\n  default/app:\n  app/main:\n  x/y1:\n");
  Warnings warnings;
  warn_of_misread_patterns(policy, state_of(deployment_yaml("{}")), warnings);
  EXPECT_THAT(warnings.messages,
              ElementsAre(policy.file + ":4: 'default/app' matches no container. For that "
                                        "workload, write 'default/app/*'."));
}

TEST_F(PolicyFile, ReadsAsPeopleSaveIt) {
  for (const char* text :
       {"\xEF\xBB\xBF---\r\nversion: '1'\r\nprices:\r\nsizing:\r\n  floors: {cpu: 0.05}\r\n---\r\n",
        "{\n\t\"version\": 1,\n\t\"sizing\": {\"floors\": {\"cpu\": \"50m\"}}\n}",
        "version: 1\nsizing:\n  overrides:\n    a/b: &low {floors: {cpu: 1m}}\n"
        "  <<: *low\n  floors: {cpu: 50m}\n"}) {
    EXPECT_EQ(read(text).sizing.floors.cpu, 50) << text;
  }
}

TEST_F(PolicyFile, NeedsAVersionThatItKnows) {
  EXPECT_EQ(
      refusal("tiers: []\nversion: 2\n"),
      "p.yaml:2: the policy is version 2, and this snug reads up to version 1. Upgrade snug.");
  EXPECT_EQ(refusal(""),
            "p.yaml:1: the policy has no version. Start it with the line 'version: 1'.");
  EXPECT_EQ(refusal("version: v1"),
            "p.yaml:1: version takes the number 1, not 'v1'. Write 'version: 1'.");
  EXPECT_THAT(refusal("- version: 1"), HasSubstr("p.yaml:1: a policy takes a map, not a list"));
}

TEST_F(PolicyFile, NamesTheLineOfEachMistake) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"sizng:", "2: unknown key 'sizng'. Did you mean 'sizing'?"},
      {"sizing:\n cpu_limit: none",
       "3: unknown key 'cpu_limit' in sizing. Did you mean 'cpuLimit'?"},
      {"sizing:\n strategy: save",
       "3: sizing.strategy takes a known name, not 'save'. Did you mean 'safe'?"},
      {"sizing:\n cpuLimit:", "3: sizing.cpuLimit takes a known name, not an empty value. Choose"},
      {"sizing: [safe]", "2: sizing takes a map, not a list."},
      {"sizing:\n floors:\n  memory: 1GB", "4: sizing.floors.memory takes a quantity, not '1GB'."},
      {"sizing:\n floors: {cpu: -1}", "3: sizing.floors.cpu takes a quantity, not '-1'."},
      {"sizing:\n floors: {memory: 128m}", "3: sizing.floors.memory takes a megabyte or more"},
      {"sizing:\n ceilings: {cpu: 0}", "3: sizing.ceilings.cpu takes a quantity above zero"},
      {"sizing:\n tolerance: 10", "3: sizing.tolerance takes a share below 100%, not '10'."},
      {"sizing:\n floors: {cpu: 2}\n ceilings: {cpu: 1}",
       "4: the CPU floor of 2 is above the ceiling of 1."},
      {"sizing:\n ceilings: {memory: 1Gi}\n overrides:\n  a/b:\n   floors: {memory: 2Gi}",
       "6: the memory floor of 2Gi is above the ceiling of 1Gi."},
      {"sizing:\n strategy: safe\n strategy: krr", "4: the key 'strategy' is already on line 3."},
      {"sizing:\n overrides:\n  shop: {}", "4: 'shop' is not a pattern."},
      {"sizing:\n overrides:\n  a//b: {}", "4: 'a//b' is not a pattern."},
      {"sizing:\n overrides:\n  a/b/c/d: {}", "4: 'a/b/c/d' is not a pattern."},
      {"sizing:\n overrides:\n  - a/b", "3: sizing.overrides takes a map, not a list."},
      {"sizing:\n overrides:\n  */log: {}",
       "4: not valid YAML: did not find expected alphabetic or numeric character. Put quotes"},
      {"---\nsizing: {}", "3: a second document starts here."},
      {"prices: {cpu: 0.03}", "2: prices has only one of cpu and memory."},
      {"prices: {cpu: 0, memory: 1}", "2: prices.cpu takes a number above zero, not '0'."},
      {"prices:\n currency: EUR", "3: the built-in prices are in USD"},
      {"prices:\n nodes: gone.csv", "3: cannot read " + folder.path("gone.csv")},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(refusal("version: 1\n" + text), testing::StartsWith("p.yaml:" + message));
  }
}

TEST_F(PolicyFile, SchemaIsCurrent) {
  const std::string path = source_path("docs/policy.schema.json");
  const std::string current = std::string(trim(to_json(policy_schema(policy_terms())))) + "\n";
  if (!environment("SNUG_UPDATE_DOCS").empty()) write_file(path, current);
  EXPECT_EQ(read_file(path), current) << "SNUG_UPDATE_DOCS=1 rewrites it";
}

}  // namespace snug::config_policy_file_test
