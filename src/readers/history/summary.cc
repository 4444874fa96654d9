#include "history/summary.h"

namespace snug {

const Summary* History::find(const ContainerKey& key) const {
  auto found = summaries.find(key);
  if (found == summaries.end()) {
    found = summaries.find({{key.workload.ns, key.workload.name, ""}, key.container});
  }
  return found == summaries.end() ? nullptr : &found->second;
}

}  // namespace snug
