#pragma once

#include <map>

#include "history/minutes.h"

namespace snug {

// One container's history, kept up to date from the new samples alone. A refresh goes:
//
//   for each pod:  sliding.add(id, usage.part(from / kMinute));
//   sliding.close(midnight_before(from));
//   sliding.closed.drop_before(now - retention);
//   advise on sliding.summary(now)
//
// `from` lies before the last refresh by as long as a sample may be late. The read begins at least
// two scrapes and ten minutes before that, because a rate needs the sample before it and a series
// that a read cuts off may look like a start. Kills are merged into `closed` as a Summary of their
// own. encode_checkpoint saves all of it.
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

}  // namespace snug
