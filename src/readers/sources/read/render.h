#pragma once

#include <string>

#include "sources/read/parsed_input.h"

// All run the user's own program, write nothing into `path`, and throw an Error with the program's
// own message.
namespace snug {

// A chart's folder or archive.
ParsedInput read_chart(const std::string& path, const ManifestOptions& options);

// What `helm template` prints, given these flags as well.
std::string render_chart(const std::string& chart, const ManifestOptions& options,
                         const std::vector<std::string>& flags = {});

ParsedInput build_kustomization(const std::string& path, const ManifestOptions& options);

}  // namespace snug
