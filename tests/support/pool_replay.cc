#include "support/pool_replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <thread>

#include "base/json.h"
#include "base/parallel.h"
#include "base/text.h"
#include "support/pool_objects.h"

namespace snug::testbed {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr std::size_t kRequestsAtOnce = 4;
constexpr auto kPause = 25ms;
// An idle scheduler retries a refused pod as soon as another's binding could have helped it.
constexpr auto kQuietBeforeGivingUp = 2s;
constexpr auto kTimeout = 600s;
constexpr const char* kUnbound = "spec.nodeName=";

std::string collection_of(const Doc& object, const std::string& space) {
  const std::string& version = object["apiVersion"].text();
  const std::string kind = lower(object["kind"].text());
  const bool is_global = is_one_of(kind, {"node", "namespace", "persistentvolume", "runtimeclass"});
  return fmt::format("/{}/{}/{}{}{}", version == "v1" ? "api" : "apis", version,
                     is_global ? "" : "namespaces/" + space + "/", kind,
                     kind.ends_with('s') ? "es" : "s");
}

Doc named(const char* kind, const std::string& name) {
  return Doc::map({{"apiVersion", "v1"}, {"kind", kind}, {"metadata", Doc::map({{"name", name}})}});
}

std::vector<const PoolWorkload*> largest_first(const Pool& pool, const PoolSize& node,
                                               Largest largest) {
  const auto share = [&](const PoolWorkload& workload, std::int64_t PoolSize::*resource) {
    return static_cast<double>(workload.size.*resource) /
           static_cast<double>(std::max<std::int64_t>(node.*resource, 1));
  };
  double memory_lead = 0;
  for (const PoolWorkload& one : pool.workloads) {
    memory_lead +=
        one.replicas * (share(one, &PoolSize::mebibytes) - share(one, &PoolSize::millicores));
  }
  const auto size_of = [&](const PoolWorkload* workload) {
    const double cpu = share(*workload, &PoolSize::millicores);
    const double memory = share(*workload, &PoolSize::mebibytes);
    if (largest == Largest::kMemory && memory_lead > 0) return std::pair(memory, cpu);
    if (largest != Largest::kShare) return std::pair(cpu, memory);
    return std::pair(std::max({cpu, memory, share(*workload, &PoolSize::gpus)}), cpu + memory);
  };
  std::vector<const PoolWorkload*> order;
  order.reserve(pool.workloads.size());
  for (const PoolWorkload& workload : pool.workloads) order.push_back(&workload);
  std::ranges::stable_sort(order, std::greater(), size_of);
  return order;
}

// Nothing while the scheduler has yet to refuse one of them.
std::optional<std::vector<std::string>> refusals_of(const Doc& pods) {
  std::vector<std::string> refusals;
  for (const Doc& pod : pods) {
    const auto& conditions = pod.at_path("status.conditions").children();
    if (conditions.empty()) return std::nullopt;
    refusals.push_back(pod.at_path("metadata.name").text() + ": " +
                       conditions[0]["message"].text());
  }
  return refusals;
}

}  // namespace

// No controller but the DaemonSets' makes pods, since the others keep no order.
PoolReplayer::PoolReplayer(std::optional<int> scheduler_qps)
    : cluster_({"--disable-admission-plugins=ServiceAccount"},
               {.controllers = "daemonset,serviceaccount", .scheduler_qps = scheduler_qps}),
      api_({.name = "the API server",
            .url = parse_url(cluster_.url(), "https").value(),
            .login = [](const Credentials*) { return Credentials{Cluster::kAdminToken}; },
            .ca_pem = cluster_.certificate().pem}) {}

void PoolReplayer::create(const Doc& object) {
  constexpr int kAlreadyThere = 409;  // An earlier pool had the same volume or RuntimeClass.
  try {
    api_.fetch_json({.path = collection_of(object, space_),
                     .headers = {"Content-Type: application/json"},
                     .body = to_json(object, JsonStyle::kCompact)});
  } catch (const HttpError& error) {
    if (error.status() != kAlreadyThere) throw;
  }
}

