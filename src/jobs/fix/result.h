#pragma once

#include <string>
#include <vector>

#include "cost/money.h"
#include "cost/totals.h"
#include "fix/fix.h"
#include "sizing/advice.h"

namespace snug {

struct FixedFile {
  std::string path;
  bool is_new = false;
};

// The result of `fix`.
struct FixResult {
  FixPlan plan;
  std::vector<ChangeOutcome> outcomes;  // One for each change.
  std::vector<QosChange> qos_changes;   // Of the changes that were made.
  std::vector<Advice> rows;             // Of the changed workloads, suggesting what was written.
  Totals totals;                        // Of those rows, as is the money.
  MoneyTotal money;
  Pricing pricing;
  const History* history = nullptr;
  std::vector<FixedFile> files;
  std::string diff;
  bool is_diff_redacted = false;
  std::string apply_in;  // Where `git apply` must run, if not in the working folder.
  bool is_written = false;
};

// Those that apply the changes. Cuts come last, so that none ever runs beside its autoscaler's old
// target.
std::vector<std::string> commands_in_order(const FixResult& result);

}  // namespace snug
