#pragma once

#include <map>
#include <string>
#include <vector>

#include "kube/object_context.h"
#include "sources/kustomize/kustomization.h"

namespace snug {

// Finds where each part of an object that kustomize built was written: in its base file, or in the
// last patch that gives it that value.
class SourceLines {
 public:
  explicit SourceLines(const Kustomization& kustomization);

  // The same object with the lines of its sources, whose names go into `context`. With no
  // `base_file` the object is the kustomization's own, at no line.
  Doc placed(const Doc& object, const std::string& base_file, ObjectContext& context);

 private:
  struct Patch {
    std::string file;
    int lines_before = 0;  // For one that is inline.
    Doc content;
    Doc target;
  };

  const Doc& base_of(const Doc& object, const std::string& file);

  std::string own_file_;
  std::vector<Patch> patches_;
  std::map<std::string, std::vector<Doc>> bases_;  // By file.
};

}  // namespace snug
