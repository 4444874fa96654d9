#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/doc.h"
#include "sources/generators/own_files.h"

namespace snug {

// An item of `releases`, or a template for one.
struct StateEntry {
  Doc spec;
  std::string file;
  std::optional<std::size_t> index;  // In `releases`, if it stands there just as it is read.
};

// The values that a helmfile's templates see.
struct StateValues {
  Doc defaults = Doc::map();
  Doc of_environment = Doc::map();
  Doc from_parent = Doc::map();
  std::string missing;      // A file that should have given some, as a noun. Else empty.
  bool is_guessed = false;  // See `GuardedTemplate`.

  Doc merged() const;
};

// One helmfile in one environment, with its bases.
struct HelmfileState {
  std::string file;
  std::string environment;
  Doc settings = Doc::map();  // Every key but `releases` and `templates`.
  std::vector<StateEntry> releases;
  std::vector<StateEntry> templates;  // Each `spec` has its name as its key.
  StateValues values;
  bool is_templated = false;
  std::string failure;  // Why it is not all there, as a cause. Else empty.

  // What a template sees but `.Values`.
  Doc template_data() const;
};

// Loads as much as can be had without running or fetching anything that it names. Throws Error
// only for a helmfile that is broken.
HelmfileState load_helmfile(const std::string& file, const std::string& environment,
                            const StateValues& inherited, OwnFiles& files);

// Merges a list of files and maps, as under `environments.NAME.values`.
Doc load_state_values(const Doc& entries, HelmfileState& state, OwnFiles& files);

// Whether helmfile would fetch it.
bool is_remote_address(const std::string& path);

// The keys of a file of `secrets`, which are in the clear, each with an unknown value. Null if it
// cannot be read.
Doc keys_of_secrets(const std::string& file, OwnFiles& files);

}  // namespace snug
