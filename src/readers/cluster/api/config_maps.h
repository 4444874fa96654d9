#pragma once

#include "base/warnings.h"
#include "kube/inventory.h"

namespace snug {

class ApiServer;

// Gets, by name, the ConfigMaps that can hold a container's memory settings. One that cannot be had
// leaves those settings unknown.
void read_config_maps(ApiServer& server, Inventory& inventory, Warnings& warnings);

}  // namespace snug
