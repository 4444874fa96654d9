#pragma once

#include <string>
#include <vector>

#include "kube/edit.h"
#include "sources/helmfile/state.h"

namespace snug {

// An item of a release's `values`, `secrets` or `set`.
struct SpecItem {
  Doc doc;
  std::string file;
  Path place;  // In that file, if the release itself has it there, just as it is read.
};

// A release with all that it inherits, and with its templates rendered.
struct ReleaseSpec {
  const StateEntry* entry = nullptr;
  Doc fields = Doc::map();
  std::vector<SpecItem> values;
  std::vector<SpecItem> secrets;
  std::vector<SpecItem> set;
  std::vector<SpecItem> set_string;
  bool is_templated = false;
  bool is_guessed = false;  // See `GuardedTemplate`.
  std::string failure;      // Why it cannot be told, as a cause. Else empty.

  // What its templates see but `.Values`.
  Doc template_data(const HelmfileState& state) const;
};

// Those that the state installs and that one of the `selectors`, if there are any, takes.
std::vector<ReleaseSpec> release_specs(const HelmfileState& state, const Doc& selectors,
                                       OwnFiles& files);

}  // namespace snug
