#pragma once

#include <string>
#include <vector>

#include "base/warnings.h"
#include "kube/inventory.h"

namespace snug {

class ApiServer;

// Adds the evictions that Events tell of, in `namespaces` or, given none, in all. Pod status shows
// many of them too, so a login that may not list Events gets no warning.
void read_evictions(ApiServer& server, const std::vector<std::string>& namespaces,
                    Inventory& inventory, Warnings& warnings);

}  // namespace snug
