#pragma once

#include <optional>

#include "base/doc.h"
#include "kube/resources.h"

namespace snug {

// What a container's command line and environment say about a Java heap.
struct JvmHeap {
  Amount max_bytes;                        // -Xmx
  std::optional<double> percent_of_limit;  // -XX:MaxRAMPercentage, when there is no -Xmx.

  bool operator==(const JvmHeap&) const = default;
};

JvmHeap read_jvm_heap(const Doc& container);

}  // namespace snug