Doc PoolReplayer::list(const std::string& path, const QueryParameters& query) {
  return parse_json(api_.fetch_json({.path = path, .query = query}), path)["items"];
}

// The real controller decides which nodes each one runs on. One runs on all, so once its pods are
// bound the scheduler knows of every node.
void PoolReplayer::start_daemon_sets(const Pool& pool) {
  for (const PoolWorkload& set : pool.daemon_sets) create(controller_of(set, "DaemonSet"));
  wait_until("the DaemonSets' pods", [&] {
    const Doc sets = list(fmt::format("/apis/apps/v1/namespaces/{}/daemonsets", space_));
    return std::ranges::all_of(sets, [](const Doc& set) {
      const Doc& status = set["status"];
      return !status["observedGeneration"].is_null() &&
             status["currentNumberScheduled"].text() == status["desiredNumberScheduled"].text();
    });
  });
  wait_for_scheduler();
}

std::vector<std::string> PoolReplayer::wait_for_scheduler() {
  const std::string path = fmt::format("/api/v1/namespaces/{}/pods", space_);
  const auto started = Clock::now();
  auto changed = started;
  std::optional<std::vector<std::string>> before;
  while (Clock::now() - started < kTimeout) {
    // One pod mostly shows that the scheduler is still at work, and costs the servers little.
    auto refusals = refusals_of(list(path, {{"fieldSelector", kUnbound}, {"limit", "1"}}));
    if (refusals && refusals->empty()) return {};
    if (refusals) refusals = refusals_of(list(path, {{"fieldSelector", kUnbound}}));
    if (!refusals || refusals != before) changed = Clock::now();
    if (refusals && Clock::now() - changed > kQuietBeforeGivingUp) return *refusals;
    before = refusals;
    std::this_thread::sleep_for(refusals ? 4 * kPause : kPause);
  }
  throw std::runtime_error("gave up waiting for the scheduler");
}

Replay PoolReplayer::replay(const Pool& pool, const Offer& offer, Largest largest) {
  // Earlier pods stay, bound to nodes that are gone, where the scheduler does not see them.
  if (replays_ > 0) cluster_.kubectl({"delete", "--raw", "/api/v1/nodes"});
  space_ = fmt::format("pool-{}", ++replays_);
  create(named("Namespace", space_));

  std::vector<Doc> objects = supporting_objects(pool);
  for (const PoolWorkload& workload : pool.workloads) {
    objects.push_back(controller_of(workload, owner_kind(workload)));
  }
  for (int node = 0; node < offer.nodes; ++node) {
    objects.push_back(node_of(pool, offer.machine, fmt::format("{}-node-{}", space_, node),
                              offer.zones[node % offer.zones.size()]));
  }
  parallel_for(objects.size(), kRequestsAtOnce, [&](std::size_t i) { create(objects[i]); });
  start_daemon_sets(pool);

  const auto started = Clock::now();
  for (const PoolWorkload* workload : largest_first(pool, offer.machine.allocatable, largest)) {
    parallel_for(workload->replicas, kRequestsAtOnce, [&](std::size_t replica) {
      create(pod_of(*workload, static_cast<int>(replica)));
    });
  }
  Replay result{.pending = wait_for_scheduler()};
  result.seconds = std::chrono::duration<double>(Clock::now() - started).count();

  // Left alone, these would take room in the next pool.
  cluster_.kubectl(
      {"delete", "--raw", fmt::format("/apis/apps/v1/namespaces/{}/daemonsets", space_)});
  if (!result.pending.empty()) {
    cluster_.kubectl(
        {"delete", "--raw",
         fmt::format("/api/v1/namespaces/{}/pods?fieldSelector=spec.nodeName%3D", space_)});
  }
  return result;
}

}  // namespace snug::testbed
