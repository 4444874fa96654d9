#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sources/gitops/deployers.h"
#include "sources/reach/reached_environment.h"
#include "sources/read/manifests.h"

// Who else an edit would reach. Each answer is whole sentences, with what to run instead.
namespace snug {

// All that may build on the inputs. Paths are real.
struct SourceUsers {
  Checkout checkout;
  std::set<std::string> inputs;
  std::vector<Deployer> deployers;
  std::map<std::string, std::string> links;  // From a file to a link to it that is no input.
};

// For an object of a plain file or a kustomization.
std::optional<std::string> why_manifest_is_shared(const Meta& object, bool names_no_namespace,
                                                  const SourceUsers& users);

// For the file that a chart's edits go to: the last --values, or else its own values.yaml. `ns` is
// where the history was measured.
std::optional<std::string> why_values_are_shared(const std::string& chart,
                                                 const ManifestOptions& sources,
                                                 const std::string& ns, const SourceUsers& users);

// The same two, for an edit that needs no history: each other way in which the file is deployed.
std::vector<ReachedEnvironment> environments_of_manifest(const Meta& object,
                                                         const ManifestOptions& sources,
                                                         const SourceUsers& users);
std::vector<ReachedEnvironment> environments_of_values(const std::string& chart,
                                                       const ManifestOptions& sources,
                                                       const std::string& ns,
                                                       const SourceUsers& users);

}  // namespace snug
