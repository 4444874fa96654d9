#pragma once

#include <set>
#include <string>
#include <vector>

#include "sources/read/checkout.h"

namespace snug {

// Knows which kustomizations use which files: those that were given, and those in their checkout.
class Sharing {
 public:
  // `named` is what -f gave, and `inputs` are the kustomizations' folders in it.
  Sharing(const std::vector<std::string>& named, const std::vector<std::string>& inputs);

  // Whether something other than `overlay` may deploy that file, so that it must stay as it is.
  bool is_shared(const std::string& real_file, const Kustomization& overlay) const;

  // The folders of those that build on `overlay` and were not given. Every edit reaches them.
  std::vector<std::string> unseen_heirs(const Kustomization& overlay) const;

 private:
  // Real paths.
  std::vector<std::string> named_;
  std::set<std::string> inputs_;
  Checkout checkout_;
  std::set<std::string> deployed_;  // By Argo CD or Flux.
};

}  // namespace snug
