#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/doc.h"
#include "kube/object_context.h"
#include "kube/resources.h"

namespace snug {

// Something mistyped in or around a `resources` block.
struct Flaw {
  enum class Kind : std::uint8_t {
    kInvalid,     // The API server refuses the quantity. It is read as unset.
    kSuspicious,  // A valid quantity, off by a unit. It is read as written.
    kMisplaced,   // A key with the wrong name or depth. What it holds is not read.
  };

  Kind kind = Kind::kInvalid;
  std::optional<ValueName> value;  // For a quantity of CPU or memory.
  Origin origin;
  std::string message;  // Whole sentences, with the text that was likely meant.

  bool operator==(const Flaw&) const = default;
};

// Of a container or a pod spec: its own `resources` block, and keys that belong in one.
std::vector<Flaw> find_flaws(const Doc& holder, const ObjectContext& context);

// Of a map that takes no resources, such as a Deployment's spec. `place` names it.
void find_stray_resources(const Doc& map, std::string_view place, const ObjectContext& context,
                          std::vector<Flaw>& flaws);

// The rest of a sentence that starts "The memory limit", and then what was likely meant. Nothing if
// the API server takes the value.
std::optional<std::string> why_invalid(const Doc& value, Resource which);

}  // namespace snug
