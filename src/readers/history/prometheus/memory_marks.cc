#include "history/prometheus/memory_marks.h"

#include <algorithm>
#include <functional>
#include <utility>
#include <vector>

#include "base/parallel.h"
#include "history/prometheus/gauge_peaks.h"

namespace snug {
namespace {

// The pause container, a program's own pages, or samples that were taken some seconds apart.
constexpr Bytes kNoise = 4 * kMi;

using Usages = std::map<PodContainer, PodUsage>;

// The container that answers for what only the pod's cgroup shows: the app that requests most.
const Container* main_container(const Workload& workload) {
  const Container* main = nullptr;
  for (const WorkloadContainer& own : workload.containers) {
    if (own.container.role != Role::kApp || own.injected) continue;
    if (main == nullptr ||
        own.container.resources.requests.memory > main->resources.requests.memory) {
      main = &own.container;
    }
  }
  return main;
}

// The kernel counts tmpfs and shared memory as cache, but cannot free them.
bool may_share_memory(const Container& container) {
  if (!container.runtime.unknown.empty()) return true;  // Such as a volume with no sizeLimit.
  return std::ranges::any_of(container.runtime.settings, [](const MemorySetting& setting) {
    return setting.use == MemorySetting::Use::kVolume || setting.runtime == "PostgreSQL";
  });
}

Bytes highest_run(const Peaks& peaks, const PodContainer& what) {
  Bytes highest = 0;
  if (const auto runs = peaks.find(what); runs != peaks.end()) {
    for (const auto& run : runs->second) highest = std::max(highest, run.second);
  }
  return highest;
}

// The marks of one group of pods. Each metric costs as much as the working set did, so the later
// ones are read only for the pods whose advice they could change.
class GroupMarks {
 public:
  GroupMarks(GaugePeaks& gauges, const MarkSeries& has, const PodsToRead& group, Usages& usages)
      : gauges_(gauges), has_(has), group_(group), usages_(usages) {
    for (const auto& entry : usages) pods_.insert(entry.first.pod);
  }

  // `known` is of the part of the window that an earlier read has seen. It may be null.
  void read_containers(GaugePeaks* known) {
    if (has_.high_water) high_water_ = gauges_.of_runs(kHighWaterMetric, pods_);
    if (has_.cache) {
      const auto matters = [&](const PodContainer& what) { return mark_matters(what); };
      less_cache_ = gauges_.of_difference(kHighWaterMetric, kCacheMetric, pods_where(matters));
      // By now the mark of fewer pods matters.
      cache_ = gauges_.of_runs(kCacheMetric, pods_where(matters));
    }
    if (known != nullptr && has_.high_water) {
      const auto stands_out = [&](const PodContainer& what) {
        return highest_run(high_water_, what) > usages_.at(what).memory_peak();
      };
      known_high_water_ = known->of_runs(kHighWaterMetric, pods_where(stands_out));
    }
    const auto pods =
        pods_where([&](const PodContainer& what) { return cache_kind_matters(what); });
    if (has_.rss) rss_ = gauges_.of_containers(kRssMetric, pods);
    if (has_.active_file) {
      less_files_ = gauges_.of_difference(kMemoryMetric, kActiveFileMetric, pods);
    }
    for (auto& [what, usage] : usages_) {
      const Bytes shared = explain_working_set(what, usage);
      explain_high_water(what, shared, usage);
    }
  }

  void read_pod_cgroups() {
    if (!has_.pod_cgroups) return;
    const Peaks peaks = gauges_.of_runs(kMemoryMetric, pods_, GaugePeaks::Level::kPod);
    std::map<std::string, Bytes> unseen;  // At first, beyond the peaks of those that run together.
    for (const std::string& pod : pods_) unseen[pod] = highest_run(peaks, {pod, ""});
    for (const auto& [what, usage] : usages_) {
      if (container_of(what).role != Role::kInit) unseen[what.pod] -= usage.memory_peak();
    }
    const auto in_question = [&] {
      GaugePeaks::Pods pods;
      for (const auto& [pod, amount] : unseen) {
        if (amount > kNoise + highest_run(peaks, {pod, ""}) / 50 + overhead_of(pod))
          pods.insert(pod);
      }
      return pods;
    };
    // An init container, or a sidecar that the files do not have, may explain it.
    const Peaks gaps = gauges_.beyond_containers(kMemoryMetric, in_question());
    for (auto& [pod, amount] : unseen) amount = std::min(amount, highest_run(gaps, {pod, ""}));
    // So may the page cache that an ended container left behind.
    if (has_.active_file) {
      const Peaks files = gauges_.beyond_containers(kActiveFileMetric, in_question());
      for (auto& [pod, amount] : unseen) amount -= highest_run(files, {pod, ""});
    }
    for (const std::string& pod : in_question()) {
      const Container* main = main_container(*group_.workloads.at(pod));
      const auto own = main == nullptr ? usages_.end() : usages_.find({pod, main->name});
      if (own == usages_.end()) continue;
      own->second.marks.with_pod_memory =
          own->second.memory_peak() + unseen[pod] - overhead_of(pod);
    }
  }

 private:
  Bytes overhead_of(const std::string& pod) const {
    return group_.workloads.at(pod)->spec.overhead.memory.value_or(0);
  }

  const Container& container_of(const PodContainer& what) const {
    static const Container unknown;
    for (const WorkloadContainer& own : group_.workloads.at(what.pod)->containers) {
      if (own.container.name == what.container) return own.container;
    }
    return unknown;
  }

