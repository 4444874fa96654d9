#include "cluster/api/evictions.h"

#include <algorithm>

#include "base/parallel.h"
#include "cluster/api/api_server.h"
#include "cluster/api/extra_kinds.h"

namespace snug {

void read_evictions(ApiServer& server, const std::vector<std::string>& namespaces,
                    Inventory& inventory, Warnings& warnings) {
  ApiResource evicted = kEvents.resource;
  evicted.field_selector = "reason=Evicted";
  std::vector<Inventory> found(std::max<std::size_t>(namespaces.size(), 1));
  std::vector<std::optional<Failure>> failures(found.size());
  parallel_for(found.size(), ApiServer::kListsAtOnce, [&](std::size_t i) {
    failures[i] = server.list(
        evicted, namespaces.empty() ? "" : namespaces[i], found[i],
        [](Inventory& events, const Doc& event) { add_object(events, event, {.kind = "Event"}); });
  });
  for (Inventory& events : found) inventory.absorb(std::move(events));
  for (const std::optional<Failure>& failure : failures) {
    if (!failure || failure->denied() || failure->status == 404) continue;
    return warnings.add("cannot list events, so evictions are known only from pod status: " +
                        failure->error.cause() + ".");
  }
}

}  // namespace snug
