#pragma once

#include <string>

#include "report/report.h"

namespace snug::html {

// What a reader sees: the navigation, the title and notices, the answer, and the chapters.
std::string body_of(const Report& report);

}  // namespace snug::html
