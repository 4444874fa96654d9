#pragma once

#include <map>
#include <optional>
#include <vector>

#include "history/summary.h"

namespace snug {

// One change of a container's size: what snug predicted, and what followed.
struct LedgerEntry {
  Timestamp at = 0;
  bool is_resize = false;  // Otherwise it came with a rollout.
  Resources before;
  Resources after;
  int replicas = 0;
  std::optional<PerResource<double>> rates;  // Of an hour, for a core and a GiB.
  bool was_advised = false;                  // snug expected no kill and no new throttling.

  // Up to `until`: a week, or the next change.
  Timestamp until = 0;
  Total reserved_before;  // By all its pods.
  Total reserved_after;
  int kills = 0;
  std::optional<double> throttled_before;  // Shares of CFS periods.
  std::optional<double> throttled_after;
  int reverts = 0;

  bool operator==(const LedgerEntry&) const = default;
};

// A container's entries, and what the last refresh saw, to tell the next change by.
struct LedgerPage {
  std::vector<LedgerEntry> entries;
  std::optional<Resources> deployed;  // Nothing before the first refresh.
  std::optional<Resources> suggested;
  std::optional<Resources> resized;  // snug's last wish for its pods.
  Timestamp reverted_at = 0;
  Total reserved;

  bool operator==(const LedgerPage&) const = default;
};

using Ledger = std::map<ContainerKey, std::vector<LedgerEntry>>;  // Only those with entries.

}  // namespace snug
