#pragma once

#include <string>
#include <vector>

#include "config/catalogue.h"
#include "config/policy.h"

namespace snug {

// The names that a policy may use. The jobs own them, and stand above the reader.
struct PolicyTerms {
  std::vector<RuleInfo> rules;
  std::vector<std::string> strategies;
};

// Throws an Error that names the file and the line.
Policy read_policy(const std::string& path, const PolicyTerms& terms);

// For editors. docs/policy.schema.json is a copy.
Doc policy_schema(const PolicyTerms& terms);

// From a user's CSV file of the same columns. Throws an Error that names the line.
std::vector<NodeType> read_node_types(const std::string& path);

}  // namespace snug
