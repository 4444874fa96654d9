#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/warnings.h"

namespace snug {

// Something that is read or rendered as one.
struct Input {
  enum class Kind : std::uint8_t { kFile, kChart, kKustomization };

  Kind kind = Kind::kFile;
  std::string path;
  bool named = false;  // The user gave it; it was not found in a folder.
  bool beside_kustomization = false;
};

bool is_chart_folder(const std::string& folder);

// What the paths hold, each thing once. A chart stands for its templates, and a kustomization for
// its bases and patches.
std::vector<Input> find_inputs(const std::vector<std::string>& paths, Warnings& warnings);

}  // namespace snug
