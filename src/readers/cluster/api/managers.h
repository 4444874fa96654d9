#pragma once

#include "base/warnings.h"
#include "kube/inventory.h"

namespace snug {

class ApiServer;

// Adds Argo CD's Applications and Flux's objects, where the cluster has them and shows them.
void read_managers(ApiServer& server, Inventory& inventory, Warnings& warnings);

}  // namespace snug
