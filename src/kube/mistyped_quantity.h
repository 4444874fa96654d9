#pragma once

#include <optional>
#include <string>

#include "base/doc.h"
#include "kube/resources.h"

// Both give the rest of a sentence that starts "The memory limit", and then what was likely meant.
namespace snug {

// Nothing if the API server takes the value.
std::optional<std::string> why_invalid(const Doc& value, Resource which);

// For a valid value of the `resources` block. Nothing unless it looks off by a unit.
std::optional<std::string> why_suspicious(const Doc& value, Resource which, const Doc& block);

}  // namespace snug
