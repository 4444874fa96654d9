#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sources/change.h"
#include "sources/read/parsed_input.h"

namespace snug {

bool is_chart_folder(const std::string& folder);
// A chart's folder or archive.
bool is_chart(const std::string& path);
// The outermost chart that the path is a part of.
std::optional<std::string> enclosing_chart(const std::string& path);

struct ChartIdentity {
  std::string path;
  std::string name;  // Empty if Chart.yaml does not parse.
  std::string version;
};
ChartIdentity chart_at(const std::string& path);

// A chart, and how it is installed.
struct ChartInstall {
  std::string chart;  // A folder or an archive.
  std::string name;   // Empty for Helm's default.
  std::string ns = "default";
  std::vector<std::string> files;  // Of --values.
  std::vector<Doc> layers;         // Over those, the lowest first.
  bool replaces_defaults = false;
};

// Both run the user's own Helm, and throw an Error with its message.
// What `helm template` prints, given these flags as well.
std::string render_chart(const ChartInstall& install, const ManifestOptions& options,
                         const std::vector<std::string>& flags = {});
ParsedInput read_chart(const ChartInstall& install, const std::string& bundle,
                       const ManifestOptions& options);

// Whether Helm's message shows that the chart would fail with any values.
bool is_chart_broken(const std::string& message);

// A chart that is an input. One that was found in a folder is also read with each values file that
// it holds for an environment.
ParsedInput read_chart_input(const Input& input, const ManifestOptions& options);

// What is edited: the layer over `layers`.
struct ChartRelease : ChartInstall {
  ManifestOptions options;
  // Others that get the same values. A change's `bundle` then says which chart it is in.
  std::vector<std::string> other_charts;
  bool edits_defaults = false;  // The layer to edit is the chart's own values.yaml.
};

struct EditedValues {
  Doc values;  // The same as before if nothing could be done.
  // One for each change, in order, with no `file`. `where` starts at the root of the values.
  std::vector<ChangeOutcome> outcomes;
};

// Finds the values that reach each change by rendering the chart with markers, edits them in the
// layer `values` (which may be null), and verifies that by rendering again. A change belongs to the
// rendered object of its kind, namespace and name. A group is edited whole or not at all. What
// cannot be done is an outcome, not an Error.
EditedValues edit_chart_values(const ChartRelease& release, const Doc& values,
                               std::span<const Change* const> changes);

}  // namespace snug
