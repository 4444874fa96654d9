#pragma once

#include <map>
#include <string>

#include "sources/read/parsed_input.h"

namespace snug {

// Runs the user's own jsonnet on a copy of the file and its imports. `settings` is an Argo CD
// `directory.jsonnet`, or null: `extVars`, `tlas`, and `libs` from the root of the repository.
// What cannot be run falls short in the `record`, and is never an Error.
ParsedInput read_jsonnet(const std::string& file, const Doc& settings,
                         const ManifestOptions& options);

// Argo CD fills in `$NAME` and `${NAME}` in those settings. One that is not given stays.
Doc with_variables_filled(const Doc& settings, const std::map<std::string, std::string>& variables);

}  // namespace snug
