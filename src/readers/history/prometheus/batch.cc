#include "history/prometheus/batch.h"

#include "history/prometheus/pod_reader.h"

namespace snug {
namespace {

// A request is for this many containers that ran all through the window, or for more that did
// not. With 14 days that is 8 MB of minutes in each thread.
constexpr double kGroupWeight = 48;
// Keeps a query short enough for a GET.
constexpr std::size_t kMaxGroupNameBytes = 5000;

// The share of the window that each of its pods is taken to have run for.
double weight_of_each(const WorkloadSeries& series) {
  const Workload& workload = *series.workload;
  const double at_once = 2.0 * std::max(workload.replicas, 1) * std::ssize(workload.containers);
  return std::min(1.0, at_once / std::max<double>(std::ssize(series.with_usage), 1));
}

// Calls `on_member` with the result for each container, one group after another.
template <typename ReadGroup, typename OnMember>
void read_in_groups(MetricsServer& server, Batch batch, PodNames WorkloadSeries::*members,
                    std::set<Scheme> WorkloadSeries::*schemes, ReadGroup read_group,
                    OnMember on_member) {
  PodsToRead group;
  std::vector<std::pair<const Workload*, const PodContainer*>> claims;
  double weight = 0;
  std::size_t name_bytes = 0;
  const auto flush = [&] {
    if (claims.empty()) return;
    group.ns = claims.front().first->key.ns;
    group.pods_in_namespace = batch.front().pods_in_namespace;
    group.running_at_once = static_cast<std::size_t>(weight) + 1;
    const auto results = read_group(server, group);
    for (const auto& [workload, what] : claims) {
      if (const auto result = results.find(*what); result != results.end()) {
        on_member(ContainerKey{workload->key, what->container}, what->pod, result->second);
      }
    }
    group = {};
    claims.clear();
    weight = 0;
    name_bytes = 0;
  };
  for (const WorkloadSeries& series : batch) {
    (series.*members).for_each([&](const PodContainer& what) {
      if (weight >= kGroupWeight || name_bytes >= kMaxGroupNameBytes) flush();
      group.schemes.insert((series.*schemes).begin(), (series.*schemes).end());
      claims.emplace_back(series.workload, &*group.members.insert(what).first);
      group.workloads.try_emplace(what.pod, series.workload);
      weight += weight_of_each(series);
      name_bytes += what.pod.size() + 3;
    });
  }
  flush();
}

// kube-state-metrics does not know of a killed child, whose container runs on.
std::vector<WorkloadSeries> with_killed_children(MetricsServer& server, Batch batch) {
  std::vector<WorkloadSeries> all(batch.begin(), batch.end());
  if (!server.has_oom_events) return all;
  std::set<PodContainer> struck;
  const auto note = [&](const ContainerKey& key, const std::string& pod, std::int64_t /*count*/) {
    struck.insert({pod, key.container});
  };
  read_in_groups(server, batch, &WorkloadSeries::with_usage, &WorkloadSeries::schemes,
                 count_oom_events, note);
  for (WorkloadSeries& series : all) {
    std::set<PodContainer> own;
    series.with_usage.for_each([&](const PodContainer& what) {
      if (struck.contains(what)) own.insert(what);
    });
    if (own.empty()) continue;
    series.killed.insert(own);
    series.killed_schemes.insert(series.schemes.begin(), series.schemes.end());
    // Its limits may be under either of kube-state-metrics' usual names.
    series.killed_schemes.insert({{"namespace", "pod", "container"},
                                  {"exported_namespace", "exported_pod", "exported_container"}});
  }
  return all;
}

}  // namespace

std::vector<Batch> make_batches(const std::vector<WorkloadSeries>& sorted) {
  std::vector<Batch> batches;
  auto first = sorted.begin();
  double weight = 0;
  for (auto series = sorted.begin(); series != sorted.end(); ++series) {
    const double own = weight_of_each(*series) * std::ssize(series->with_usage);
    if (series != first &&
        (weight + own > kGroupWeight || series->workload->key.ns != first->workload->key.ns)) {
      batches.emplace_back(first, series);
      first = series;
      weight = 0;
    }
    weight += own;
  }
  if (first != sorted.end()) batches.emplace_back(first, sorted.end());
  return batches;
}

void read_batch(MetricsServer& server, Batch batch, HistorySink& sink) {
  read_in_groups(server, batch, &WorkloadSeries::with_usage, &WorkloadSeries::schemes,
                 read_pod_usage,
                 [&](const ContainerKey& key, const std::string& pod, const PodUsage& usage) {
                   sink.add_usage(key, pod_id(pod), usage);
                 });
  read_in_groups(server, with_killed_children(server, batch), &WorkloadSeries::killed,
                 &WorkloadSeries::killed_schemes, read_kills,
                 [&](const ContainerKey& key, const std::string&, const std::vector<Kill>& kills) {
                   sink.add_kills(key, kills);
                 });
  std::vector<Hold> holds;
  hold_all(holds, "shared pod names",
           "Some of its history may be another workload's, whose pods have names of the same "
           "shape. The cut can be made once kube-state-metrics says whose each pod was.");
  for (const WorkloadSeries& series : batch) {
    if (!series.shares_pods) continue;
    for (const Hold& hold : holds) sink.add_hold(series.workload->key, hold);
  }
}

}  // namespace snug
