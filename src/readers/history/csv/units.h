#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "history/csv/rows.h"
#include "kube/resources.h"

namespace snug {

// A column of a usage file whose values cannot be cores, or cannot be bytes.
struct WrongUnit {
  Resource resource = Resource::kCpu;
  std::string sign;                     // "cpu_cores reaches 750".
  std::string next_step;                // A sentence, without its full stop.
  std::vector<std::size_t> containers;  // Those whose values in it cannot be trusted.
};

// Looks at the rows of one file for such columns.
class UnitCheck {
 public:
  void add(std::size_t container, const UsageRow& row);
  std::vector<WrongUnit> finish() const;

 private:
  struct Column {
    std::int64_t values = 0;  // Above zero.
    std::int64_t odd_values = 0;
    double most = 0;
  };

  WrongUnit above(Resource which, double bound, const char* column, const char* next_step) const;
  WrongUnit tiny_memory() const;

  std::vector<PerResource<Column>> containers_;
};

}  // namespace snug
