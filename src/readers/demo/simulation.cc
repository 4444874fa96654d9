#include "demo/simulation.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "history/fold.h"

namespace snug::demo {
namespace {

constexpr Minute kFirstMinute = kWeek.start / kMinute;
constexpr Minute kEndMinute = kEnd / kMinute;
constexpr float kCfsPeriodsAMinute = 600;

// The standard library's hashes and distributions differ between systems; FNV-1a and SplitMix
// don't.
std::uint64_t seed_of(std::string_view text) {
  std::uint64_t seed = 0xcbf29ce484222325;
  for (const char c : text) seed = (seed ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return seed;
}

// From 0 up to 1.
double chance(std::uint64_t seed, std::uint64_t draw) {
  std::uint64_t bits = seed + draw * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return static_cast<double>((bits ^ (bits >> 31)) >> 11) * 0x1p-53;
}

// From 1 at 15:00 to -1 at 03:00.
double time_of_day(Minute minute) {
  static const auto wave = [] {
    std::array<double, kMinutesPerDay> made{};
    for (int i = 0; i < kMinutesPerDay; ++i) {
      made[i] = std::cos((i - 15 * 60) * 2 * std::numbers::pi / kMinutesPerDay);
    }
    return made;
  }();
  return wave[minute % kMinutesPerDay];
}

double steady_cpu(const Load& load, Minute minute) {
  return load.cpu * (1 + load.wave * time_of_day(minute));
}

std::string random_suffix(const std::string& text, int length) {
  constexpr std::string_view kAlphabet = "bcdfghjklmnpqrstvwxz2456789";
  std::string suffix = "-";
  for (int i = 0; i < length; ++i) {
    suffix += kAlphabet[static_cast<std::size_t>(chance(seed_of(text), i) * kAlphabet.size())];
  }
  return suffix;
}

class Simulation {
 public:
  explicit Simulation(const WorkloadRow& row) : row_(row) {
    const ContainerRow& scaled = row.containers.back();
    const double target =
        parse_thousandths(scaled.requests.cpu).value_or(0) * row.hpa.target_percent / 100.0;
    for (Minute minute = kFirstMinute; minute < kEndMinute; ++minute) {
      int count = minute * kMinute < kEnd - row.age ? 0 : row.replicas;
      if (target > 0) {
        const double wanted = std::ceil(steady_cpu(scaled.load, minute) * count / target);
        count = std::clamp(static_cast<int>(wanted), count, row.hpa.max_replicas);
      }
      if (row.run_every_hours > 0 && minute % (row.run_every_hours * 60) >= row.run_minutes) {
        count = 0;
      }
      replicas_.push_back(count);
    }
  }

  std::vector<Life> lives() const {
    const Timestamp rollout = kEnd - (row_.last_rollout > 0 ? row_.last_rollout : row_.age);
    std::vector<Life> made;
    for (int replica = 0; replica < std::ranges::max(replicas_); ++replica) {
      for (Minute minute = kFirstMinute; minute < kEndMinute; ++minute) {
        if (replicas_at(minute) <= replica) continue;
        const Timestamp at = minute * kMinute;
        if (minute == kFirstMinute || replicas_at(minute - 1) <= replica || at == rollout) {
          const bool is_older = minute == kFirstMinute && row_.run_every_hours == 0;
          const Timestamp from = !is_older ? at : rollout <= at ? rollout : kEnd - row_.age;
          made.push_back(new_life(replica, from, from >= rollout));
        }
        made.back().to = at + kMinute;
      }
    }
    return made;
  }

  PodUsage usage(const ContainerRow& container, Life& life) const {
    const Load& load = container.load;
    const std::uint64_t seed = seed_of(life.name + container.name);
    const Amount cpu_limit = parse_thousandths(container.limits.cpu);
    const Amount memory_limit = parse_units(container.limits.memory);
    const double share = life.replica == 0 ? 1 : load.others;
    const double size = (0.6 + 0.4 * share) * (0.94 + 0.06 * chance(seed, 0));
    Minute started = life.from / kMinute;
    const Minute end = container.role == Role::kInit ? started + 2 : life.to / kMinute;

    PodUsage pod;
    for (Minute minute = std::max(started, kFirstMinute); minute < end; ++minute) {
      const bool bursts = chance(seed + 1, minute / 10) < 10.0 / kMinutesPerDay;
      const double noise =
          0.8 + 0.25 * chance(seed + 2, minute) + 0.15 * chance(seed + 3, minute / 45);
      double cpu = steady_cpu(load, minute) * share * noise * row_.replicas / replicas_at(minute);
      cpu += (bursts ? load.burst_cpu : 0) + (minute < started + 3 ? load.startup_cpu : 0);
      if (cpu_limit) {
        // Work comes unevenly within a minute, so throttling begins well under the limit.
        const double throttled = std::clamp(cpu / *cpu_limit - 0.7, 0.0, 0.9);
        pod.cfs_periods.raise(minute, kCfsPeriodsAMinute);
        pod.cfs_throttled.raise(minute, static_cast<float>(throttled) * kCfsPeriodsAMinute);
        cpu = std::min(cpu, 0.98 * *cpu_limit);
      }
      pod.minutes.cpu.raise(minute, static_cast<float>(cpu));

      double mi =
          load.memory_mi * size * (0.9 + 0.1 * noise + 0.1 * load.wave * time_of_day(minute));
      mi += load.leak_mi_a_day * static_cast<double>(minute - started) / kMinutesPerDay;
      // A burst builds up, and a container that it killed comes back without it.
      if (bursts && started < minute / 10 * 10) mi += load.burst_mi * (minute % 10 + 1) / 10;
      if (memory_limit && mi * kMi >= *memory_limit) {
        life.kills[container.name].push_back(minute * kMinute);
        pod.restarts.push_back(started = minute);
        mi = load.memory_mi * size / 2;
      }
      pod.add_sample(Resource::kMemory, minute * kMinute, std::round(mi * kMi), minute + 1);
    }
    return pod;
  }

 private:
  int replicas_at(Minute minute) const { return replicas_[minute - kFirstMinute]; }

  Life new_life(int replica, Timestamp from, bool is_current) const {
    Life life{.owner = row_.name, .replica = replica, .from = from};
    if (row_.kind == "Deployment")
      life.owner += random_suffix(row_.name + (is_current ? "2" : "1"), 10);
    if (row_.kind == "CronJob") life.owner += "-" + std::to_string(from / kMinute);
    const std::string ordinal = "-" + std::to_string(replica);
    life.name = life.owner + (row_.kind == "StatefulSet"
                                  ? ordinal
                                  : random_suffix(row_.name + ordinal + std::to_string(from), 5));
    return life;
  }

  const WorkloadRow& row_;
  std::vector<int> replicas_;  // For each minute of the week.
};

}  // namespace

std::vector<Life> simulate(const WorkloadRow& row, History& history, const OnPodUsage& on_usage) {
  const Simulation simulation(row);
  std::vector<Life> lives = simulation.lives();
  for (const ContainerRow& container : row.containers) {
    Fold fold(kWeek);
    const ContainerKey key{{row.ns, row.name, row.kind}, container.name};
    for (Life& life : lives) {
      const PodUsage pod = simulation.usage(container, life);
      fold.add(pod_id(life.name), pod);
      if (on_usage) on_usage(key, pod);
    }
    Summary summary = fold.finish();
    for (Life& life : lives) {
      for (const Timestamp at : life.kills[container.name]) {
        summary.kills.push_back({at, parse_units(container.limits.memory), life.name});
      }
    }
    std::ranges::stable_sort(summary.kills, {}, &Kill::at);
    if (summary.days.empty()) continue;
    history.summaries[key] = std::move(summary);
  }
  return lives;
}

}  // namespace snug::demo
