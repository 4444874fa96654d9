// What a row of the containers' table opens to.

#include "report/html/page.h"

#include <algorithm>

#include "cluster/served_history.h"
#include "report/html/markup.h"
#include "report/views/advice.h"
#include "report/views/trail.h"

namespace snug::html {
namespace {

// assets/saved.js has the same number.
constexpr std::size_t kBatch = 200;
constexpr std::size_t kPlainDetailBytes = 256 * 1024;
// The levels of all charts together. Each takes a little over a byte of the page.
constexpr std::size_t kMostLevels = 5'200'000;

std::vector<PackedChart> charts_of(const Entry& entry) {
  const Advice& advice = *entry.advice;
  return mapped(usage_charts(advice, history_of(*entry.analysis->state, advice.key)), packed);
}

std::string part_of(const Section& section) {
  return section.blocks.empty() ? "" : section_of(section, 3, Tables::kFixed);
}

std::string usage_part(const std::vector<PackedChart>& charts, int thinning) {
  std::string figures;
  for (const PackedChart& chart : charts) figures += figure_of(thinned(chart, thinning));
  if (figures.empty()) return text_element("p", "dim", "There is no history of it to draw.");
  return element("div", "pair", figures);
}

std::string trail_part(const Entry& entry) {
  const std::vector<TrailPoint> trail = trail_until_now(*entry.advice, *entry.analysis->state);
  if (trail.empty()) return "";
  std::string figures;
  for (const Resource which : kResources) figures += figure_of(trail, which);
  return part_of({.title = "Over the weeks", .blocks = {Paragraph{week_in_words(trail)}}}) +
         element("div", "pair", figures);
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

std::string detail_with(const Entry& entry, const std::vector<PackedChart>& charts, int thinning) {
  return usage_part(charts, thinning) +
         element("div", "pair",
                 element("div", "", evidence_of(*entry.advice)) +
                     element("div", "", change_of(*entry.advice))) +
         trail_part(entry);
}

}  // namespace

std::string detail_of(const Entry& entry) { return detail_with(entry, charts_of(entry), 1); }

std::string details_of(std::span<const Entry> entries) {
  const auto charts = mapped(entries, charts_of);
  std::size_t levels = 0;
  for (const std::vector<PackedChart>& own : charts) {
    for (const PackedChart& chart : own) levels += chart.size();
  }
  const int thinning = static_cast<int>(levels / kMostLevels) + 1;
  std::string markup;
  for (std::size_t first = 0; first < entries.size(); first += kBatch) {
    Doc batch = Doc::list();
    for (std::size_t at = first; at < std::min(first + kBatch, entries.size()); ++at) {
      batch.push(detail_with(entries[at], charts[at], thinning));
    }
    markup += data_element("details", batch, kPlainDetailBytes);
  }
  return markup;
}

}  // namespace snug::html
