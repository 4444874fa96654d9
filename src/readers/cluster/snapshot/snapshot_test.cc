#include "cluster/snapshot/snapshot.h"

#include <gmock/gmock.h>
#include <zstd.h>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>
#include <random>

#include "base/os/files.h"
#include "base/text.h"
#include "sizing/advise.h"
#include "sizing/aggregate.h"
#include "support/error_of.h"
#include "support/objects.h"
#include "support/programs.h"
#include "unit/scenario.h"

namespace snug::cluster_snapshot_test {

using testing::HasSubstr;

constexpr std::size_t kHeaderSize = 16;

constexpr const char* kObjects = R"(
kind: Deployment
metadata: {name: app, labels: {team: a}, annotations: {meta.helm.sh/release-name: shop},
           creationTimestamp: "2026-01-01T00:00:00Z", managedFields: [{manager: helm}]}
spec:
  replicas: 2
  template:
    spec: &spec
      overhead: {cpu: 10m}
      nodeSelector: {disk: ssd}
      tolerations: [{key: spot, operator: Exists}]
      affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [
        {}, {matchExpressions: [{key: cores, operator: Gt, values: ["2"]}]}]}}}
      initContainers: [{name: log, restartPolicy: Always, args: [-XX:MaxRAMPercentage=60]}]
      containers:
      - name: main
        args: [-Xmx100m]
        env: [{name: GOMAXPROCS, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]
        resources: {requests: {cpu: 0, memory: 1Gi}, limits: {cpu: 2, nvidia.com/gpu: 1}}
---
{kind: Pod, metadata: {name: app-1, ownerReferences: [{kind: Deployment, name: app}]},
 spec: {nodeName: one, containers: [{name: main, resources: {limits: {memory: 256Mi}}}]},
 status: {containerStatuses: [{name: main, restartCount: 3, state: {terminated: {reason: OOMKilled}}}]}}
---
{kind: Pod, metadata: {name: app-2, ownerReferences: [{kind: Deployment, name: app}]},
 spec: {containers: [{name: main, resources: {limits: {memory: 256Mi}}}]}, status: {phase: Pending}}
---
{kind: Node, metadata: {name: one}, spec: {unschedulable: true, taints: [{key: spot, effect: NoSchedule}]},
 status: {capacity: {cpu: 4, memory: 8Gi}, allocatable: {cpu: 3, memory: 7Gi, pods: 30}}}
---
{kind: HorizontalPodAutoscaler, metadata: {name: app}, spec: {scaleTargetRef: {name: app}, maxReplicas: 9}}
---
{kind: VerticalPodAutoscaler, metadata: {name: app}, spec: {targetRef: {name: app},
 resourcePolicy: {containerPolicies: [{containerName: "*", controlledResources: [memory]}]}}}
---
{kind: LimitRange, metadata: {name: range},
 spec: {limits: [{type: Container, max: {memory: 4Gi}, maxLimitRequestRatio: {cpu: 4}}]}}
---
{kind: ResourceQuota, metadata: {name: quota}, spec: {hard: {cpu: 50}}, status: {used: {cpu: 1}}}
)";

Summary& summary_in(Snapshot& snapshot) {
  return snapshot.history.summaries[snapshot.history.summaries.begin()->first];
}

Snapshot generated() {
  const WorkloadKey app{"default", "app", "Deployment"};
  Snapshot made{.taken_at = kScenarioEnd,
                .context = "generated",
                .scope = {{"default"}, parse_selector("team=a")},
                .inventory = inventory_of(kObjects),
                .object_warnings = {{"of objects"}},
                .history = {.source = "a generator", .window = kScenarioWindow},
                .history_of = {app},
                .history_warnings = {{"of history"}, true}};
  made.history.summaries[{app, "main"}] =
      summary_of({{.millicores = [](int minute) { return 100 + minute % 7; },
                   .length = 30 * kHour,
                   .throttled = 0.25}});
  summary_in(made).kills = {{kScenarioEnd - kHour, 200 * kMi, "app-0"}};
  made.history.failures[{"default", "lost", "Job"}] = "the store is down";
  return made;
}

