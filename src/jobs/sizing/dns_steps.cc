#include <algorithm>

#include "kube/coredns_memory.h"
#include "sizing/steps.h"

namespace snug {

void respect_dns_need(Draft& draft) {
  const auto memory = dns_memory(draft.workload, draft.container, draft.inventory.counts);
  if (!memory) return;
  // Where the limit is enough, the need keeps numbers from falling and raises none.
  const Resources& today = draft.current();
  const bool is_enough = !(today.limits.memory > 0) || today.limits.memory >= memory->least_limit();
  const auto floor = [&](Bytes wanted, const Amount& now) {
    return is_enough && now > 0 ? std::min(wanted, *now) : wanted;
  };
  draft.raise_request(Resource::kMemory, floor(memory->request(), today.requests.memory),
                      SetBy::Kind::kClusterSize);
  draft.raise_limit(Resource::kMemory, floor(memory->ample_limit(), today.limits.memory),
                    SetBy::Kind::kClusterSize);
}

}  // namespace snug
