#include "report/combined.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/json.h"
#include "report/views/money.h"
#include "report/views/summary.h"
#include "report/views/totals.h"

namespace snug {
namespace {

struct ClusterValue {
  const std::string& cluster;
  const Doc& value;
};
using ClusterValues = std::vector<ClusterValue>;

const Doc& value_of(const ClusterValue& one) { return one.value; }

// The numbers under these keys are sums. Others, such as rates, hold only where all clusters agree.
constexpr std::string_view kSummed[] = {"totals", "pool_totals", "cost", "coverage", "in_baseline"};

// A list of things in a cluster, and not of notes or of the policy's rules.
bool lists_entries(const Doc& value) {
  return value.is_list() && !is_one_of(value.key(), {"notes", "rules"});
}

Doc with_cluster(const std::string& cluster, const Doc& entry) {
  Doc made = Doc::map({{"cluster", cluster}});
  for (const Doc& field : entry) made.push(field);
  return made;
}

Doc joined_lists(const ClusterValues& lists) {
  Doc joined = Doc::list();
  std::vector<std::string> seen;
  for (const auto& [cluster, list] : lists) {
    for (const Doc& item : list) {
      if (lists_entries(list) && item.is_map()) {
        joined.push(with_cluster(cluster, item));
      } else if (std::string text = to_json(item); !has(seen, text)) {
        seen.push_back(std::move(text));
        joined.push(item);
      }
    }
  }
  return joined;
}

Doc sum_of(const ClusterValues& numbers) {
  double sum = 0;
  for (const ClusterValue& one : numbers) sum += one.value.number().value_or(0);
  return sum == std::round(sum) ? Doc(std::llround(sum)) : money_document(sum);
}

std::vector<std::string> keys_of(const ClusterValues& maps) {
  std::vector<std::string> keys;
  for (const ClusterValue& one : maps) {
    for (const Doc& field : one.value) {
      if (!has(keys, field.key())) keys.push_back(field.key());
    }
  }
  return keys;
}

// A value that one cluster does not know is unknown for all, and never a lower sum.
Doc merged(const ClusterValues& values, bool summed) {
  const Doc& first = values.front().value;
  const auto all = [&](auto holds) { return std::ranges::all_of(values, holds, value_of); };
  if (!all([&](const Doc& value) { return value.type() == first.type(); })) return {};
  if (first.is_list()) return joined_lists(values);
  if (summed && first.type() == Doc::Type::kNumber) return sum_of(values);
  if (!first.is_map()) {
    return all([&](const Doc& value) { return value.text() == first.text(); }) ? first : Doc();
  }
  Doc map = Doc::map();
  for (const std::string& key : keys_of(values)) {
    ClusterValues inner;
    for (const auto& [cluster, value] : values) {
      // A part of `report` that does not apply to a cluster adds nothing.
      if (value.find("left_out") != nullptr && value.find(key) == nullptr) continue;
      // A cluster with no Fargate pods may have no price, and costs nothing at any.
      const bool is_idle = value.key() == "totals" && value["billed_pods"].integer() == 0;
      if (!is_idle || !value[key].is_null()) inner.push_back({cluster, value[key]});
    }
    map.set(key, inner.empty() ? Doc() : merged(inner, summed || has(kSummed, key)));
  }
  return map;
}

Doc without_entries(const Doc& value) {
  if (!value.is_map()) return value;
  Doc map = Doc::map();
  for (const Doc& field : value) {
    if (!lists_entries(field) && field.key() != "rules")
      map.set(field.key(), without_entries(field));
  }
  return map;
}

Doc cluster_document(const ClusterReport& part) {
  Doc made =
      with_cluster(part.cluster, part.report ? without_entries(part.report->document) : Doc());
  made.set("complete", part.complete);
  made.set("absent_because", text_or_null(part.absent_because));
  return made;
}

struct Figure {
  const char* header;
  const char* path;
  Cell::Type type;
};

// Each command's document has some of these.
constexpr Figure kFigures[] = {
    {"Containers", "totals.containers", Cell::Type::kCount},
    {"CPU now", "totals.current.cpu_request_millicores", Cell::Type::kCpu},
    {"CPU suggested", "totals.suggested.cpu_request_millicores", Cell::Type::kCpu},
    {"Memory now", "totals.current.memory_request_bytes", Cell::Type::kMemory},
    {"Memory suggested", "totals.suggested.memory_request_bytes", Cell::Type::kMemory},
    {"Workloads", "owners.totals.workloads", Cell::Type::kCount},
    {"CPU now", "owners.totals.cpu_request_millicores", Cell::Type::kCpu},
    {"CPU suggested", "owners.totals.suggested_cpu_request_millicores", Cell::Type::kCpu},
    {"Memory now", "owners.totals.memory_request_bytes", Cell::Type::kMemory},
    {"Memory suggested", "owners.totals.suggested_memory_request_bytes", Cell::Type::kMemory},
    {"Change a month", "cost.monthly_change", Cell::Type::kMoney},
    {"Within reach", "cost.monthly_change_within_reach", Cell::Type::kMoney},
    {"Nodes", "pool_totals.nodes", Cell::Type::kCount},
    {"Nodes a month", "pool_totals.monthly", Cell::Type::kMoney},
    {"Cheapest: nodes", "pool_totals.best_nodes", Cell::Type::kCount},
    {"Cheapest: a month", "pool_totals.best_monthly", Cell::Type::kMoney},
    {"Workloads", "coverage.workloads", Cell::Type::kCount},
    {"Containers", "coverage.containers", Cell::Type::kCount},
    {"No CPU request", "coverage.cpu.no_request", Cell::Type::kCount},
    {"No memory request", "coverage.memory.no_request", Cell::Type::kCount},
    {"Billed pods", "fargate.totals.billed_pods", Cell::Type::kCount},
    {"Cost a month", "fargate.totals.monthly_cost", Cell::Type::kMoney},
    {"Waste a month", "fargate.totals.monthly_waste", Cell::Type::kMoney},
};

Cell cell_of(const Figure& figure, const Doc& document) {
  const std::optional<double> number = document.at_path(figure.path).number();
  if (figure.type == Cell::Type::kCount) return count_cell(number);
  if (figure.type != Cell::Type::kMoney) {
    return total_cell(figure.type == Cell::Type::kCpu ? Resource::kCpu : Resource::kMemory, number);
  }
  const Doc& prices = document.at_path(
      std::string_view(figure.path).starts_with("fargate.") ? "fargate.prices" : "cost");
  const Cell cell = money_cell(number, prices["currency"].text());
  return contains(figure.path, "change") ? with_sign(cell) : cell;
}

Section overall_section(const ClusterValues& documents, const Doc& all) {
  Table table{.columns = {{"Cluster", Column::Kind::kName}}};
  for (const ClusterValue& one : documents) table.rows.push_back({text_cell(one.cluster)});
  table.rows.push_back({text_cell("Total", Tone::kStrong)});
  for (const Figure& figure : kFigures) {
    const auto knows = [&](const Doc& document) {
      return !document.at_path(figure.path).is_null();
    };
    if (std::ranges::none_of(documents, knows, value_of)) continue;
    if (std::ranges::count(table.columns, figure.header, &Column::header) > 0) continue;
    table.columns.push_back({figure.header, Column::Kind::kNumber});
    for (std::size_t index = 0; index < documents.size(); ++index) {
      table.rows[index].push_back(cell_of(figure, documents[index].value));
    }
    table.rows.back().push_back(toned(cell_of(figure, all), Tone::kStrong));
  }
  Section section{.title = kAllClustersTitle};
  if (table.columns.size() > 1) section.blocks.emplace_back(std::move(table));
  return section;
}

void add_part(Report& whole, const std::string& cluster, Report own) {
  whole.title = own.title;
  whole.fails = whole.fails || own.fails;
  for (const auto& containers : own.containers)
    whole.containers.push_back({cluster, containers.list});
  std::optional<std::string> chapter;
  for (Section& section : own.sections) {
    if (section.chapter == kSummaryChapter) continue;
    if (std::exchange(chapter, section.chapter) != section.chapter) {
      whole.sections.push_back(
          {.blocks = {Paragraph{"Cluster " + cluster, Tone::kStrong}}, .chapter = section.chapter});
    }
    if (!section.title.empty()) section.title = cluster + ": " + section.title;
    whole.sections.push_back(std::move(section));
  }
  // In `report`, a cluster with no history has another table.
  const auto width = whole.flat.columns.size();
  if (width > own.flat.columns.size() + 1) return;
  if (width < own.flat.columns.size() + 1) whole.flat = {};
  whole.flat.columns = own.flat.columns;
  whole.flat.columns.insert(whole.flat.columns.begin(), {"cluster"});
  for (Row& row : own.flat.rows) {
    row.insert(row.begin(), text_cell(cluster));
    whole.flat.rows.push_back(std::move(row));
  }
}

}  // namespace

Report combined_report(std::vector<ClusterReport> parts) {
  ClusterValues documents;
  Doc clusters = Doc::list();
  for (const ClusterReport& part : parts) {
    if (part.report) documents.push_back({part.cluster, part.report->document});
    clusters.push(cluster_document(part));
  }
  Report whole{.document = merged(documents, false)};
  whole.document.set("clusters", std::move(clusters));
  Section overall = overall_section(documents, whole.document);
  for (ClusterReport& part : parts) {
    if (part.report) {
      add_part(whole, part.cluster, std::move(*part.report));
    } else {
      overall.blocks.emplace_back(
          Paragraph{fmt::format("{} is left out: {}.", part.cluster, part.absent_because),
                    part.complete ? Tone::kDim : Tone::kDanger});
    }
  }
  if (whole.document.find("summary") != nullptr) {
    overall.chapter = kSummaryChapter;
    whole.sections.push_back(std::move(overall));
    add_summary(whole);
  } else if (!overall.blocks.empty()) {
    whole.sections.push_back(std::move(overall));
  }
  return whole;
}

}  // namespace snug
