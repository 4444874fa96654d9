#pragma once

#include <string>
#include <vector>

#include "sources/read/checkout.h"

namespace snug {

// An Argo CD Application or a Flux object, with what it deploys from the checkout. Paths are real.
struct Deployer {
  std::string subject;  // "the Application shop"
  std::string file;
  std::string ns;      // Where it deploys. Empty if it does not say.
  std::string folder;  // Of manifests, a kustomization or a chart. Empty if it lies elsewhere.
  std::string chart_name;
  std::vector<std::string> value_files;
  bool is_many = false;  // It stands for several: an ApplicationSet, or one in a shared base.
};

// A file that does not parse has none.
std::vector<Deployer> find_deployers(const Checkout& checkout);

}  // namespace snug
