#include "base/limits.h"

#include <fmt/format.h>

#include "base/error.h"

namespace snug {

void DocLimits::check_keys(const Doc& map, int line) const {
  if (map.children().size() <= 100'000) return;
  throw Error(fmt::format("{}:{}: a map has over 100,000 keys", source_, line),
              "Check that this is the right file");
}

void DocLimits::refuse_values(int line) const {
  throw Error(fmt::format("{}:{}: the document has over 10 million values", source_, line),
              "Split it, or dump a cluster with -o json, whose items are read one at a time");
}

}  // namespace snug
