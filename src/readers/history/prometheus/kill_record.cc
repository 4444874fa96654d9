// kube-state-metrics shows an OOM kill as a state, "the last run ended so", which lasts until the
// next run ends. So the state alone is one kill, however often scrapes lose and find it. Only a
// restart or a new time of termination makes another.

#include "history/prometheus/kill_record.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

namespace snug {
namespace {

using Signal = KillRecord::Signal;
using Step = KillRecord::Track::Step;
using Steps = std::vector<Step>;

// Between the samples of one scrape, which a collector may stamp one by one.
constexpr Seconds kJitter = 2;
// The kubelet waits up to five minutes to restart a container, and the next scrape as long.
constexpr Seconds kLongestBackOff = 10 * kMinute;
// Between cAdvisor's and kube-state-metrics' reports of one kill.
constexpr Seconds kSameKill = 2 * kMinute;
// Bounds what one leap of a counter can add.
constexpr double kMostAtOnce = 1000;

// The steps of the series that have this value of the label, by when they begin. Several reporters
// may tell of one container, side by side or in turn.
Steps steps_of(const KillRecord::Tracks& tracks, Signal signal, const std::string& label = "",
               const std::string& value = "") {
  Steps all;
  const auto found = tracks.find(signal);
  if (found == tracks.end()) return all;
  for (const auto& [labels, track] : found->second) {
    if (Labels{labels}[label] != value) continue;
    all.insert(all.end(), track.steps().begin(), track.steps().end());
  }
  if (signal == Signal::kKilled || signal == Signal::kLastKilled) {
    std::erase_if(all, [](const Step& step) { return step.value != 1; });
  }
  std::ranges::stable_sort(all, {}, &Step::from);
  return all;
}

std::set<std::string> values_of(const KillRecord::Tracks& tracks, const std::string& label,
                                std::initializer_list<Signal> signals) {
  std::set<std::string> values;
  for (const auto& [signal, series] : tracks) {
    if (std::ranges::count(signals, signal) == 0) continue;
    for (const auto& entry : series) values.insert(Labels{entry.first}[label]);
  }
  return values;
}

bool covers(const Steps& steps, Timestamp at) {
  return std::ranges::any_of(steps, [&](const Step& step) {
    return step.from - kJitter <= at && at <= step.to + kJitter;
  });
}

// A counter moved between two samples.
struct Rise {
  Timestamp after;
  Timestamp at;
  int by;
};

std::vector<Rise> rises_of(const Steps& counter) {
  std::vector<Rise> rises;
  std::optional<Step> last;
  for (const Step& step : counter) {
    if (!last) {
      last = step;
    } else if (step.value == last->value) {
      last->to = std::max(last->to, step.to);
    } else if (step.value > last->value || step.from > last->to) {  // Or else a reporter lags.
      const double by = step.value > last->value ? step.value - last->value : step.value;
      rises.push_back({std::min(last->to, step.from - 1), step.from,
                       static_cast<int>(std::min(by, kMostAtOnce))});
      last = step;
    }
  }
  return rises;
}

// The last one reported by then. A pod that was killed at once has only a later one.
Amount limit_at(const Steps& limits, Timestamp at) {
  if (limits.empty()) return std::nullopt;
  const auto later = std::ranges::upper_bound(limits, at, {}, &Step::from);
  const double value = (later == limits.begin() ? later : later - 1)->value;
  return value > 0 ? Amount(std::llround(value)) : std::nullopt;
}

// What kube-state-metrics says of one pod's container. A StatefulSet has many pods of one name.
class PodStates {
 public:
  PodStates(const KillRecord::Tracks& tracks, const std::string& label, const std::string& uid)
      : killed_(steps_of(tracks, Signal::kKilled, label, uid)),
        last_killed_(steps_of(tracks, Signal::kLastKilled, label, uid)),
        last_ends_(steps_of(tracks, Signal::kLastEnd, label, uid)),
        restarts_(steps_of(tracks, Signal::kRestarts, label, uid)),
        limits_(steps_of(tracks, Signal::kLimit, label, uid)),
        rises_(rises_of(restarts_)) {
    if (limits_.empty()) limits_ = steps_of(tracks, Signal::kLimit);
  }

  std::vector<Kill> kills() const { return with_exact_times(counted()); }

 private:
  bool is_killed_at(Timestamp at) const { return covers(last_killed_, at) || covers(killed_, at); }

  // When the state appears for a new reason, and not because scrapes resume.
  void add_onsets(const Steps& state, std::vector<Rise>& events) const {
    std::optional<Timestamp> shown_until;
    for (const Step& step : state) {
      const bool is_new = !shown_until || std::ranges::any_of(rises_, [&](const Rise& rise) {
        return rise.at > *shown_until + kJitter && rise.at <= step.from + kJitter;
      });
      const bool comes_with_restart = std::ranges::any_of(rises_, [&](const Rise& rise) {
        return rise.by > 0 && std::abs(rise.at - step.from) <= kJitter;
      });
      if (is_new && !comes_with_restart) {
        events.push_back({last_report_before(step.from), step.from, 0});
      }
      shown_until = std::max(shown_until.value_or(0), step.to);
    }
  }

  // 0 if there is none.
  Timestamp last_report_before(Timestamp at) const {
    Timestamp last = 0;
    for (const Step& step : restarts_.empty() ? limits_ : restarts_) {
      if (step.from < at - kJitter) last = std::max(last, std::min(step.to, at - 1));
    }
    return last;
  }

