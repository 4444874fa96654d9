#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "sources/reach/editable.h"
#include "sources/releases/release.h"

namespace snug {

// The layers of a release that are its own: an edit of them reaches no other release.
struct OwnLayers {
  // Those from `first` up to `end` are. Those above them outrank every edit.
  std::size_t first = 0;
  std::size_t end = 0;
  std::string why_none;  // Whole sentences, if there is none.

  // For each layer, the edits after which all from `first` up give `wanted`. A value goes where it
  // stands today, and a new one beside its neighbours. Throws Error.
  std::vector<std::vector<Edit>> edits_toward(const Release& release, const Doc& wanted) const;
};

class LayerOwners {
 public:
  LayerOwners(const SourceTree& sources, const EditableFiles& editable);

  OwnLayers of(const Release& release) const;
  // The real paths of the files that hold them.
  std::set<std::string> files_of(const Release& release) const;

 private:
  std::string why_not_own(const Release& release, const ValuesSource& layer) const;

  const SourceTree& sources_;
  const EditableFiles& editable_;
  // By values file, and by the place of inline values.
  std::map<std::string, std::set<std::string>> users_;
};

}  // namespace snug
