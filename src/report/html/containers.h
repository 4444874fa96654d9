#pragma once

#include <span>
#include <string>
#include <vector>

#include "report/container_list.h"
#include "report/report.h"

namespace snug::html {

// A row of the table. It points into the Report.
struct Entry {
  const ListedContainer* container = nullptr;
  const Pricing* pricing = nullptr;
  std::string_view cluster;
  std::size_t id = 0;  // Its place in the table, by which a link opens it.

  const Advice& advice() const { return container->advice; }
};

// Of all clusters, with those in danger first.
std::vector<Entry> entries_of(const Report& report);

// The one table to sort, search and filter, and what its rows open to.
std::string containers_of(std::span<const Entry> entries);

}  // namespace snug::html
