#include "cluster/record/sampler.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/http/retry_budget.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "cluster/api/kinds.h"
#include "cluster/api/listing.h"
#include "history/pod_matcher.h"

namespace snug {
namespace {

volatile std::sig_atomic_t stopped = 0;

void stop(int /*signal*/) { stopped = 1; }

}  // namespace

Pacer::Pacer(Seconds interval, std::optional<Seconds> duration) : interval_(interval) {
  if (duration) end_ = now() + *duration;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What nohup ignores stays ignored.
    if (std::signal(signal, stop) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
}

bool Pacer::wait() const {
  constexpr Clock::duration kNap = std::chrono::milliseconds(100);
  const auto next = start_ + ((Clock::now() - start_) / interval_ + 1) * interval_;
  const auto left = std::chrono::floor<std::chrono::seconds>(next - Clock::now());
  if (end_ && now() + left.count() >= *end_) return false;
  while (stopped == 0 && Clock::now() < next) {
    std::this_thread::sleep_for(std::min(kNap, next - Clock::now()));
  }
  return stopped == 0;
}

namespace {

// Labels change, and another workload may come to use a pod's name.
constexpr Seconds kJoinLifetime = 15 * kMinute;
// Past this many namespaces, one list of the whole cluster is cheaper.
constexpr std::size_t kMostListedApart = 10;

// Notes a failure in the round, so that one namespace's does not cost the others their rows.
template <typename Turn>
void attempt(Sampler::Round& round, const Turn& step) {
  try {
    step();
  } catch (const Error& error) {
    if (!round.failure) round.failure = error;
  }
}

}  // namespace

Sampler::Sampler(ClusterOptions options, Scope scope, bool in_default_namespace)
    : options_(pinned(std::move(options))),
      scope_(std::move(scope)),
      cluster_(std::make_unique<Cluster>(options_)) {
  if (in_default_namespace) scope_.namespaces = {cluster_->default_namespace()};
  scope_.namespaces = checked_namespaces(scope_.namespaces);
}

Sampler::Round Sampler::sample(Warnings& warnings) {
  // A fault last week must not cost this round its retries.
  if (options_.env.retries) options_.env.retries->renew();
  Round round;
  // Reading the kubeconfig again picks up a new login, and gives a client that has not given up.
  if (!cluster_) attempt(round, [&] { cluster_ = std::make_unique<Cluster>(options_); });
  if (!cluster_) return round;

  PodReadings readings;
  if (scope_.namespaces.empty())
    attempt(round, [&] { readings = list_pod_metrics(cluster_->server(), ""); });
  for (const std::string& ns : scope_.namespaces) {
    attempt(round, [&] { readings.merge(list_pod_metrics(cluster_->server(), ns)); });
  }
  join_new_pods(readings, round, warnings);

  std::erase_if(joined_, [&](const auto& entry) { return !readings.contains(entry.first); });
  for (auto& [ns, pods] : readings) {
    const auto& workloads = joined_[ns].workloads;
    for (PodReading& pod : pods) {
      const auto found = workloads.find(pod.pod);
      if (found == workloads.end() || found->second.empty()) continue;
      pod.workloads = found->second;
      round.readings.push_back(std::move(pod));
    }
  }
  if (round.failure) cluster_.reset();
  return round;
}

void Sampler::join_new_pods(const PodReadings& readings, Round& round, Warnings& warnings) {
  std::vector<std::string> stale;
  for (const auto& [ns, pods] : readings) {
    const Joined& joined = joined_[ns];
    const auto is_known = [&](const PodReading& pod) { return joined.workloads.contains(pod.pod); };
    if (now() - joined.at > kJoinLifetime || !std::ranges::all_of(pods, is_known)) {
      stale.push_back(ns);
    }
  }
  if (scope_.namespaces.empty() && stale.size() > kMostListedApart) stale = {""};
  for (const std::string& ns : stale) attempt(round, [&] { join(ns, readings, warnings); });
}

// Pods come first in the table, and an owner is older than its pod, so no pod is without its owner.
Inventory Sampler::list_workloads(const std::string& ns, Warnings& warnings) {
  Inventory inventory;
  for (const ListedKind& kind : kListedKinds) {
    const bool is_built_in = kind.need == ListedKind::Need::kWorkload;
    if (!is_built_in && kind.kind != "Rollout") continue;
    const auto failure =
        ObjectSource(cluster_->server()).list(kind.resource, kind.kind, ns, inventory);
    if (!failure || (!is_built_in && (failure->denied() || failure->status == 404))) continue;
    if (!failure->denied()) throw Error(failure->error);
    if (kind.kind == "Pod") throw may_not_list(kind.resource, ns);
    warnings.add(fmt::format(
        "listing {} is forbidden, so some pods may be recorded under another workload's name. Ask "
        "for the 'list' permission.",
        kind.resource.name()));
  }
  return inventory;
}

// Of one namespace, or of all if `ns` is empty.
void Sampler::join(const std::string& ns, const PodReadings& readings, Warnings& warnings) {
  const Inventory inventory = list_workloads(ns, warnings);
  const std::vector<Workload> all = find_workloads(inventory);
  for (const auto& [own_ns, pods] : readings) {
    if (!ns.empty() && own_ns != ns) continue;
    const auto own = workloads_in(all, own_ns);
    const PodMatcher matcher(own);
    std::map<const Workload*, bool> selected;
    for (const Workload& workload : own) selected[&workload] = scope_.selects(workload);

    Joined joined{.at = now()};
    for (const PodReading& pod : pods) {
      std::vector<std::string>& names = joined.workloads[pod.pod];
      for (const Workload* workload : matcher.match(pod.pod)) {
        if (!selected[workload]) continue;
        if (is_plain_name(workload->key.name)) {
          names.push_back(workload->key.name);
        } else {
          warnings.add("some pods are left out, as their owner's name is not a valid name.");
        }
      }
    }
    joined_[own_ns] = std::move(joined);
  }
}

}  // namespace snug
