#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "kube/workload.h"
#include "sources/kustomize/kustomization.h"
#include "sources/read/inputs.h"

namespace snug {

// What to look for. LimitRanges and quotas are sought for all `workloads`.
struct WantedCousins {
  std::set<WorkloadKey> workloads;
  std::set<WorkloadKey> unscaled;  // Those with no HPA so far.
  std::set<std::string> config_maps;
};

struct Cousins {
  std::set<std::string> files;
  std::map<std::string, Kustomization> kustomizations;  // By folder.
};

// What may hold such objects, in the folders around the inputs. An object that lies nearer to
// another definition of the workload is that one's, and so is one that is built with it. One with
// no namespace and no target goes with the nearest workload of any name.
Cousins find_cousins(const std::vector<Input>& inputs, const WantedCousins& wanted);

}  // namespace snug
