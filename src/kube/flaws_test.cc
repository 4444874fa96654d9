#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kube/flaws.h"
#include "support/objects.h"

namespace snug::kube_flaws_test {

using testing::HasSubstr;
using Kind = Flaw::Kind;

TEST(Flaws, NameTheTextThatWasLikelyMeant) {
  const std::tuple<const char*, Kind, const char*> cases[] = {
      {"resources: {limits: {memory: 1GB}}", Kind::kInvalid, "Write `1Gi`."},
      {"resources: {limits: {memory: 512 mb}}", Kind::kInvalid, "Write `512Mi`."},
      {"resources: {limits: {memory: -1Gi}}", Kind::kInvalid, "is negative"},
      {"resources: {limits: {cpu: '0,5'}}", Kind::kInvalid, "Write `0.5`."},
      {"resources: {limits: {cpu: ''}}", Kind::kInvalid, "Write it like `250m`"},
      {"resources: {limits: {memory: 128m}}", Kind::kSuspicious, "Write `128Mi`."},
      {"resources: {limits: {memory: 512}}", Kind::kSuspicious, "Write `512Mi`."},
      {"resources: {limits: {memory: 2}}", Kind::kSuspicious, "Write `2Gi`."},
      {"resources: {requests: {cpu: 500}}", Kind::kSuspicious, "Write `500m`"},
      {"resources: {requests: {cpu: 250M}}", Kind::kSuspicious, "Write `250m`"},
      {"resources: {request: {cpu: 1}}", Kind::kMisplaced, "Write `requests`."},
      {"resources: {requests: {CPU: 1}}", Kind::kMisplaced, "Write `cpu`."},
      {"resources: {cpu: 1}", Kind::kMisplaced, "`resources.requests.cpu`"},
      {"resources: {requests: [{cpu: 1}]}", Kind::kMisplaced, "is a list"},
      {"resource: {limits: {cpu: 1}}", Kind::kMisplaced, "Write `resources`."},
      {"requests: {cpu: 1}", Kind::kMisplaced, "`resources.requests`"},
      {"ports: [{resources: {limits: {}}}]", Kind::kMisplaced, "inside `ports`"},
  };
  for (const auto& [text, kind, words] : cases) {
    const std::vector<Flaw> flaws = find_flaws(yaml(text), {});
    ASSERT_EQ(flaws.size(), 1) << text;
    EXPECT_EQ(flaws[0].kind, kind) << text;
    EXPECT_THAT(flaws[0].message, HasSubstr(words));
  }
}

TEST(Flaws, SpareWhatIsOddButMeant) {
  for (const char* text : {"resources: {requests: {memory: 1181116006400m, cpu: 0}}",
                           "resources: {requests: {cpu: 128, memory: 512Gi}}",
                           "resources: {limits: {cpu: null, nvidia.com/gpu: 1}, claims: []}",
                           "overhead: {cpu: 250m}", "nodeSelector: {cpu: fast}"}) {
    EXPECT_THAT(find_flaws(yaml(text), {}), testing::IsEmpty()) << text;
  }
}

TEST(Flaws, TellInvalidFromMissingAndFindBlocksAboveThePod) {
  const Inventory inventory = inventory_of(R"(
kind: Deployment
spec:
  replicas: 2.0
  resources: {limits: {cpu: 1}}
  template:
    spec:
      resources: {limits: {cpu: 1}}
      containers: [{name: app, resources: {limits: {memory: 1GB}}}]
)");
  const PodSpec& spec = inventory.controllers.at(0).pod_template->spec;
  EXPECT_TRUE(spec.containers[0].is_invalid({Resource::kMemory, true}));
  EXPECT_FALSE(spec.containers[0].is_invalid({Resource::kMemory, false}));
  EXPECT_EQ(inventory.controllers[0].replicas, 2);
  ASSERT_EQ(spec.flaws.size(), 1);
  EXPECT_THAT(spec.flaws[0].message, HasSubstr("on the Deployment's `spec`"));
}

}  // namespace snug::kube_flaws_test
