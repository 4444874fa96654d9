#include "model/bill.h"

#include <fmt/format.h>

namespace snug {

std::string format_size(Total size) {
  return fmt::format("{:g} vCPU, {:g} GB", static_cast<double>(size.cpu) / kCore,
                     static_cast<double>(size.memory) / kGi);
}

}  // namespace snug
