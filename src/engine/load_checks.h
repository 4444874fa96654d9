#pragma once

#include <string>

#include "engine/request.h"

// Whether a read gave anything to work on. Each throws Error if not.
namespace snug {

// Throws unless each name of --workload fits something.
void require_named_workloads(const ClusterState& state, const Scope& scope);

// `place` is " of the context 'x'", or empty.
void require_workloads(const ClusterState& state, const std::string& place);

// For a usage file alone, whose containers are the rows.
void require_containers(const ClusterState& state, Warnings& warnings);

// Also warns of the sources that are not wholly read, unless findings will name them.
void require_something_in_files(const ClusterState& state, const Request& request,
                                Warnings& warnings);

}  // namespace snug
