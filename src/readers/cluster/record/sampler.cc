#include "cluster/record/sampler.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <thread>

#include "base/doc.h"
#include "base/http/retry_budget.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "cluster/api/kinds.h"
#include "cluster/api/listing.h"
#include "cluster/login/kubeconfig.h"
#include "history/pod_matcher.h"
#include "kube/quantity.h"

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

// No node has more. A counter that steps back has made metrics servers report far more.
constexpr double kMostCores = 10'000;

// The API gives nanocores, which `parse_thousandths` would round up to a millicore.
std::optional<double> cores_in(std::string_view text) {
  std::optional<double> cores;
  if (text.ends_with('n') || text.ends_with('u')) {
    cores = parse_number(text.substr(0, text.size() - 1));
    if (cores) *cores /= text.ends_with('n') ? 1e9 : 1e6;
  } else if (const auto millicores = parse_thousandths(text)) {
    cores = static_cast<double>(*millicores) / kCore;
  }
  return !text.starts_with('-') && cores <= kMostCores ? cores : std::nullopt;
}

std::optional<Bytes> bytes_in(std::string_view text) {
  const auto bytes = parse_units(text);
  return bytes >= 0 && bytes < kMaxAmount ? bytes : std::nullopt;
}

// Reads a PodMetrics object, all but its workloads. Nothing if it has no time or no value.
std::optional<PodReading> read_pod_metrics(const Doc& object) {
  PodReading reading{.ns = object.at_path("metadata.namespace").text(),
                     .pod = object.at_path("metadata.name").text(),
                     .at = parse_time(object["timestamp"].text()).value_or(0)};
  for (const Doc& container : object["containers"]) {
    ContainerReading one{container["name"].text(), cores_in(container.at_path("usage.cpu").text()),
                         bytes_in(container.at_path("usage.memory").text())};
    if ((one.cores || one.bytes) && is_plain_name(one.container) && one.container != "POD") {
      reading.containers.push_back(std::move(one));
    }
  }
  if (reading.at == 0 || reading.containers.empty() || !is_plain_name(reading.ns) ||
      !is_plain_name(reading.pod)) {
    return std::nullopt;
  }
  return reading;
}

// Labels change, and another workload may come to use a pod's name.
constexpr Seconds kJoinLifetime = 15 * kMinute;
// Past this many namespaces, one list of the whole cluster is cheaper.
constexpr std::size_t kMostListedApart = 10;

std::string place_of(const std::string& ns) {
  return ns.empty() ? "cluster-wide" : "in namespace " + ns;
}

Error forbidden(const ApiResource& resource, const std::string& ns) {
  return {fmt::format("this login may not list {} {}", resource.name(), place_of(ns)),
          "Name your own namespace with -n, or ask for the 'list' permission"};
}

// Notes a failure in the round, so that one namespace's does not cost the others their rows.
template <typename Step>
void attempt(Sampler::Round& round, const Step& step) {
  try {
    step();
  } catch (const Error& error) {
    if (!round.failure) round.failure = error;
  }
}

}  // namespace

Sampler::Sampler(ClusterOptions options, Scope scope, bool in_default_namespace)
    : options_(std::move(options)),
      scope_(std::move(scope)),
      cluster_(std::make_unique<Cluster>(options_)) {
  if (in_default_namespace) scope_.namespaces = {cluster_->default_namespace()};
  scope_.namespaces = checked_namespaces(scope_.namespaces);
  // The user may switch to another context while this runs.
  if (cluster_->context() != kInClusterContext) options_.context = cluster_->context();
}

Sampler::Round Sampler::sample(Warnings& warnings) {
  // A fault last week must not cost this round its retries.
  if (options_.env.retries) options_.env.retries->renew();
  Round round;
  // Reading the kubeconfig again picks up a new login, and gives a client that has not given up.
  if (!cluster_) attempt(round, [&] { cluster_ = std::make_unique<Cluster>(options_); });
  if (!cluster_) return round;

  Readings readings;
  if (scope_.namespaces.empty()) attempt(round, [&] { readings = read_metrics(""); });
  for (const std::string& ns : scope_.namespaces) {
    attempt(round, [&] { readings.merge(read_metrics(ns)); });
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

Sampler::Readings Sampler::read_metrics(const std::string& ns) {
  ApiServer& server = cluster_->server();
  const ApiResource& resource = kPodMetrics.resource;
  Readings readings;
  const auto failure = server.list(resource, ns, readings, [](Readings& all, const Doc& object) {
    if (const auto pod = read_pod_metrics(object)) all[pod->ns].push_back(*pod);
  });
  if (!failure) return readings;
  ObjectSource source(server);
  if (is_absent(source, resource, *failure)) {
    throw Error("the cluster has no metrics API (metrics.k8s.io)",
                "Install metrics-server, until `kubectl top pods` works");
  }
  if (failure->denied()) throw forbidden(resource, ns);
  throw Error("the metrics API failed: " + failure->error.cause(),
              "Check that `kubectl top pods` works");
}

void Sampler::join_new_pods(const Readings& readings, Round& round, Warnings& warnings) {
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
    if (kind.kind == "Pod") throw forbidden(kind.resource, ns);
    warnings.add(fmt::format(
        "listing {} is forbidden, so some pods may be recorded under another workload's name. Ask "
        "for the 'list' permission.",
        kind.resource.name()));
  }
  return inventory;
}

// Of one namespace, or of all if `ns` is empty.
void Sampler::join(const std::string& ns, const Readings& readings, Warnings& warnings) {
  const Inventory inventory = list_workloads(ns, warnings);
  const std::vector<Workload> all = find_workloads(inventory);
  for (const auto& [own_ns, pods] : readings) {
    if (!ns.empty() && own_ns != ns) continue;
    const auto own = std::ranges::equal_range(
        all, own_ns, {}, [](const Workload& one) -> const std::string& { return one.key.ns; });
    const PodMatcher matcher({own.begin(), own.end()});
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
