#include "report/html/details.h"

#include <fmt/format.h>

#include "report/html/figures.h"
#include "report/html/markup.h"
#include "report/html/sections.h"
#include "report/views/container_sections.h"
#include "report/views/evidence.h"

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
    for (const PackedChart& chart : entry.container->charts) levels += chart.size();
  }
  return static_cast<int>(levels / kMostLevels) + 1;
}

std::string part_of(const Section& section) {
  return section.blocks.empty() ? "" : section_of(section, 3, Tables::kFixed);
}

std::string charts_of(const Entry& entry, int thinning) {
  std::string figures;
  for (const PackedChart& chart : entry.container->charts)
    figures += figure_of(thinned(chart, thinning));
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

}  // namespace

std::string details_of(std::span<const Entry> entries) {
  const int thinning = thinning_for(entries);
  std::string markup;
  for (std::size_t first = 0; first < entries.size(); first += kBatch) {
    Doc batch = Doc::list();
    for (const Entry& entry : entries.subspan(first, std::min(kBatch, entries.size() - first))) {
      batch.push(charts_of(entry, thinning) +
                 element("div", "pair",
                         element("div", "", evidence_of(entry.advice())) +
                             element("div", "", change_of(entry.advice()))));
    }
    markup += data_element("details", batch, kPlainDetailBytes);
  }
  return markup;
}

}  // namespace snug::html