  Bytes limit_of(const PodContainer& what) const {
    const Amount& limit = container_of(what).resources.limits.memory;
    return limit > 0 ? *limit : kMaxAmount;
  }

  GaugePeaks::Pods pods_where(const std::function<bool(const PodContainer&)>& test) const {
    GaugePeaks::Pods pods;
    for (const auto& entry : usages_) {
      if (test(entry.first)) pods.insert(entry.first.pod);
    }
    return pods;
  }

  // Less the cache of the same moment, once that is known. Later cache does not explain a spike.
  Bytes mark_of(const PodContainer& what) const {
    return peak_of(less_cache_, what).value_or(highest_run(high_water_, what));
  }

  bool mark_matters(const PodContainer& what) const {
    const Bytes peak = usages_.at(what).memory_peak();
    return mark_of(what) > std::min(peak + peak / 10, limit_of(what) / 3 * 2);
  }

  bool cache_kind_matters(const PodContainer& what) const {
    const Bytes peak = usages_.at(what).memory_peak();
    if (cache_.contains(what) && highest_run(cache_, what) < peak / 20) return false;
    return peak > limit_of(what) / 3 * 2 ||
           (less_cache_.contains(what) && may_share_memory(container_of(what)));
  }

  // Gives the part of its cache that is shared memory.
  Bytes explain_working_set(const PodContainer& what, PodUsage& usage) const {
    // Some sandboxed runtimes report zero, which is no measurement.
    const Amount rss = peak_of(rss_, what) > 0 ? peak_of(rss_, what) : std::nullopt;
    Amount& need = usage.marks.unreclaimable;
    if (const Amount less_files = peak_of(less_files_, what)) {
      need = std::min(usage.memory_peak(), std::max(*less_files, rss.value_or(0)));
    } else if (rss) {
      // No series tells shared memory from active files here, so the pod's spec does.
      need = may_share_memory(container_of(what)) ? usage.memory_peak()
                                                  : std::min(usage.memory_peak(), *rss);
    }
    if (need && rss) return std::max<Bytes>(*need - *rss, 0);
    return may_share_memory(container_of(what)) ? usage.memory_peak() : 0;
  }

  void explain_high_water(const PodContainer& what, Bytes shared, PodUsage& usage) const {
    const Bytes highest = highest_run(high_water_, what);
    if (highest == 0) return;  // Under cgroup v2, kernels before 5.19 keep no mark.
    MemoryMarks& marks = usage.marks;
    marks.high_water = std::min(mark_of(what) + shared, highest);
    if (less_cache_.contains(what) && !cache_.contains(what)) return;

    // What no cache of the same run can explain is a need.
    for (const auto& [run, mark] : high_water_.at(what)) {
      // The cache that explained an older mark may be gone by now.
      if (peak_of(known_high_water_, what, run) >= mark) continue;
      const Amount cache = peak_of(cache_, what, run);
      const Bytes files = std::clamp<Bytes>(cache.value_or(0) - shared, 0, mark);
      // Files fill any limit, and those that are deleted between two scrapes are never seen. So a
      // writer's mark that stopped at the limit shows no need, or each raise would call for the
      // next.
      const Bytes over_limit = mark - limit_of(what);
      if (over_limit <= kMi && (!cache || (files > kNoise && over_limit >= -kMi))) continue;
      marks.unreclaimable =
          std::max(marks.unreclaimable.value_or(usage.memory_peak()), mark - files);
      marks.high_water = std::max(*marks.high_water, mark - files);
    }
  }

  GaugePeaks& gauges_;
  const MarkSeries& has_;
  const PodsToRead& group_;
  Usages& usages_;
  GaugePeaks::Pods pods_;
  Peaks high_water_;
  Peaks known_high_water_;
  Peaks less_cache_;
  Peaks cache_;
  Peaks rss_;
  Peaks less_files_;
};

}  // namespace

void MarkReader::probe(const Scheme& scheme) {
  const std::vector<std::pair<SeriesSelector, bool*>> probes{
      {{kHighWaterMetric}, &has_.high_water},
      {{kCacheMetric}, &has_.cache},
      {{kRssMetric}, &has_.rss},
      {{kActiveFileMetric}, &has_.active_file},
      {{kMemoryMetric, {{scheme.container, {""}}}}, &has_.pod_cgroups}};
  try {
    parallel_for(probes.size(), probes.size(), [&](std::size_t i) {
      *probes[i].second = !api_.label_names(probes[i].first, window_).empty();
    });
  } catch (const Error& error) {
    probe_failed_ = true;
    fail(error);
  }
}

void MarkReader::read(const PodsToRead& group, Usages& pods) {
  try {
    GaugePeaks gauges(reader_, window_, group);
    GroupMarks marks(gauges, has_, group, pods);
    GaugePeaks known(reader_, {window_.start, known_until_}, group);
    marks.read_containers(known_until_ > window_.start ? &known : nullptr);
    marks.read_pod_cgroups();
    if (!probe_failed_) return;
  } catch (const Error& error) {
    fail(error);
  }
  for (auto& entry : pods) entry.second.marks.read_failed = true;
}

std::string MarkReader::failure() const {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void MarkReader::fail(const Error& error) {
  const std::lock_guard lock(mutex_);
  if (failure_.empty()) failure_ = error.cause();
}

}  // namespace snug
