#include "report/views/advice.h"

#include <fmt/format.h>

#include <cmath>
#include "report/views/jobs.h"

namespace snug {
namespace {

Doc number_document(double number) {
  return number == std::floor(number) && std::abs(number) < 1e18
             ? Doc(std::llround(number))
             : Doc(std::round(number * 1e4) / 1e4);
}

}  // namespace

Doc about(const WorkloadKey& key) {
  return Doc::map({{"namespace", key.ns}, {"kind", key.kind}, {"workload", key.name}});
}

Doc with(Doc map, std::initializer_list<Doc::Entry> more) {
  for (const Doc::Entry& entry : more) map.set(entry.key, std::move(entry.value));
  return map;
}

Doc document_of(const Fields& fields) {
  Doc document = Doc::map();
  for (const auto& [name, cell] : fields) {
    document.set(name, cell.number ? number_document(*cell.number) : text_or_null(cell.text));
  }
  return document;
}

void add_flat_row(Table& table, Fields fields) {
  const bool is_first = table.columns.empty();
  Row& row = table.rows.emplace_back();
  for (auto& [header, cell] : fields) {
    if (is_first) {
      table.columns.push_back(
          {header, cell.type == Cell::Type::kText ? Column::kText : Column::kNumber});
    }
    row.push_back(std::move(cell));
  }
}

Cell share_cell(std::optional<double> percent) {
  Cell cell = percent_cell(percent);
  if (percent > 0) cell.text = percent < 0.05 ? "<0.1%" : fmt::format("{:.1f}%", *percent);
  return cell;
}

Fields score_fields(const Score& score) {
  const Shares shares = shares_of(score);
  return {
      {"cpu_request_millicores", amount_cell(Resource::kCpu, score.reserved.cpu)},
      {"cpu_slack_percent", share_cell(shares.slack.cpu)},
      {"cpu_time_above_request_percent", share_cell(shares.cpu_time_above)},
      {"cpu_demand_above_request_percent", share_cell(shares.cpu_demand_above)},
      {"memory_request_bytes", amount_cell(Resource::kMemory, score.reserved.memory)},
      {"memory_slack_percent", share_cell(shares.slack.memory)},
      {"memory_limit_bytes", amount_cell(Resource::kMemory, score.memory_limits)},
      {"days", count_cell(score.days)},
      {"days_above_request", count_cell(score.days_above_request)},
      {"days_above_request_percent", share_cell(shares.days_above_request)},
      {"days_above_limit", count_cell(score.days_above_limit)},
      {"days_above_limit_percent", share_cell(shares.days_above_limit)},
  };
}

}  // namespace snug
