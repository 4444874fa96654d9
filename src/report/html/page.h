#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "report/packed_chart.h"
#include "report/report.h"
#include "sizing/advice.h"

namespace snug::html {

// What a reader sees: the navigation, the title and notices, the answer, and the chapters.
std::string body_of(const Report& report);

// A row of the table of containers. It points into the Report.
struct Entry {
  const Advice* advice = nullptr;
  const Pricing* pricing = nullptr;
  std::string_view cluster;
  std::vector<PackedChart> charts;
  std::size_t id = 0;  // Its place in the table, by which a link opens it.
};

// Of all clusters, with those in danger first.
std::vector<Entry> entries_of(const Report& report);

// The one table to sort, search and filter, and what its rows open to.
std::string containers_of(std::span<const Entry> entries);

// The answer that a page opens on. Its names link to their rows among `entries`.
std::string headline_of(std::span<const NamedAnalysis> clusters, std::span<const Entry> entries);

// Markup that the script inserts later cannot bring data with it, so its tables are fixed.
enum class Tables : std::uint8_t { kLive, kFixed };

// `level` is that of its heading.
std::string section_of(const Section& section, int level, Tables tables = Tables::kLive);

// A chart's caption, and the data that the script draws it from.
std::string figure_of(const PackedChart& chart);

// Pools side by side, on one scale.
std::string figures_of(std::span<const std::shared_ptr<const NodePicture>> pictures);

}  // namespace snug::html
