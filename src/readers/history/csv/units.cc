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

WrongUnit UnitCheck::check_cpu() const {
  const bool whole_file = std::ranges::any_of(containers_, [](const auto& own) {
    return own.cpu.most > kMostLikelyCores && own.cpu.odd_values * 2 > own.cpu.values;
  });
  WrongUnit found{Resource::kCpu, "", "Check that it is not in millicores"};
  double most = 0;
  for (std::size_t index = 0; index < containers_.size(); ++index) {
    const Column& cpu = containers_[index].cpu;
    if (cpu.most > (whole_file ? 0 : kMostLikelyCores)) found.containers.push_back(index);
    most = std::max(most, cpu.most);
  }
  found.sign = fmt::format("cpu_cores reaches {:g}", most);
  return found;
}

WrongUnit UnitCheck::check_memory() const {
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

WrongUnit UnitCheck::check_huge_memory() const {
  WrongUnit found{Resource::kMemory, "", "Check that it is in bytes"};
  double most = 0;
  for (std::size_t index = 0; index < containers_.size(); ++index) {
    if (containers_[index].memory.most > kMostLikelyBytes) found.containers.push_back(index);
    most = std::max(most, containers_[index].memory.most);
  }
  found.sign = fmt::format("memory_bytes reaches {:g}", most);
  return found;
}

std::vector<WrongUnit> UnitCheck::finish() const {
  std::vector<WrongUnit> found{check_cpu(), check_memory(), check_huge_memory()};
  std::erase_if(found, [](const WrongUnit& one) { return one.containers.empty(); });
  return found;
}

}  // namespace snug
