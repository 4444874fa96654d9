#include <fmt/format.h>

#include "base/text.h"
#include "churn.h"
#include "usage.h"

namespace snug::testbed {
namespace {

constexpr const char* kChurnSpace = "churn";
constexpr Seconds kBetweenRollouts = 4 * kHour;
// The last slots are previews, each deleted for one of a new name.
constexpr int kPreviewSlots = 2;
constexpr Seconds kPreviewLife = 3 * kDay;

using ObjectsByName = std::map<std::string, std::string>;  // Each lacks its opening and version.

// `owner` is keys of its metadata, each with a comma after it.
void add_churning(ObjectsByName& all, const std::string& name, const std::string& owner,
                  Timestamp created, const std::string& rest) {
  all[name] = fmt::format(R"({}"name":"{}","namespace":"{}","creationTimestamp":"{}"}},{}}})",
                          owner, name, kChurnSpace, format_rfc3339(created), rest);
}

ObjectsByName churning_objects(std::string_view path, Timestamp at) {
  const std::string pod =
      fmt::format(R"("spec":{{"containers":[{{"name":"{}","image":"example.test/app:1",)"
                  R"("resources":{{"requests":{{"cpu":"2","memory":"8Gi"}}}}}}]}})",
                  kFleetContainer);
  const std::string controller = R"("spec":{"replicas":2,"template":{)" + pod + "}}";
  ObjectsByName all;
  for (int slot = 0; slot < kChurnSlots; ++slot) {
    const Generation one = generation_at(slot, at);
    if (path.ends_with("/deployments")) {
      add_churning(all, one.workload, "", one.workload_created, controller);
    } else if (path.ends_with("/replicasets")) {
      add_churning(all, one.replica_set(), owned_by("Deployment", one.workload), one.life.start,
                   controller);
    } else if (path.ends_with("/pods")) {
      for (const std::string& name : one.pods()) {
        add_churning(all, name, owned_by("ReplicaSet", one.replica_set()), one.life.start,
                     pod + R"(,"status":{"phase":"Running"})");
      }
    }
  }
  return all;
}

std::string with_version(const std::string& object, Timestamp version) {
  return fmt::format(R"({{"metadata":{{"resourceVersion":"{}",{})", version, object);
}

std::string events_between(std::string_view path, Timestamp from, Timestamp to) {
  std::string events;
  const auto add = [&](const char* type, const ObjectsByName& some, const ObjectsByName& others) {
    for (const auto& [name, object] : some) {
      if (others.contains(name)) continue;
      events += fmt::format("{{\"type\":\"{}\",\"object\":{}}}\n", type, with_version(object, to));
    }
  };
  const ObjectsByName before = churning_objects(path, from);
  const ObjectsByName after = churning_objects(path, to);
  add("ADDED", after, before);
  add("DELETED", before, after);
  return events + bookmark(to);
}

}  // namespace

std::string Generation::replica_set() const {
  return fmt::format("{}-7d9c5{}", workload, suffix_for(life.start / kBetweenRollouts));
}

std::vector<std::string> Generation::pods() const {
  return {replica_set() + "-" + suffix_for(1), replica_set() + "-" + suffix_for(2)};
}

Generation generation_at(int slot, Timestamp at) {
  const Seconds offset = slot * 25 * kMinute;
  const auto last_multiple_of = [&](Seconds length) { return at - (at - offset) % length; };
  const Timestamp start = last_multiple_of(kBetweenRollouts);
  // Peaks rise in some slots, where the newest must count, and fall in the others, where the oldest
  // of the window must.
  const std::int64_t rollouts = start / kBetweenRollouts;
  const auto pages = static_cast<double>(slot % 2 == 0 ? rollouts : -rollouts);
  Generation made{.slot = slot,
                  .workload = fmt::format("service-{}", slot),
                  .life = {start, start + kBetweenRollouts - kMinute},
                  .peak_at = start + 12 * kMinute,
                  .peak = 6000 * kMi + pages * kPageBytes};
  if (slot >= kChurnSlots - kPreviewSlots) {
    made.workload_created = last_multiple_of(kPreviewLife);
    made.workload = fmt::format("preview-{}", made.workload_created);
  } else {
    made.workload_created = kDay;
  }
  return made;
}

void load_churn(Prometheus& prometheus, Window window) {
  for (int slot = 0; slot < kChurnSlots; ++slot) {
    History all;
    const auto add = [&](History some) { std::ranges::move(some, std::back_inserter(all)); };
    for (Timestamp at = window.start; at < window.end + kBetweenRollouts; at += kBetweenRollouts) {
      const Generation one = generation_at(slot, at);
      const Named replica_set{"ReplicaSet", one.replica_set()};
      add(owner_series(kChurnSpace, {replica_set, {"Deployment", one.workload}}, one.life));
      for (const std::string& pod : one.pods()) {
        add(owner_series(kChurnSpace, {{"Pod", pod}, replica_set}, one.life));
        const Curve cores = [](Timestamp time) {
          return 0.1 + 0.001 * double(time / kMinute % 97);
        };
        const Curve bytes = [&](Timestamp time) {
          return time == one.peak_at ? one.peak : double(200 + time / kMinute % 53) * kMi;
        };
        add(cadvisor_series({kChurnSpace, pod, kFleetContainer, one.life, cores, bytes}));
      }
    }
    prometheus.load(all);
  }
}

Timestamp ChurnApiServer::wait_for_later_than(Timestamp seen) {
  std::unique_lock lock(mutex_);
  moved_.wait_for(lock, std::chrono::milliseconds(500), [&] { return now_ > seen; });
  return now_;
}

StandInReply ChurnApiServer::answer(const SeenRequest& request) {
  if (request.path == "/apis") return json_reply(R"({"groups":[]})");
  if (request.path == "/clock") {
    const std::lock_guard lock(mutex_);
    now_ = std::stoll(request.parameter("now"));
    moved_.notify_all();
    return {};
  }
  if (!request.parameter("watch").empty()) {
    const auto seen = std::make_shared<Timestamp>(std::stoll(request.parameter("resourceVersion")));
    return {.next_piece = [this, seen, path = request.path] {
      const Timestamp from = std::exchange(*seen, wait_for_later_than(*seen));
      return events_between(path, from, *seen);
    }};
  }
  const Timestamp at = wait_for_later_than(0);
  std::vector<std::string> items;
  for (const auto& [name, object] : churning_objects(request.path, at)) {
    items.push_back(with_version(object, at));
  }
  return json_reply(fmt::format(R"({{"metadata":{{"resourceVersion":"{}"}},"items":[{}]}})", at,
                                join(items, ",")));
}

}  // namespace snug::testbed
