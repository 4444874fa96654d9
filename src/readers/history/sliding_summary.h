#pragma once

#include <map>

#include "history/minutes.h"

namespace snug {

// One container's history, kept up to date from the new samples alone. A Slide adds each read.
//
// Which replica is the busiest depends on a whole day, so each pod's minutes are held until they
// are closed: 4 bytes a minute for each series. Closing at midnight gives what one Fold of all
// samples does, with the pods in order of id. Closing more often holds less, at the price that
// Summary::merge names.
struct SlidingSummary {
  Timestamp since = 0;  // The start of the first read, as Fold takes it.
  Timestamp closed_until = 0;
  Summary closed;
  std::map<std::pair<Timestamp, PodId>, PodUsage> open;  // By day and pod.

  // Minutes that come again replace the earlier ones, and those before `closed_until` are ignored.
  void add(PodId id, const PodUsage& pod);
  // Folds the minutes before `until` for good.
  void close(Timestamp until);
  Summary summary(Timestamp now) const;

  bool operator==(const SlidingSummary&) const = default;
};

// kNever if the summary does not have that pod.
Minute first_minute_of(PodId id, const Summary& summary);

}  // namespace snug
