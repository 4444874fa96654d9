#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/doc.h"

// A gap is a part of an Application that only a cluster or a server could fill in. It is written
// `${name}`, as other variables are, because YAML takes an unquoted `{{` for a map.
namespace snug {

// Gives the checkout's folder for a repository's address, or "" if that is another repository.
using RootOfRepository = std::function<std::string(const std::string&)>;

// Each `{{ }}` as a gap. Nothing if one could hold keys of YAML, or is a part of an `if` or a loop.
std::optional<std::string> with_gaps(const std::string& text);
// The same for each string and key that allows it.
Doc with_gaps_throughout(const Doc& value);

// A name that Helm and Kubernetes take: "pr-any" for "pr-${number}".
std::string with_gaps_named(std::string name);

// One Application for each folder and values file of the repository that its gaps could select.
std::vector<Doc> choices_for_gaps(const Doc& application, const RootOfRepository& root_of);

}  // namespace snug
