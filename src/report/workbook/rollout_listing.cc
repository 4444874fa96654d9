#include "report/workbook/rollout_listing.h"

#include <string>
#include <utility>

#include "report/views/summary.h"

namespace snug {

SheetListing rollout_listing(const Doc& document) {
  using enum ListedField::Unit;
  Doc rows = Doc::list();
  for (const Doc& workload : document["rollout"]["workloads"]) {
    for (Doc row : workload["containers"]) {
      row.set("name", workload_named(workload) + "/" + row["container"].text());
      row.set("rolled_out", workload["rolled_out"]);
      row.set("replicas", workload["replicas"]);
      rows.push(std::move(row));
    }
  }
  ListingPlan plan{.name = "Rollout",
                   .fields = {{"Resource", kText, "name"},
                              {"Rolled out", kText, "rolled_out"},
                              {"New OOM kills", kCount, "new_oom_kills"},
                              {"New restarts", kCount, "new_restarts"}}};
  const auto add = [&](const char* header, ListedField::Unit unit, const char* key,
                       const char* inner = "") {
    for (const char* side : {"before", "after"}) {
      plan.fields.push_back(
          {std::string(header) + " " + side, unit, std::string(key) + "." + side + inner});
    }
  };
  add("Pods", kCount, "replicas");
  add("CPU request", kMillicores, "resources", ".cpu_request_millicores");
  add("CPU limit", kMillicores, "resources", ".cpu_limit_millicores");
  add("Mem request", kBytes, "resources", ".memory_request_bytes");
  add("Mem limit", kBytes, "resources", ".memory_limit_bytes");
  add("CPU used by all pods", kMillicores, "cpu_used_millicores");
  add("Mem used by all pods", kBytes, "memory_used_bytes");
  add("Throttled", kPercent, "throttled_percent");
  return {std::move(plan), rows, document};
}

}  // namespace snug
