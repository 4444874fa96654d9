#include "giant.h"

#include <fmt/format.h>

#include "base/os/clock.h"
#include "chunks.h"
#include "usage.h"

namespace snug::testbed {
namespace {

constexpr int kGiantNamespaceSize = 30;
constexpr int kWindowMinutes = kGiantDays * kDay / kMinute;
constexpr int kYoungMinutes = kChunkSpan / kMinute;
// A service's window moves on, so the first day has no peak.
constexpr int kPeakMinutes = kWindowMinutes - kDay / kMinute;
constexpr int kDeadMinutes = 10;
constexpr double kAboveAllUsage = 6144 * kMi;

std::string pod_name(const FleetWorkload& workload, int number) {
  return fmt::format("{}-{}-{}", workload.name, kGiantTemplateHash, suffix_for(number));
}

void give_peak(GiantPod& pod, double peak, int seed) {
  pod.peak = peak;
  pod.peak_minute =
      pod.first_minute + pod.minutes - 1 - seed * 37 % std::min(pod.minutes, kPeakMinutes);
}

}  // namespace

std::string suffix_for(std::int64_t number) {
  constexpr std::string_view kAlphabet = "bcdfghjklmnpqrstvwxz2456789";
  std::string suffix;
  for (number *= 7'368'787; suffix.size() < 5; number /= std::ssize(kAlphabet)) {
    suffix += kAlphabet[number % std::ssize(kAlphabet)];
  }
  return suffix;
}

Giant::Giant(int workloads, int dead_pods) {
  const Timestamp end = now() / kChunkSpan * kChunkSpan;
  fleet.window = {end - kGiantDays * kDay, end};
  for (int index = 0; index < workloads; ++index) {
    const bool is_ci = index == workloads - 1;
    FleetWorkload workload{
        .space = is_ci ? "ci" : fmt::format("team-{:03}", index / kGiantNamespaceSize),
        .name = is_ci ? "runner" : fmt::format("service-{:05}", index),
        .memory_peak = kAboveAllUsage + index * kPageBytes};
    for (int replica = 0; replica < kGiantPodsEach; ++replica) {
      // One old pod fills a summary. One namespace of them fills the readers' buffers.
      const bool is_old = replica == 0 || index < kGiantNamespaceSize;
      const int minutes = is_old ? kWindowMinutes : kYoungMinutes;
      GiantPod pod{index, kWindowMinutes - minutes, minutes};
      if (replica == index % kGiantPodsEach) give_peak(pod, workload.memory_peak, index);
      pod.minutes += kGiantMinutesAhead;
      workload.pods.push_back(pod_name(workload, replica));
      pods[workload.space][workload.pods.back()] = pod;
    }
    fleet.workloads.push_back(std::move(workload));
  }

  FleetWorkload& runner = fleet.workloads.back();
  for (int index = 0; index < dead_pods; ++index) {
    const auto first = std::int64_t{kWindowMinutes - kDeadMinutes} * index / dead_pods;
    GiantPod pod{workloads - 1, static_cast<int>(first), kDeadMinutes};
    pod.is_of_deleted_job = index % 2 == 1;
    // Its peak is then a dead pod's, and the Jobs' pods would raise it if they counted.
    if (index == dead_pods / 4 * 2) give_peak(pod, runner.memory_peak += kMi, index);
    if (pod.is_of_deleted_job) give_peak(pod, 2 * kAboveAllUsage, index);
    pods[runner.space][pod.is_of_deleted_job ? fmt::format("build-{}-{}", index, suffix_for(index))
                                             : pod_name(runner, kGiantPodsEach + index)] = pod;
  }
  for (FleetWorkload& one : fleet.workloads) one.sidecar_peak = kSidecarPeakShare * one.memory_peak;
}

}  // namespace snug::testbed
