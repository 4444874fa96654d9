#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/reach/editable.h"
#include "sources/reach/shared_sources.h"
#include "sources/read/manifests.h"
#include "sources/read/source_tree.h"

// Who else an edit would reach. Each answer is whole sentences, with what to run instead.
namespace snug {

inline ReachedEnvironment environment_at(std::string name, std::vector<std::string> paths,
                                         const std::string& ns, const ManifestOptions& own) {
  ReachedEnvironment made{std::move(name), own.for_paths(std::move(paths))};
  if (!ns.empty()) made.sources.ns = ns;
  return made;
}

// For an object of a plain file or a kustomization. `deployments` is how many of those that the
// graph has are to count.
std::optional<std::string> why_manifest_is_shared(const Meta& object, bool names_no_namespace,
                                                  std::size_t deployments,
                                                  const SourceTree& sources,
                                                  const EditableFiles& editable);

// Something that rests on the chart's defaults and is not in the graph. Empty if there is none.
std::string unread_user_of_chart(const std::string& chart, const SourceTree& sources,
                                 const EditableFiles& editable);

// For the file that a chart's edits go to: the last --values, or else its own values.yaml. `ns` is
// where the history was measured.
std::optional<std::string> why_values_are_shared(const std::string& chart,
                                                 const SourceTree& sources, const std::string& ns);

// The same two, for an edit that needs no history: each other way in which the file is deployed.
std::vector<ReachedEnvironment> environments_of_manifest(const Meta& object,
                                                         const SourceTree& sources);
std::vector<ReachedEnvironment> environments_of_values(const std::string& chart,
                                                       const SourceTree& sources,
                                                       const std::string& ns);

// What the name of a file, a namespace or a context says about its environment.

// Whether one of `wanted` stands in the text, between anything but letters and digits.
bool has_word(std::string_view text, std::initializer_list<std::string_view> wanted);

// Such as examples/ and ci/, whose files are deployed nowhere.
bool is_example(std::string_view path);

bool names_environment(std::string_view text);

// Whether one is plainly production's, and the other is plainly not.
bool are_other_environments(std::string_view one, std::string_view other);

}  // namespace snug
