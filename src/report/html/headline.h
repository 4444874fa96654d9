#pragma once

#include <span>
#include <string>

#include "base/doc.h"
#include "report/html/containers.h"

namespace snug::html {

// The answer that a page opens on. Every figure is read from `document`, that of `report` or of
// `recommend`, and names link to their rows among `entries`.
std::string headline_of(const Doc& document, std::span<const Entry> entries);

}  // namespace snug::html