std::string content_of(std::string_view file) {
  file.remove_prefix(kHeaderSize);
  std::string content(ZSTD_getFrameContentSize(file.data(), file.size()), '\0');
  ZSTD_decompress(content.data(), content.size(), file.data(), file.size());
  return content;
}

std::string file_of(const std::string& content) {
  std::string frame(ZSTD_compressBound(content.size()), '\0');
  frame.resize(ZSTD_compress(frame.data(), frame.size(), content.data(), content.size(), 1));
  return encode_snapshot({}).substr(0, kHeaderSize) + frame;
}

std::string error_in(const std::string& file) {
  return error_of([&] { decode_snapshot(file, "x.snug"); });
}

std::multimap<std::uint32_t, std::string> fields_of(const std::string& bytes) {
  std::multimap<std::uint32_t, std::string> fields;
  for (protozero::pbf_reader message(bytes); message.next();) {
    const std::uint32_t number = message.tag();
    if (message.wire_type() == protozero::pbf_wire_type::length_delimited) {
      fields.emplace(number, message.get_string());
      continue;
    }
    const char* start = message.data().data();
    message.skip();
    fields.emplace(number, "=" + std::string(start, message.data().data()));
  }
  return fields;
}

// Every field of `old`, at any depth, is in `now` with the same value.
void expect_kept(const std::string& old, const std::string& now, const std::string& path,
                 int version) {
  if (old == now) return;
  auto kept = fields_of(now);
  for (const auto& [number, value] : fields_of(old)) {
    const std::string place = path + "." + std::to_string(number);
    // Version 2 holds a day's usage by resource, and `expect_generated_values` follows it there.
    if (version == 1 && path == "field .7.3.2.2" && number <= 6) continue;
    const auto same = kept.lower_bound(number);
    ASSERT_TRUE(same != kept.end() && same->first == number) << place << " is lost";
    ASSERT_TRUE(!value.starts_with('=') || value == same->second) << place << " has changed";
    expect_kept(value, same->second, place, version);
    kept.erase(same);
  }
}

void expect_generated_values(Snapshot read) {
  EXPECT_EQ(read.taken_at, kScenarioEnd);
  EXPECT_EQ(read.context, "generated");
  EXPECT_EQ(read.scope.labels, parse_selector("team=a"));
  EXPECT_TRUE(read.history_warnings.incomplete && !read.object_warnings.incomplete);
  const PodSpec& spec = read.inventory.controllers.at(0).pod_template->spec;
  EXPECT_EQ(spec.containers.at(0).role, Role::kSidecar);
  EXPECT_EQ(spec.containers.at(1).resources, (Resources{{0, kGi}, {2000, std::nullopt}}));
  EXPECT_EQ(spec.containers.at(1).runtime.java_heap(), 100 * kMi);
  EXPECT_EQ(spec.placement.node_terms.at(0), NodeTerm{});
  EXPECT_EQ(spec.placement.node_terms.at(1).labels.requirements.at(0).op,
            Requirement::Operator::kGt);
  const SharedObjects<Pod>& pods = read.inventory.pods;
  EXPECT_EQ(pods.at(0).spec, pods.at(1).spec) << "replicas share one spec";
  EXPECT_EQ(pods.at(0).troubles.at(0).oom_killed_at, 0);
  EXPECT_TRUE(pods.at(1).pending);
  EXPECT_EQ(read.inventory.nodes.at(0).allocatable, (Total{3000, 7 * kGi}));
  EXPECT_EQ(read.inventory.hpas.at(0).max_replicas, 9);
  EXPECT_FALSE(read.inventory.vpas.at(0).controls("main", Resource::kCpu));
  const Summary& summary = summary_in(read);
  EXPECT_EQ(summary.days.at(0).usage.cpu.levels.max, 106);
  EXPECT_EQ(summary.days.at(0).usage.memory.peak, 180 * kMi);
  EXPECT_EQ(summary.origin, kScenarioEnd - 30 * kHour);
  EXPECT_EQ(summary.end, kScenarioEnd);
  EXPECT_EQ(summary.days.at(0).usage.cpu.startup.count, 5);
  EXPECT_EQ(Aggregate(summary.days).minutes, (PerResource<int>{1800, 1800}));
  EXPECT_EQ(summary.days.at(1).usage.memory.peak_at, kScenarioEnd - kMinute);
  EXPECT_EQ(summary.periods.front().minutes_of, (PerResource<std::uint8_t>{60, 60}));
  EXPECT_EQ(summary.periods.back().cfs_throttled, 750);
  EXPECT_EQ(summary.kills.at(0).limit, 200 * kMi);
  EXPECT_EQ(read.history.failures.begin()->second, "the store is down");
}

