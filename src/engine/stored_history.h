#pragma once

#include <functional>

#include "engine/load.h"

namespace snug {

// Brings the store up to date from Prometheus, and gives the history that it then holds. If
// Prometheus fails, that is a warning. Throws Error if the store has nothing either. Sets
// `history_as_of` and `reached_prometheus` of `data`.
History read_through_store(const Request& request, const Env& env,
                           const std::function<std::vector<Endpoint>()>& find_prometheus,
                           Dataset& data, Warnings& warnings);

// Throws Error if the store holds usage from after the request's own end.
void require_store_ends_in_time(const Request& request);

}  // namespace snug
