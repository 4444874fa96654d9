#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/warnings.h"
#include "cluster/scope.h"
#include "history/sliding_summary.h"

namespace snug {

// Raised only when an older release would misread a newer file. A new field does not raise it.
constexpr std::uint32_t kSnapshotVersion = 2;

// All that one run read, as docs/reference/rollouts.md describes it.
struct Snapshot {
  Timestamp taken_at = 0;
  std::string context;
  Scope scope;

  bool has_objects = true;  // False for a usage file alone.
  Inventory inventory;
  Warnings object_warnings;

  History history;
  std::vector<WorkloadKey> history_of;  // The workloads whose history was asked for.
  Warnings history_warnings;
};

// The bytes of the file. Throws Error if it would be too large to open again.
std::string encode_snapshot(const Snapshot& snapshot);

// Throws an Error that names `path` unless the bytes are a whole snapshot with sound values.
Snapshot decode_snapshot(std::string_view bytes, const std::string& path);

// The same for one container's history, which can then go on where it was. `name` is for the Error.
std::string encode_checkpoint(const SlidingSummary& sliding);
SlidingSummary decode_checkpoint(std::string_view bytes, const std::string& name);

}  // namespace snug