TEST(Snapshot, ComesBackAsItWasWritten) {
  const std::string file = encode_snapshot(generated());
  const Snapshot read = decode_snapshot(file, "x.snug");
  expect_generated_values(read);
  EXPECT_EQ(content_of(encode_snapshot(read)), content_of(file));
}

// The stored files were made from `generated`. Once released, one must never be replaced.
Summary stored_summary(int version) {
  const std::string path = source_path(fmt::format("tests/data/generated-v{}.snug", version));
  if (version == kSnapshotVersion && !environment("SNUG_WRITE_SNAPSHOT").empty()) {
    write_file(path, encode_snapshot(generated()));
  }
  const std::string stored = read_file(path);
  Snapshot read = decode_snapshot(stored, path);
  expect_generated_values(read);
  expect_kept(content_of(stored), content_of(encode_snapshot(read)), "field ", version);
  Snapshot saved_again = decode_snapshot(encode_snapshot(read), path);
  EXPECT_TRUE(summary_in(saved_again) == summary_in(read));
  return summary_in(read);
}

TEST(Snapshot, AStoredFileOfVersion1OpensWholeAndKeepsItsOwnDays) {
  Summary summary = stored_summary(1);
  EXPECT_EQ(summary.days.at(0).start, summary.origin);
  EXPECT_EQ(summary.days.at(1).start, summary.origin + kDay);
  EXPECT_EQ(summary.days.at(1).usage.memory.minutes(), 6 * 60);
  EXPECT_THROW(summary.drop_oldest_day(), std::invalid_argument);
  EXPECT_THROW(Summary().merge(summary), std::invalid_argument);
}

TEST(Snapshot, AStoredFileOfVersion2OpensWholeAndSlides) {
  Summary summary = stored_summary(2);
  EXPECT_EQ(summary.days.at(0).start, kScenarioEnd - 2 * kDay);
  summary.drop_oldest_day();
  EXPECT_EQ(summary.origin, kScenarioEnd - kDay);
  EXPECT_EQ(summary.pods, 1);
}

TEST(Snapshot, PassesOverFieldsThatItDoesNotKnow) {
  const std::string field_99 = "\x98\x06\x01";
  expect_generated_values(
      decode_snapshot(file_of(field_99 + content_of(encode_snapshot(generated()))), "x.snug"));
}

TEST(Snapshot, NamesForeignAndNewerFiles) {
  EXPECT_THAT(error_in(""), HasSubstr("x.snug is empty"));
  EXPECT_THAT(error_in("kind: Pod\n"), HasSubstr("x.snug is not a snug snapshot"));
  std::string file = encode_snapshot(generated());
  EXPECT_THAT(error_in(file + "\n"), HasSubstr("other bytes follow its end"));
  file[12] = 3;
  EXPECT_EQ(error_in(file),
            "x.snug is from a newer snug: it has format version 3, and this release reads up to "
            "version 2. Upgrade snug.");
}

