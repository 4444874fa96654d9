#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sources/kustomize/kustomization.h"

namespace snug {

// What lies around the inputs: their repository, or with none the folder above each. All its paths
// are real, but for a YAML file that is itself a link.
class Checkout {
 public:
  explicit Checkout(const std::vector<std::string>& folders);

  // By folder.
  const std::map<std::string, Kustomization>& kustomizations() const { return kustomizations_; }
  const std::set<std::string>& yaml_files() const { return yaml_files_; }

  // The folders of the kustomizations that use this file or folder, through others too.
  std::vector<std::string> users_of(const std::string& path) const;
  // Those among `folders` that no other among them builds on.
  std::vector<std::string> tops_of(const std::vector<std::string>& folders) const;

 private:
  void search(const std::string& folder, int depth);

  std::map<std::string, Kustomization> kustomizations_;
  std::set<std::string> yaml_files_;
  std::map<std::string, int> searched_;  // To what depth.
};

// Of a real path. "/" if it is in none.
std::string repository_of(const std::string& real);

}  // namespace snug
