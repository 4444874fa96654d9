#pragma once

#include <string>
#include <vector>

#include "base/doc.h"

namespace snug {

struct KustomizedObject {
  Doc doc;
  std::string file;  // Empty if it was generated, or came from another repository.
};

// Runs kustomize, or else kubectl. Throws an Error that calls the folder `shown`.
std::vector<KustomizedObject> run_kustomize(const std::string& folder, const std::string& shown);

}  // namespace snug
