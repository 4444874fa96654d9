#pragma once

#include <string>
#include <vector>

#include "kube/eks/addon.h"

namespace snug {

struct ValueProblem {
  bool is_unknown_key = false;  // Otherwise the key is right and its value is not.
  bool is_certain = true;       // False where a newer add-on than snug knows may take the key.
  int line = 0;
  std::string message;
  std::string fix;
};

struct CheckedValues {
  std::vector<ValueProblem> problems;
  Doc repaired = Doc::map();  // With misspelt keys and mistyped values mended.
};

// Against the user's schema, and against snug's own wherever that says nothing. An `autoScaling`
// that the version lacks is not a problem here.
CheckedValues check_values(const Addon& addon);

// Nothing if neither the schema nor the version is known.
std::optional<bool> can_autoscale(const Addon& addon);

// A part of the JSON Schema `root`, after following any `$ref`.
const Doc& resolved_schema(const Doc& root, const Doc& part);

}  // namespace snug
