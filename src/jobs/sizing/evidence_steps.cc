// A raise needs hours of history. A cut needs the workload's whole week, and this holds it
// otherwise.

#include <fmt/format.h>

#include <algorithm>
#include <bitset>

#include "base/text.h"
#include "sizing/draft.h"
#include "sizing/thresholds.h"

namespace snug {
namespace {

constexpr int kHoursInWeek = 7 * 24;
constexpr int kHoursNeeded = kDaysToSeeAWeek * 24;
// Two days, less what a scrape or two may miss.
constexpr std::size_t kHoursToFollow = 46;
constexpr int kWorkingDays = 5;
constexpr Seconds kOldestToFixFrom = 14 * kDay;

using Hours = std::bitset<kHoursInWeek>;
using Periods = std::vector<const Period*>;

std::size_t hour_of_week(Timestamp at) { return at / kHour % kHoursInWeek; }

// Those in which this resource itself has samples.
Periods periods_with(const Summary& summary, Resource which) {
  Periods found;
  for (const Period& period : summary.periods) {
    if (period.minutes_of[which] > 0) found.push_back(&period);
  }
  return found;
}

Periods with_members(Periods periods, int members) {
  std::erase_if(periods,
                [&](const Period* one) { return members > 1 && one->replicas <= members - 0.5; });
  return periods;
}

Hours hours_of(const Periods& periods) {
  Hours hours;
  for (const Period* period : periods) hours.set(hour_of_week(period->start()));
  return hours;
}

// A leader and its standby differ, so each must have been seen.
int members_to_see(const Workload& workload) {
  if (!is_one_of(workload.key.kind, {"StatefulSet", "StrimziPodSet", "Cluster", "Prometheus",
                                     "Alertmanager", "ThanosRuler", "Elasticsearch", "Kafka"})) {
    return 1;
  }
  int members = workload.replicas;
  for (const Hpa* hpa : workload.hpas) members = std::min(members, hpa->min_replicas);
  return std::max(members, 1);
}

// New pods after each nightly pause show that it was scaled down. A gap in the scrapes has the same
// pods on both sides.
bool sleeps_at_night(const Summary& summary) {
  constexpr int kFewestNights = 4;
  int nights = 0;
  int pauses = 0;
  double replicas = 0;
  const Period* before = nullptr;
  for (const Period& period : summary.periods) {
    const Seconds pause = before == nullptr ? 0 : period.start() - before->end();
    pauses += pause > 0 ? 1 : 0;
    nights += pause >= 4 * kHour && pause < kDay ? 1 : 0;
    replicas += period.replicas / static_cast<double>(summary.periods.size());
    before = &period;
  }
  return nights >= kFewestNights && summary.pods >= 0.9 * (pauses + 1) * replicas;
}

// It has no samples between its runs, and that is no gap in the history.
bool runs_at_times(const Draft& draft) {
  return draft.runs_to_completion() ||
         std::ranges::count(draft.workload.hpas, 0, &Hpa::min_replicas) > 0 ||
         (members_to_see(draft.workload) == 1 && sleeps_at_night(draft.summary()));
}

std::string date_of(Timestamp at) { return format_rfc3339(at).substr(0, 10); }

std::string when_ready(const Draft& draft, Timestamp ready) {
  if (draft.window.end - draft.window.start < kDaysToSeeAWeek * kDay) {
    return "Give --history 7d or more, or add --allow-short-history.";
  }
  return fmt::format(
      "If the history goes on, the cut can be made on {}. --allow-short-history makes it now.",
      date_of(ready));
}

void hold_if_stopped(Draft& draft, Resource which, Timestamp last, Seconds usual_pause) {
  if (draft.window.end - last <= std::max(kDay, usual_pause + kHour)) return;
  draft.hold(
      which, "samples stopped",
      fmt::format("Its {} samples end at {}, {} before the history does, so they may not "
                  "be of what runs today. The cut can be made once it has new ones.",
                  name_of(which), format_time(last), format_duration(draft.window.end - last)));
}

void weigh_runs(Draft& draft, Resource which, const Periods& periods) {
  std::vector<Seconds> pauses{0};
  std::bitset<7> weekdays;
  for (std::size_t at = 0; at < periods.size(); ++at) {
    weekdays.set(hour_of_week(periods[at]->start()) / 24);
    const Seconds pause = at == 0 ? 0 : periods[at]->start() - periods[at - 1]->end();
    if (pause > 0) pauses.push_back(pause);
  }
  std::ranges::sort(pauses);
  // An init container runs only when a pod starts.
  const bool is_init = draft.container.role == Role::kInit && !draft.workload.is_batch;
  if (!is_init) hold_if_stopped(draft, which, periods.back()->end(), pauses.back());

  const Seconds span = periods.back()->end() - periods.front()->start();
  const Controller* controller = draft.workload.controller;
  const bool runs_daily =
      !is_init && (!draft.workload.is_batch || pauses[pauses.size() / 2] <= kDay ||
                   (controller != nullptr && controller->runs_daily));
  const int days = static_cast<int>(weekdays.count());
  if (draft.settings.allow_short_history ||
      (span >= kDaysToSeeAWeek * kDay && (!runs_daily || days >= kWorkingDays))) {
    return;
  }
  const Seconds missing =
      std::max(kDaysToSeeAWeek * kDay - span, runs_daily ? (kWorkingDays - days) * kDay : 0);
  draft.hold(which, "under a week",
             fmt::format("Its runs span {}, on {} of the week, and a cut needs a week of them. {}",
                         format_duration(span), count_of(days, "day"),
                         when_ready(draft, draft.window.end + missing)));
}

void weigh_hours(Draft& draft, Resource which, const Periods& periods) {
  hold_if_stopped(draft, which, periods.back()->end(), 0);
  const int members = members_to_see(draft.workload);
  const Periods whole = with_members(periods, members);
  Hours hours = hours_of(whole);
  const std::size_t seen = hours.count();
  if (draft.settings.allow_short_history) return;
  const bool can_follow = draft.follows && seen >= kHoursToFollow;
  if (draft.follows && seen < kHoursNeeded) {
    // Only a request can be raised again in time.
    if (which == Resource::kMemory)
      draft.hold_limit("under a week", "A limit needs a week of history.");
    if (!can_follow) {
      return draft.hold(
          which, "under two days",
          fmt::format("Its {} has samples in {}, and the loop lowers a request after two days.",
                      name_of(which), count_of(static_cast<int>(seen), "hour")));
    }
  }
  if (seen >= kHoursNeeded || can_follow) {
    if (periods.back()->end() - whole.back()->end() <= kDay) return;
    return draft.hold(which, "members unseen",
                      fmt::format("Its {} members can differ, and the history last has them all at "
                                  "{}. The cut can be made once each has new samples.",
                                  members, format_time(whole.back()->end())));
  }
  if (hours_of(periods).count() >= kHoursNeeded) {
    return draft.hold(
        which, "members unseen",
        fmt::format("Its {} members can differ, and the history has them all in only {} of the "
                    "week's {} hours. The cut can be made once it has a week of each.",
                    members, seen, kHoursInWeek));
  }
  Timestamp ready = draft.window.end;
  while (hours.count() < kHoursNeeded) hours.set(hour_of_week(ready += kHour));
  draft.hold(
      which, "under a week",
      fmt::format("Its {} has samples in {} of the week's {} hours, and a cut needs {}. {}",
                  name_of(which), seen, kHoursInWeek, kHoursNeeded, when_ready(draft, ready)));
}

bool cpu_has_frozen(const Summary& summary) {
  const Periods periods = periods_with(summary, Resource::kCpu);
  if (periods.empty()) return false;
  const Timestamp since = summary.periods.back().end() - kDay;
  return periods.back()->end() > since && std::ranges::all_of(periods, [&](const Period* period) {
           return period->end() <= since || period->cpu_peak == 0;
         });
}

// No process runs on nothing. A frozen counter and some sandboxed runtimes report that.
void hold_zeros(Draft& draft) {
  const Usage& usage = *draft.advice.usage;
  if (usage.cpu_p95 == 0 || cpu_has_frozen(draft.summary())) {
    draft.hold(Resource::kCpu, "CPU reads zero",
               "Its CPU reads zero, which is no measurement. The cut can be made once the source "
               "reports its CPU.");
  }
  if (usage.memory_max != 0) return;
  const char* reason =
      "Every memory sample is zero, which is no measurement. The cut can be made once the source "
      "reports its memory.";
  draft.hold(Resource::kMemory, "memory reads zero", reason);
  if (!draft.advice.current_known) draft.hold_limit("memory reads zero", reason);
}

void hold_short_runs(Draft& draft, const Aggregate& seen) {
  if (!draft.runs_to_completion()) return;
  if (seen.short_runs * 10 <= seen.runs && seen.minutes.memory > 2 * seen.runs) return;
  const char* fact =
      "Its runs are about as short as a scrape interval, so samples miss their peak.";
  draft.caution("short runs", fact);
  draft.hold(Resource::kMemory, "short runs",
             fmt::format("{} The cut can be made with more frequent samples.", fact));
}

void hold_if_old(Draft& draft, Resource which) {
  const auto& today = draft.settings.today;
  if (!today || *today - draft.window.end <= kOldestToFixFrom) return;
  draft.hold(which, "old history",
             fmt::format("The history ended on {}, {} ago. Give newer usage, or choose that time "
                         "with --end.",
                         date_of(draft.window.end), format_duration(*today - draft.window.end)));
}

}  // namespace

void weigh_evidence(Draft& draft, const Aggregate& seen) {
  if (!draft.advice.suggested || !draft.advice.usage) return;
  hold_zeros(draft);
  hold_short_runs(draft, seen);
  if (!draft.advice.current_known) return;
  for (const Resource which : kResources) {
    if (!draft.is_measured(which)) continue;
    hold_if_old(draft, which);
    const Periods periods = periods_with(draft.summary(), which);
    if (periods.empty()) {
      draft.hold(which, "under a week", "The cut can be made once it has a week of samples.");
    } else {
      (runs_at_times(draft) ? weigh_runs : weigh_hours)(draft, which, periods);
    }
  }
}

}  // namespace snug
