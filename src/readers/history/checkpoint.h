#pragma once

#include <span>
#include <utility>
#include <vector>

#include "history/sliding_summary.h"

namespace snug {

// How far a container's history goes. 0 stands for never.
struct Cursor {
  Timestamp since = 0;
  Timestamp read_until = 0;  // Prometheus has been asked for all from `since` to here.
  Timestamp data_until = 0;  // The end of its last minute of usage.
  Timestamp data_from = 0;   // Its first minute of usage.

  bool operator==(const Cursor&) const = default;
};

// All that the store keeps of one container.
struct Checkpoint {
  SlidingSummary usage;
  Timestamp read_until = 0;
  Timestamp sampled_until = 0;  // When the metrics API last gave any of its usage.
  // Each of these two comes with the last time of which it tells. A pod's status can go on showing
  // a kill for months.
  std::vector<std::pair<Timestamp, Kill>> kills;
  std::vector<std::pair<Timestamp, Hold>> holds;
  std::vector<Kill> witnessed;  // By a watch. In order of time.

  Cursor cursor() const;
  // The end of that pod's last minute. 0 if it has none.
  Timestamp end_of(PodId id) const;
  // The kills that Prometheus shows in `read`, which is new from `taken_from` on.
  void add_kills(std::span<const Kill> shown, Window read, Timestamp taken_from);
  void add_witnessed(const Kill& kill);
  void add_hold(const Hold& hold, Timestamp until);
  // Closes part of a day if its pods' minutes have grown too large to load at each refresh.
  void bound_open_minutes(Timestamp before);
  void drop_before(Timestamp day);

  bool operator==(const Checkpoint&) const = default;
};

// A closed day cannot be cut, so this is up to a day before `wanted`.
Timestamp start_of_view(const Checkpoint& checkpoint, Timestamp wanted);

// What one read of that window would give, with the kills that only a watch saw.
Summary view_of(Checkpoint checkpoint, Window window, const Workload& workload,
                const std::string& container);

}  // namespace snug