TEST(Snapshot, NoticesEveryCutAndEveryChangedByte) {
  const std::string file = encode_snapshot(generated());
  for (std::size_t at = 1; at < file.size(); ++at) {
    ASSERT_THAT(error_in(file.substr(0, at)), HasSubstr("x.snug is damaged or cut")) << at;
    std::string changed = file;
    changed[at] = static_cast<char>(~changed[at]);
    if (error_in(changed) != "no error") continue;
    ASSERT_EQ(content_of(changed), content_of(file)) << at;
  }
}

TEST(Snapshot, RefusesASizeThatItCannotHave) {
  const std::string frame("\x28\xb5\x2f\xfd\xe0\0\0\0\0\0\1\0\0\x01\0\0", 16);  // Claims 1 TiB.
  EXPECT_THAT(error_in(file_of("").substr(0, kHeaderSize) + frame), HasSubstr("claims a size"));
}

TEST(Snapshot, RefusesBombsButOpensAllThatItWrote) {
  Snapshot blank{.taken_at = 1, .context = std::string(70 << 20, ' ')};
  const std::string file = encode_snapshot(blank);
  EXPECT_EQ(error_in(file), "no error");
  EXPECT_THAT(error_in(file_of(content_of(file))), HasSubstr("claims a size"));

  std::string inventory;
  for (int i = 0; i < 1'000'000; ++i) protozero::pbf_writer(inventory).add_message(1, "", 0);
  std::string content;
  protozero::pbf_writer(content).add_message(5, inventory);
  EXPECT_THAT(error_in(file_of(content)), HasSubstr("full of empty entries"));
}

TEST(Snapshot, RefusesValuesThatLaterCodeTrusts) {
  using Spoil = void (*)(Snapshot&);
  const std::vector<std::pair<std::string, Spoil>> cases = {
      {"no spec", [](Snapshot& s) { s.inventory.pods.edit(1).spec = nullptr; }},
      {"unknown", [](Snapshot& s) { s.inventory.hpas[0].metrics[0].resource = Resource{7}; }},
      {"target", [](Snapshot& s) { s.inventory.hpas[0].metrics[0].percent = 0; }},
      {"replicas", [](Snapshot& s) { s.inventory.controllers.edit(0).replicas = -1; }},
      {"out of range", [](Snapshot& s) { s.inventory.nodes[0].capacity.cpu = kMaxAmount + 1; }},
      {"out of range", [](Snapshot& s) { summary_in(s).periods[0].cpu_mean = NAN; }},
      {"does not add up", [](Snapshot& s) { ++summary_in(s).days[0].usage.cpu.levels.count; }},
      {"out of order", [](Snapshot& s) { summary_in(s).days[1].start = 0; }},
      {"midnight", [](Snapshot& s) { summary_in(s).days[1].start += kHour; }},
      {"pod's minutes", [](Snapshot& s) { summary_in(s).days[1].pods[0].end = 1441; }},
      {"outside the history", [](Snapshot& s) { summary_in(s).days[1].start += 99 * kDay; }},
      {"minutes", [](Snapshot& s) { summary_in(s).periods[0].minutes = 0; }},
  };
  for (const auto& [words, spoil] : cases) {
    Snapshot snapshot = generated();
    spoil(snapshot);
    EXPECT_THAT(error_in(encode_snapshot(snapshot)), HasSubstr(words));
  }
}

// Behind a valid checksum, only the checks stand between a bad value and the advice.
TEST(Snapshot, WhatPassesTheChecksCanBeAdvisedOn) {
  const std::string content = content_of(encode_snapshot(generated()));
  std::mt19937 random(1);
  int opened = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string changed = content;
    changed[random() % changed.size()] ^= static_cast<char>(1 << random() % 8);
    const std::string error = error_of([&] {
      Snapshot read = decode_snapshot(file_of(changed), "x.snug");
      ClusterState state(std::move(read.inventory), {});
      state.history = std::move(read.history);
      advise(state, {});
      ++opened;
    });
    ASSERT_THAT(error, testing::AnyOf("no error", HasSubstr("damaged")));
  }
  EXPECT_GT(opened, 100);
}

}  // namespace snug::cluster_snapshot_test
