#pragma once

#include <string>

namespace snug {

// How advice is made.
struct Settings {
  std::string strategy = "balanced";
};

}  // namespace snug
