#pragma once

#include <span>
#include <string>

#include "report/html/containers.h"

namespace snug::html {

// What each row opens to, as data in batches that the script unpacks only when one is opened.
std::string details_of(std::span<const Entry> entries);

}  // namespace snug::html