  std::vector<Kill> counted() const {
    std::vector<Rise> events;  // An onset is a rise by 0.
    add_onsets(killed_, events);
    add_onsets(last_killed_, events);
    std::ranges::copy_if(rises_, std::back_inserter(events),
                         [&](const Rise& rise) { return rise.by > 0 && is_killed_at(rise.at); });
    std::ranges::stable_sort(events, {}, &Rise::at);

    std::vector<Kill> kills;
    Timestamp down_since = 0;  // A kill is counted, and its restart is yet to come.
    for (const Rise& event : events) {
      const bool follows_gap = event.at - event.after > kLongestBackOff;
      const bool is_down = down_since != 0 && event.after - down_since <= kLongestBackOff;
      // Of the runs that ended in a gap only the last is known, unless it was a loop before too.
      const bool all_killed = !follows_gap || is_killed_at(event.after);
      const int count = (all_killed ? std::max(event.by, 1) : 1) - (is_down ? 1 : 0);
      kills.insert(
          kills.end(), count,
          {.at = event.at, .limit = limit_at(limits_, event.after), .undated = follows_gap});
      down_since = event.by == 0 ? event.at : 0;
    }
    return kills;
  }

  // Each time of termination that is shown beside the state is a kill, and replaces a counted one.
  std::vector<Kill> with_exact_times(std::vector<Kill> kills) const {
    std::map<Timestamp, Timestamp> shown_until;
    for (const Step& step : last_ends_) {
      if (step.value <= 0 || !covers(last_killed_, step.from)) continue;
      Timestamp& until = shown_until[std::llround(step.value)];
      until = std::max(until, step.to);
    }
    std::vector<Kill> exact;
    for (const auto& entry : shown_until) {
      const Timestamp at = entry.first;
      const auto same = std::ranges::find_if(kills, [&](const Kill& kill) {
        return kill.at >= at - kSameKill && kill.at <= entry.second + kLongestBackOff;
      });
      if (same != kills.end()) kills.erase(same);
      exact.push_back({.at = at, .limit = limit_at(limits_, at)});
    }
    exact.insert(exact.end(), kills.begin(), kills.end());
    return exact;
  }

  Steps killed_;
  Steps last_killed_;
  Steps last_ends_;
  Steps restarts_;
  Steps limits_;
  std::vector<Rise> rises_;
};

// cAdvisor's counter begins at 0 with each run, which mostly ends too soon to show its own kill.
std::vector<Kill> killed_processes(const Steps& events, const Steps& limits, Window window) {
  std::vector<Rise> rises = rises_of(events);
  if (events.empty()) return {};
  const Step& first = events.front();
  rises.push_back({0, first.from, static_cast<int>(std::min(first.value, kMostAtOnce))});
  const Timestamp end = std::ranges::max(events, {}, &Step::to).to;
  std::vector<Kill> kills;
  for (const Rise& rise : rises) {
    const bool ran_on = end > rise.at + kMinute || end >= window.end - kSameKill;
    // Under cgroup v2 all of a container's processes are killed together.
    kills.insert(kills.end(), ran_on ? rise.by : std::min(rise.by, 1),
                 {.at = rise.at,
                  .limit = limit_at(limits, rise.after == 0 ? rise.at : rise.after),
                  .of_child = ran_on,
                  .undated = rise.at - rise.after > kLongestBackOff});
  }
  return kills;
}

}  // namespace

void KillRecord::Track::add(const Sample& sample) {
  const Timestamp at = sample.ms / 1000;
  if (std::isnan(sample.value) || sample.value < 0 || sample.value > kMaxAmount) return;
  if (!steps_.empty()) {
    Step& last = steps_.back();
    if (at <= last.to) return;
    const Seconds usual = std::exchange(spacing_, std::min(at - last.to, 4 * kMinute));
    if (last.value == sample.value && at - last.to <= usual * 3 / 2 + kJitter) {
      last.to = at;
      return;
    }
  }
  steps_.push_back({at, at, sample.value});
}

std::vector<Kill> KillRecord::kills(const std::string& pod, Window window) const {
  std::set<std::string> uids = values_of(
      tracks_, "uid", {Signal::kKilled, Signal::kLastKilled, Signal::kLastEnd, Signal::kRestarts});
  const bool has_uids = !uids.contains("");
  if (!has_uids) uids = {""};
  std::vector<Kill> all;
  for (const std::string& uid : uids) {
    const std::vector<Kill> own = PodStates(tracks_, has_uids ? "uid" : "", uid).kills();
    all.insert(all.end(), own.begin(), own.end());
  }

  const std::vector<Kill> of_container = all;
  const Steps limits = steps_of(tracks_, Signal::kLimit);
  for (const std::string& run : values_of(tracks_, "id", {Signal::kOomEvents})) {
    const Steps events = steps_of(tracks_, Signal::kOomEvents, "id", run);
    for (const Kill& kill : killed_processes(events, limits, window)) {
      const auto is_same = [&](const Kill& other) {
        return other.at >= kill.at - kSameKill && other.at <= kill.at + kSameKill;
      };
      if (std::ranges::none_of(of_container, is_same)) all.push_back(kill);
    }
  }
  for (Kill& kill : all) kill.pod = pod;
  std::ranges::stable_sort(all, {}, &Kill::at);
  return all;
}

}  // namespace snug
