#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sources/read/manifests.h"
#include "sources/terraform/eval/module.h"

namespace snug::tf {

// Which folders of a checkout Terraform is run in, and what each of those reaches. It is worked out
// once for all the inputs of a run. Its paths are real.
class Survey {
 public:
  Survey(const std::string& folder, const ManifestOptions& options);

  const ManifestOptions& options() const { return options_; }
  const std::string& checkout() const { return checkout_; }
  // The roots that make an instance of this module, or read this file.
  std::vector<std::string> roots_of(const std::string& path) const { return facts("root", path); }
  // Whether -f names it, or a folder above it.
  bool is_input(const std::string& path) const;
  // Why the text of this folder may serve environments that snug does not see, as a clause. Empty
  // if nothing says so.
  std::string why_shared(const std::string& folder) const;
  RootOptions options_for(const std::string& root) const;

 private:
  std::vector<std::string> facts(const std::string& kind, const std::string& path) const;

  ManifestOptions options_;
  std::vector<std::string> inputs_;
  std::string checkout_;
};

}  // namespace snug::tf
