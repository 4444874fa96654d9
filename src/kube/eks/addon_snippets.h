#pragma once

#include <string>
#include <vector>
#include "kube/eks/addon.h"

namespace snug {

// Text to run or to paste.
struct Snippet {
  std::string id;  // Its key in JSON: "aws_cli".
  std::string title;
  std::string language;
  std::string text;
};

// New configuration values for the add-on.
struct AddonUpdate {
  Doc configuration_values;
  std::vector<Snippet> snippets;
  std::vector<std::string> cautions;  // To read before applying it.
};

// The add-on with these values, bare and then for each tool that manages add-ons. `version` may be
// empty.
std::vector<Snippet> addon_snippets(const Doc& values, const Addon& addon,
                                    const std::string& version);

}  // namespace snug
