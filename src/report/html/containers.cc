#include "report/html/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "cluster/served_history.h"
#include "kube/ownership.h"
#include "report/html/markup.h"
#include "report/html/tables.h"
#include "report/views/advice.h"
#include "report/views/jobs.h"
#include "report/views/money.h"

namespace snug::html {
namespace {

// assets/containers.js has the same number.
constexpr std::size_t kBatch = 200;
constexpr std::size_t kPlainDetailBytes = 256 * 1024;
// The levels of all charts together. Each takes a little over a byte of the page.
constexpr std::size_t kMostLevels = 5'200'000;

int thinning_for(std::span<const Entry> entries) {
  std::size_t levels = 0;
  for (const Entry& entry : entries) {
    for (const PackedChart& chart : entry.charts) levels += chart.size();
  }
  return static_cast<int>(levels / kMostLevels) + 1;
}

std::string part_of(const Section& section) {
  return section.blocks.empty() ? "" : section_of(section, 3, Tables::kFixed);
}

std::string charts_of(const Entry& entry, int thinning) {
  std::string figures;
  for (const PackedChart& chart : entry.charts) figures += figure_of(thinned(chart, thinning));
  if (figures.empty()) return text_element("p", "dim", "There is no history of it to draw.");
  return element("div", "pair", figures);
}

std::string evidence_of(const Advice& advice) {
  std::string markup = part_of(reasons_section(advice));
  Table facts = facts_table(advice);
  if (const auto& holdout = advice.evidence.holdout) {
    markup += part_of(backtest_section(*holdout));
    std::erase_if(facts.rows, [](const Row& row) { return row.front().text == kHoldoutTopic; });
  }
  if (!facts.rows.empty()) markup += part_of({.blocks = {std::move(facts)}});
  return markup;
}

std::string change_of(const Advice& advice) {
  std::string markup;
  if (advice.suggested)
    markup = part_of(yaml_section(advice)) + part_of({.blocks = {numbers_table(advice)}});
  if (advice.current_known) {
    markup += part_of({.title = "Where to change it", .blocks = {owner_paragraph(advice.owner)}});
  }
  return markup;
}

constexpr std::size_t kPageSize = 50;

// The workload and container, over where they are.
std::string name_of(const Entry& entry) {
  const Advice& advice = *entry.advice;
  const WorkloadKey& workload = advice.key.workload;
  std::vector<std::string_view> places = {entry.cluster, workload.ns, workload.kind,
                                          advice.role == Role::kInit ? "init container" : ""};
  std::erase(places, "");
  return element("span", "who",
                 text_element("b", "", workload.name) + " / " + escaped(advice.key.container) +
                     " " + text_element("small", "", join(places, " · ")));
}

// The columns after the name and the status.
Table values_of(std::span<const Entry> entries) {
  Table table{{{"CPU request", Column::kNumber},
               {"CPU limit", Column::kNumber},
               {"Mem request", Column::kNumber},
               {"Mem limit", Column::kNumber},
               {"Pods", Column::kNumber},
               {"A month", Column::kNumber},
               {"Confidence", Column::kText}}};
  for (const Entry& entry : entries) {
    const Advice& advice = *entry.advice;
    Row& row = table.rows.emplace_back(change_cells(advice));
    Cell confidence = confidence_cell(advice);
    if (advice.suggested) confidence.number = static_cast<int>(advice.evidence.confidence);
    row.insert(row.end(), {count_cell(advice.replicas), monthly_change_cell(advice, *entry.pricing),
                           confidence});
  }
  return table;
}

void add_status(LiveTable& table, const Entry& entry) {
  const Cell status = status_cell(*entry.advice);
  std::string why = reasons_cell(*entry.advice).text;
  if (!entry.advice->owner.changeable) why = "out of reach" + (why.empty() ? "" : "; " + why);
  table.add_cell(text_element("span", fmt::format("pill {}", class_of(status.tone)), status.text) +
                     (why.empty() ? "" : " " + text_element("small", "", why)),
                 printable(status.text + " " + why));
}

// In the order of the filters.
Doc tags_of(const Entry& entry) {
  const Advice& advice = *entry.advice;
  Doc tags = Doc::list();
  const auto add = [&](const std::vector<std::string>& values) {
    Doc list = Doc::list();
    for (const std::string& value : values) {
      if (!value.empty()) list.push(printable(value));
    }
    tags.push(std::move(list));
  };
  add({std::string(entry.cluster)});
  add({advice.key.workload.ns});
  add(advice.pools);
  add({advice.current_known ? manager_in_words(advice.owner) : ""});
  add({status_cell(advice).text});
  return tags;
}

// What each row opens to, as data in batches that the script unpacks only when one is opened.
std::string details_of(std::span<const Entry> entries) {
  const int thinning = thinning_for(entries);
  std::string markup;
  for (std::size_t first = 0; first < entries.size(); first += kBatch) {
    Doc batch = Doc::list();
    for (const Entry& entry : entries.subspan(first, std::min(kBatch, entries.size() - first))) {
      batch.push(charts_of(entry, thinning) +
                 element("div", "pair",
                         element("div", "", evidence_of(*entry.advice)) +
                             element("div", "", change_of(*entry.advice))));
    }
    markup += data_element("details", batch, kPlainDetailBytes);
  }
  return markup;
}

}  // namespace

std::vector<Entry> entries_of(const Report& report) {
  std::vector<Entry> entries;
  for (const NamedAnalysis& one : report.analyses) {
    const Analysis& analysis = *one.analysis;
    if (!analysis.has(Job::kRecommend)) continue;
    for (const Advice* advice : analysis.ranking->rows) {
      Entry& entry = entries.emplace_back(Entry{advice, &analysis.advice.pricing, one.cluster});
      for (const Chart& chart : usage_charts(*advice, history_of(*analysis.state, advice->key))) {
        entry.charts.push_back(packed(chart));
      }
    }
  }
  std::ranges::stable_sort(entries, {}, [](const Entry& entry) {
    const Advice& advice = *entry.advice;
    return std::tuple(!advice.in_danger(), !advice.is_being_hurt(), advice.basis != Basis::kOom);
  });
  for (std::size_t index = 0; index < entries.size(); ++index) entries[index].id = index;
  return entries;
}

std::string containers_of(std::span<const Entry> entries) {
  const Table values = values_of(entries);
  const std::vector<std::size_t> shown = values.shown_columns(true);
  std::vector<Column> columns = {{"Container", Column::kName}, {"Status", Column::kNote}};
  for (const std::size_t index : shown) columns.push_back(values.columns[index]);

  LiveTable table(columns,
                  {"container", kPageSize, {"Cluster", "Namespace", "Pool", "Owner", "Status"}});
  for (const Entry& entry : entries) {
    const ContainerKey& key = entry.advice->key;
    table.add_cell(
        fmt::format("<button class='opener' aria-expanded='false' data-id='{}'>{}</button>",
                    entry.id, name_of(entry)),
        printable(fmt::format("{} {} {}", key.workload.name, key.text(), key.workload.kind)));
    add_status(table, entry);
    const Row& row = values.rows[entry.id];
    for (const std::size_t index : shown)
      table.add_cell(value_of(row[index]), sort_key(row[index]));
    table.end_row(tags_of(entry));
  }
  return element("div", "containers", std::move(table).markup() + details_of(entries));
}

}  // namespace snug::html
