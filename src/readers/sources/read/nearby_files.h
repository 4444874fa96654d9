#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "kube/workload.h"
#include "sources/kustomize/kustomization.h"
#include "sources/read/source_kind.h"
#include "sources/read/source_tree.h"

namespace snug {

// What to look for. LimitRanges and quotas are sought for all `workloads`.
struct WantedObjects {
  const std::set<WorkloadKey>& workloads;
  const std::set<WorkloadKey>& scaled;  // Those that have an HPA already.
  std::set<std::string> config_maps;
};

struct NearbyFiles {
  std::set<std::string> files;
  std::map<std::string, Kustomization> kustomizations;  // By folder.
};

// What may hold such objects, in the folders around the inputs. An object that lies nearer to
// another definition of the workload is that one's, and so is one that is built with it. One with
// no namespace and no target goes with the nearest workload of any name.
NearbyFiles find_nearby_files(const std::vector<Input>& inputs, const WantedObjects& wanted,
                              Checkout& checkout);

}  // namespace snug
