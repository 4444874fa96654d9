#pragma once

#include <map>
#include <string>
#include <vector>

#include "history/prometheus/series.h"
#include "history/summary.h"

namespace snug {

// The series that tell of one container's OOM kills, under one pod name.
class KillRecord {
 public:
  enum class Signal : std::uint8_t {
    kKilled,      // 1 while it is down after a kill.
    kLastKilled,  // 1 from a kill until another run ends in another way.
    kLastEnd,     // When the last run ended.
    kRestarts,
    kOomEvents,  // cAdvisor's count of the processes that were killed in one run.
    kLimit,
  };

  // One series, kept as its changes. A missed scrape ends a step too.
  class Track {
   public:
    struct Step {
      Timestamp from;
      Timestamp to;
      double value;
    };

    void add(const Sample& sample);
    const std::vector<Step>& steps() const { return steps_; }

   private:
    std::vector<Step> steps_;
    Seconds spacing_ = 4 * kMinute;
  };

  // Each signal's series, by their labels.
  using Tracks = std::map<Signal, std::map<Labels::Entries::Items, Track>>;

  Track& track(Signal signal, const Labels& labels) { return tracks_[signal][labels.entries]; }

  // Each kill once, in order of time.
  std::vector<Kill> kills(const std::string& pod, Window window) const;

 private:
  Tracks tracks_;
};

}  // namespace snug
