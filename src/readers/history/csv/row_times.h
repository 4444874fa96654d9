#pragma once

#include <cstdint>
#include <map>

#include "base/time.h"

namespace snug {

// When the rows of usage files were taken, so that a stray one does not decide where they end.
class RowTimes {
 public:
  explicit RowTimes(Timestamp present) : present_(present) {}

  void add(Timestamp time);

  bool empty() const { return hours_.empty(); }
  Window span() const;  // Of all rows.
  std::int64_t count_after(Timestamp time) const;
  // Later than any time zone can explain.
  bool is_future(Timestamp time) const;
  bool is_mostly_future() const;
  // `length` up to the last row that is no stray. A stray is one of a minority in the future, or
  // one of a few that come long after all the rest.
  Window window(Seconds length) const;

 private:
  struct Hour {
    std::int64_t rows = 0;
    Window span;
  };

  Timestamp present_;
  std::map<std::int64_t, Hour> hours_;
  std::int64_t rows_ = 0;
  std::int64_t future_rows_ = 0;
};

}  // namespace snug
