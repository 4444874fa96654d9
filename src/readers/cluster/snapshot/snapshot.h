#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "base/warnings.h"
#include "cluster/scope.h"
#include "history/checkpoint.h"
#include "history/ledger.h"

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

// The same for the parts of a store. `name` is for the Error.
std::string encode_checkpoint(const Checkpoint& checkpoint);
Checkpoint decode_checkpoint(std::string_view bytes, const std::string& name);
std::string encode_closed_days(const Summary& closed);
Summary decode_closed_days(std::string_view bytes, const std::string& name);
std::string encode_ledger_page(const LedgerPage& page);
LedgerPage decode_ledger_page(std::string_view bytes, const std::string& name);
std::string encode_inventory(const Inventory& inventory);
Inventory decode_inventory(std::string_view bytes, const std::string& name);

}  // namespace snug
