#pragma once

#include "base/warnings.h"
#include "kube/inventory.h"

namespace snug {

// What only some commands need of a cluster, so that the others take no more time or permissions.
struct Extras {
  bool dns = false;  // Disruption budgets, autoscalers' ConfigMaps and counts of objects.
  bool volumes = false;
  bool managers = false;  // Argo CD's Applications and Flux's objects.
};

class ApiServer;

// Adds them to the inventory, and asks for none that nothing in it could use.
void read_extras(ApiServer& server, Extras extras, Inventory& inventory, Warnings& warnings);

}  // namespace snug
