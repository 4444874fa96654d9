#include "sources/helm/pull.h"

#include "base/error.h"

namespace snug {

std::string pull_chart(const ChartAddress& address, const ManifestOptions& /*options*/) {
  throw Error("cannot pull " + address.name, "Give the chart with -f");
}

}  // namespace snug
