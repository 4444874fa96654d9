#pragma once

#include "history/fold.h"
#include "history/sliding_summary.h"

namespace snug {

// Adds one read to a SlidingSummary. Days that are over are folded as their pods come, so a read of
// weeks holds no more in memory than a Fold does. A read may cover any time, known or not, and
// nothing counts twice.
class Slide {
 public:
  // Only the minutes of `taken` count. Days before `close_before`, a midnight, are closed.
  Slide(SlidingSummary& sliding, Window taken, Timestamp close_before);

  // Each pod once.
  void add(PodId id, const PodUsage& pod);
  void finish();

 private:
  void add_to_closed_time(PodId id, const PodUsage& pod);
  void close_pod(PodId id, PodUsage fresh);
  void keep_peak_without_minutes(const Summary& folded);

  SlidingSummary& sliding_;
  Window taken_;
  Timestamp known_since_;
  Timestamp close_before_;
  Fold earlier_;  // Of the time before all that is closed.
  Fold later_;
  DayPeak highest_;  // Of those in `later_`.
};

}  // namespace snug
