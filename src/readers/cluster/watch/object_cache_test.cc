#include "cluster/watch/object_cache.h"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "cluster/watch/backoff.h"
#include "kube/quantity.h"
#include "support/objects.h"

namespace snug::object_cache_test {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr Timestamp kNoon = 20'000 * kDay + 12 * kHour;

std::string killed(const char* state, Timestamp at, int exit_code = 137) {
  return fmt::format("{}: {{terminated: {{reason: OOMKilled, exitCode: {}, finishedAt: '{}'}}}}",
                     state, exit_code, at == 0 ? "" : format_rfc3339(at));
}

struct PodState {
  std::string name = "web-a";
  std::string limit = "100Mi";
  std::string container;  // Entries of its status.
  std::string status;
  Timestamp resized_at = 0;
  Timestamp created = kNoon - kDay;
  std::string ns = "shop";
};

Doc pod(const PodState& state) {
  return yaml(fmt::format(
      R"(metadata:
  {{name: {}, namespace: {}, generateName: {}, creationTimestamp: '{}',
   ownerReferences: [{{kind: ReplicaSet, name: web, controller: true}}],
   managedFields: [{{manager: a, subresource: {}, time: '{}'}}]}}
spec: {{containers: [{{name: app, resources: {{limits: {{memory: {}}}}}}}]}}
status: {{containerStatuses: [{{name: app, {}}}], {}}})",
      state.name, state.ns, state.name.substr(0, state.name.find('-') + 1),
      format_rfc3339(state.created), state.resized_at != 0 ? "resize" : "status",
      format_rfc3339(state.resized_at), state.limit, state.container, state.status));
}

class ObjectCacheTest : public testing::Test {
 protected:
  Witnessed take() { return witness.take(lost); }
  std::vector<Kill> kills() {
    std::vector<Kill> found;
    for (const WitnessedKill& one : take().kills) found.push_back(one.kill);
    return found;
  }
  Inventory inventory() {
    Inventory all;
    cache.copy_to(all);
    return all;
  }
  std::size_t distinct_specs() {
    std::set<const PodSpec*> specs;
    for (const Pod& one : inventory().pods) specs.insert(one.spec.get());
    return specs.size();
  }

  Witness witness;
  ObjectCache cache{"Pod", witness};
  std::size_t lost = 0;
};

TEST_F(ObjectCacheTest, ObjectsComeInEtcdsOrderAndANewListReplacesTheOld) {
  const auto names = [&] {
    std::vector<std::string> all;
    for (const Pod& one : inventory().pods) all.push_back(one.meta.ns + "/" + one.meta.name);
    return all;
  };
  for (const char* ns : {"a", "a-b"}) {
    for (const char* name : {"z", "b"}) cache.put(pod({.name = name, .ns = ns}));
  }
  EXPECT_THAT(names(), ElementsAre("a-b/b", "a-b/z", "a/b", "a/z"));
  cache.begin_list();
  cache.put(pod({.name = "z", .ns = "a"}));
  cache.put(pod({.name = "m", .ns = "a"}));
  cache.end_list();
  EXPECT_THAT(names(), ElementsAre("a/m", "a/z"));
  EXPECT_EQ(inventory().counts.pods, 2);
}

TEST_F(ObjectCacheTest, ReplicasShareOneSpecInWhateverOrderTheyCome) {
  const std::vector<std::string> names{"web-m", "api-m", "web-a", "api-z",
                                       "web-z", "api-a", "web-c"};
  for (const std::string& name : names) {
    cache.put(pod({name, name.starts_with("web") ? "100Mi" : "200Mi"}));
  }
  EXPECT_EQ(distinct_specs(), 2);
  for (const char* name : {"web-a", "web-c", "web-m", "web-z"}) cache.put(pod({name, "300Mi"}));
  EXPECT_EQ(distinct_specs(), 2);
}

TEST_F(ObjectCacheTest, EachKillCountsOnceAsItMovesThroughTheStatus) {
  const Timestamp later = kNoon + kMinute;
  for (const std::string& container :
       {std::string(), killed("state", kNoon), killed("lastState", kNoon), std::string(),
        killed("lastState", kNoon), killed("lastState", kNoon) + ", " + killed("state", later, 0),
        killed("lastState", later, 0)}) {
    cache.put(pod({.container = container}));
  }
  const Witnessed seen = take();
  ASSERT_THAT(seen.kills, SizeIs(2));
  EXPECT_EQ(seen.kills[0].ns, "shop");
  EXPECT_EQ(seen.kills[0].owner, (Reference{"ReplicaSet", "web"}));
  EXPECT_EQ(seen.kills[0].container, "app");
  EXPECT_EQ(seen.kills[0].kill, (Kill{kNoon, 100 * kMi, "web-a"}));
  EXPECT_EQ(seen.kills[1].kill, (Kill{later, 100 * kMi, "web-a", /*of_child=*/true}));
  EXPECT_THAT(take().kills, IsEmpty());
}

