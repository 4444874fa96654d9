#pragma once

#include <string>
#include <vector>

#include "kube/resources.h"

namespace snug {

constexpr double kHoursInMonth = 730;
// About what a core costs in memory on general-purpose nodes.
constexpr double kGibWorthACore = 8;
// Of an hour, in any currency. It keeps every sum finite.
constexpr double kHighestPrice = 1e7;
constexpr std::string_view kDollars = "USD";

// What an hour of one requested core, and of one requested GiB, costs.
using Rates = PerResource<double>;

// An unset request reserves nothing.
inline double hourly_cost(const Amounts& requests, const Rates& rates) {
  return rates.cpu * static_cast<double>(requests.cpu.value_or(0)) / kCore +
         rates.memory * static_cast<double>(requests.memory.value_or(0)) / kGi;
}

// What a reader must know about a result's prices.
struct Pricing {
  std::string currency{kDollars};
  bool any_known = false;
  std::vector<std::string> notes;  // Sentences: where prices come from, and why some are unknown.
};

}  // namespace snug
