#pragma once

#include <optional>
#include <string>

#include "kube/workload.h"
#include "sizing/advice.h"

namespace snug {

// Why a limit that was not made for this container would hurt it, if anything says so: "its memory
// peaked at 300Mi". It needs only the advice's usage and kills.
std::optional<std::string> why_too_low(const Advice& advice, const Container& container,
                                       Resource which, std::int64_t limit);

// The same for a request, which an HPA's target is a share of. A sidecar's counts for little beside
// its app's.
std::optional<std::string> why_it_would_scale_out(const Workload& workload, const Advice& advice,
                                                  Resource which, std::int64_t request);

// The limit that leaves room beside a program's own settings. `peak` is 0 if unknown.
Bytes limit_for(const MemoryClaim& claim, Bytes peak);

}  // namespace snug