TEST_F(ObjectCacheTest, ADeletedPodsLastStateCounts) {
  cache.put(pod({}));
  cache.remove(pod({.container = killed("state", kNoon)}));
  EXPECT_THAT(kills(), SizeIs(1));
  EXPECT_THAT(inventory().pods, IsEmpty());
}

TEST_F(ObjectCacheTest, AKillWithNoTimeIsDatedByWhenItWasSeen) {
  for (const char* state : {"state", "lastState"}) cache.put(pod({.container = killed(state, 0)}));
  const std::vector<Kill> found = kills();
  ASSERT_THAT(found, SizeIs(1));
  EXPECT_TRUE(found[0].undated);
  EXPECT_GT(found[0].at, kNoon);
}

TEST_F(ObjectCacheTest, AKillHasTheLimitOfItsTimeOrNone) {
  const std::string kill = killed("lastState", kNoon);
  const auto limit_of = [&](const char* name, bool seen_before, Timestamp resized_at) {
    if (seen_before) cache.put(pod({name}));
    cache.put(pod({name, "200Mi", kill, "", resized_at}));
    return kills().at(0).limit;
  };
  EXPECT_EQ(limit_of("resized-after", true, kNoon + 5), 100 * kMi);
  EXPECT_EQ(limit_of("resized-just-before", true, kNoon - 5), 100 * kMi);
  EXPECT_EQ(limit_of("resized-long-before", true, kNoon - kHour), 200 * kMi);
  EXPECT_EQ(limit_of("first-seen-after", false, kNoon + 5), std::nullopt);

  cache.put(pod({"db-0"}));
  cache.put(pod({.name = "db-0", .limit = "300Mi", .container = kill, .created = kNoon - kHour}));
  EXPECT_EQ(kills().at(0).limit, 300 * kMi) << "another pod of the same name";
}

TEST_F(ObjectCacheTest, AnEventAndAStatusAreOneEvictionThatOutlivesBoth) {
  const std::string message = "message: 'The node was low on resource: memory.', reason: Evicted";
  const auto event = [&](const std::string& reason) {
    return yaml(fmt::format(
        "{{metadata: {{name: e, namespace: shop}}, involvedObject: {{kind: Pod, name: web-a}}, "
        "lastTimestamp: '{}', {}}}",
        format_rfc3339(kNoon), reason));
  };
  ObjectCache events("Event", witness);
  events.put(event("reason: Pulled"));
  EXPECT_THAT(take().evictions, IsEmpty());
  events.put(event(message));
  const Doc evicted = pod({.status = fmt::format("{}, conditions: [{{lastTransitionTime: '{}'}}]",
                                                 message, format_rfc3339(kNoon + 30))});
  cache.put(evicted);
  EXPECT_THAT(take().evictions, SizeIs(1));

  const auto added = [&](const Scope& scope) {
    Inventory all = inventory();
    witness.add_recent_evictions(scope, all);
    return all.evictions;
  };
  EXPECT_THAT(added({}), IsEmpty()) << "the pod shows it";
  cache.remove(evicted);
  EXPECT_THAT(added({}), SizeIs(1));
  EXPECT_THAT(added({.namespaces = {"other"}}), IsEmpty());
  EXPECT_THAT(take().evictions, IsEmpty());
}

TEST_F(ObjectCacheTest, WhatIsNeverTakenIsBounded) {
  cache.put(pod({.container = killed("state", kNoon)}));
  Pod crashing = inventory().pods.at(0);
  for (std::size_t i = 1; i <= Witness::kMost; ++i) {
    crashing.troubles[0].oom_killed_at = kNoon + i;
    witness.see(nullptr, crashing);
    witness.see({"shop", std::to_string(i), kNoon, "memory"});
  }
  witness.see({"shop", "last", kNoon, "memory"});
  const Witnessed seen = take();
  EXPECT_EQ(lost, 2);
  EXPECT_EQ(seen.kills.size(), Witness::kMost);
  EXPECT_EQ(seen.kills.front().kill.at, kNoon + 1);
  Inventory all;
  witness.add_recent_evictions({}, all);
  EXPECT_EQ(all.evictions.size(), Witness::kMost);
}

TEST(Backoff, DoublesWithJitterUpToItsBoundAndStartsOverAfterACalm) {
  using std::chrono::milliseconds;
  Backoff backoff{WatchTiming{}};
  WatchClock::time_point time;
  const auto expect_pause = [&](int least) {
    const auto pause = backoff.next(time);
    EXPECT_GE(pause, milliseconds(least));
    EXPECT_LT(pause, milliseconds(2 * least));
    time += pause;
  };
  for (const int least : {800, 1600, 3200, 6400, 12800, 25600, 30000, 30000}) expect_pause(least);
  time += std::chrono::minutes(2);
  expect_pause(800);
}

}  // namespace snug::object_cache_test
