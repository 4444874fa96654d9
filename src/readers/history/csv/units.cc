#include "history/csv/units.h"

#include <fmt/format.h>

#include <algorithm>

namespace snug {
namespace {

// Next to no container uses more.
constexpr double kMostLikelyCores = 500;
// Millicores are mostly above this, where cores with one bad row are mostly below.
constexpr double kManyCores = 2;
// Only a process that sleeps fits in the first, and none in the second.
constexpr double kLeastLikelyBytes = 64 * kKi;
constexpr double kLeastBytes = 16 * kKi;
// No container has this much.
constexpr double kMostLikelyBytes = 8192.0 * kGi;

}  // namespace

void UnitCheck::add(std::size_t container, const UsageRow& row) {
  if (container >= containers_.size()) containers_.resize(container + 1);
  const auto count = [](Column& column, double value, bool is_odd) {
    if (value <= 0) return;
    ++column.values;
    column.odd_values += is_odd ? 1 : 0;
    column.most = std::max(column.most, value);
  };
  count(containers_[container].cpu, row.cores, row.cores > kManyCores);
  count(containers_[container].memory, row.bytes, row.bytes < kLeastBytes);
}

WrongUnit UnitCheck::above(Resource which, double bound, const char* column,
                           const char* next_step) const {
  WrongUnit found{which, "", next_step};
  double most = 0;
  for (std::size_t index = 0; index < containers_.size(); ++index) {
    if (containers_[index][which].most > bound) found.containers.push_back(index);
    most = std::max(most, containers_[index][which].most);
  }
  found.sign = fmt::format("{} reaches {:g}", column, most);
  return found;
}

WrongUnit UnitCheck::tiny_memory() const {
  std::int64_t tiny_less_others = 0;
  for (const auto& own : containers_) {
    if (own.memory.values > 0) tiny_less_others += own.memory.most < kLeastLikelyBytes ? 1 : -1;
  }
  WrongUnit found{Resource::kMemory, "", "Check that it is not in Mi or Gi"};
  double least = kLeastLikelyBytes;
  for (std::size_t index = 0; index < containers_.size(); ++index) {
    const Column& memory = containers_[index].memory;
    // Exports in two units may have been joined.
    const bool partly = memory.odd_values > 2 && memory.odd_values * 10 > memory.values;
    const bool wholly = tiny_less_others > 0 || memory.most < kLeastBytes;
    if (memory.values == 0 || (!wholly && !partly)) continue;
    found.containers.push_back(index);
    least = std::min(least, memory.most);
  }
  found.sign = least < kLeastLikelyBytes
                   ? fmt::format("a container's memory_bytes is at most {:g}", least)
                   : fmt::format("memory_bytes is often under {:g}", kLeastBytes);
  return found;
}

std::vector<WrongUnit> UnitCheck::finish() const {
  const bool all_in_millicores = std::ranges::any_of(containers_, [](const auto& own) {
    return own.cpu.most > kMostLikelyCores && own.cpu.odd_values * 2 > own.cpu.values;
  });
  const double most_cores = all_in_millicores ? 0 : kMostLikelyCores;
  std::vector<WrongUnit> found{
      above(Resource::kCpu, most_cores, "cpu_cores", "Check that it is not in millicores"),
      tiny_memory(),
      above(Resource::kMemory, kMostLikelyBytes, "memory_bytes", "Check that it is in bytes")};
  std::erase_if(found, [](const WrongUnit& one) { return one.containers.empty(); });
  return found;
}

}  // namespace snug
