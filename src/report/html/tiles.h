#pragma once

#include <string>

#include "base/doc.h"

namespace snug::html {

// The headline's large figures: money, danger and requests.
std::string answer_tiles(const Doc& document, const Doc& summary);
// One for each of pools, Fargate and findings that the document has, linked to its chapter.
std::string chapter_tiles(const Doc& document, const Doc& summary);

}  // namespace snug::html
