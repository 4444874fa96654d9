// The sheets of results that are no Analysis.

#include <cmath>

#include "base/text.h"
#include "compare/compare.h"
#include "report/workbook/listing.h"

namespace snug {
namespace {

// The header and unit for a flat table's column, such as "before_cpu_request_millicores".
std::pair<std::string, CellUnit> heading_of(const Table& table, std::size_t column) {
  CellUnit unit = CellUnit::kProse;
  for (const Row& row : table.rows) {
    const std::optional<double>& number = row[column].number;
    if (number && unit != CellUnit::kDecimal)
      unit = *number == std::round(*number) ? CellUnit::kCount : CellUnit::kDecimal;
  }
  std::vector<std::string_view> words = split(table.columns[column].header, '_');
  if (words.size() > 1 && is_one_of(words.back(), {"millicores", "bytes"})) {
    unit = words.back() == "bytes" ? CellUnit::kBytes : CellUnit::kMillicores;
    words.pop_back();
  }
  for (std::string_view& word : words)
    word = word == "cpu" ? "CPU" : word == "percent" ? "(%)" : word;
  std::string header = join(words, " ");
  header.front() = static_cast<char>(std::toupper(header.front()));
  return {header, unit};
}

void add_change(SheetListing& out, const WorkloadChange& workload, const ContainerChange& own) {
  const auto add = [&](const std::string& header, CellUnit unit, const Doc& before,
                       const Doc& after) {
    out.add(header + " before", unit, before);
    out.add(header + " after", unit, after);
  };
  const auto add_measured = [&](const char* header, CellUnit unit, const Measured& values,
                                int scale) {
    const auto shown = [&](std::optional<double> value) {
      return value ? rounded(*value * scale, 2) : Doc();
    };
    add(header, unit, shown(values.before), shown(values.after));
  };
  const Resources before = own.resources.before.value_or(Resources{});
  const Resources after = own.resources.after.value_or(Resources{});
  out.add("Resource", CellUnit::kText, resource_named("", {workload.key, own.name}));
  out.add("Rolled out", CellUnit::kText, workload.rolled_out);
  out.add("New OOM kills", CellUnit::kCount, own.oom_kills);
  out.add("New restarts", CellUnit::kCount, own.restarts);
  add("Pods", CellUnit::kCount, workload.replicas.before, workload.replicas.after);
  add("CPU request", CellUnit::kMillicores, before.requests.cpu, after.requests.cpu);
  add("CPU limit", CellUnit::kMillicores, before.limits.cpu, after.limits.cpu);
  add("Mem request", CellUnit::kBytes, before.requests.memory, after.requests.memory);
  add("Mem limit", CellUnit::kBytes, before.limits.memory, after.limits.memory);
  add_measured("CPU used by all pods", CellUnit::kMillicores, own.used.cpu, 1);
  add_measured("Mem used by all pods", CellUnit::kBytes, own.used.memory, 1);
  add_measured("Throttled", CellUnit::kPercent, own.throttled, 100);
  out.end_row();
}

}  // namespace

SheetListing rollout_listing(const Rollout& rollout) {
  SheetListing out({"Rollout"});
  add_change(out, {}, {});
  for (const WorkloadChange& workload : rollout.workloads) {
    for (const ContainerChange& own : workload.containers) add_change(out, workload, own);
  }
  return out;
}

SheetListing flat_listing(const Table& table) {
  SheetListing out(
      {.name = "Results", .always_shown = table.rows.empty() ? table.columns.size() : 1});
  std::vector<std::pair<std::string, CellUnit>> headings;
  for (std::size_t column = 0; column < table.columns.size(); ++column) {
    const auto& [header, unit] = headings.emplace_back(heading_of(table, column));
    out.add(header, unit, {});
  }
  out.end_row();
  for (const Row& row : table.rows) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const Cell& cell = row[column];
      out.add(headings[column].first, headings[column].second,
              cell.type == Cell::Type::kText ? Doc(cell.words(true)) : Doc(cell.number));
    }
    out.end_row();
  }
  return out;
}

}  // namespace snug
