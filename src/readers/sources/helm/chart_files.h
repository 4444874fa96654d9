#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/os/scratch_folder.h"
#include "kube/edit.h"
#include "sources/read/manifests.h"

namespace snug {

// One of a chart's `dependencies`.
struct Subchart {
  std::string name;
  Path key;  // Of its values, among those of the outermost chart.
  std::vector<Path> conditions;
  std::string folder;      // Empty if it is absent or packed.
  std::string why_absent;  // Why --pull did not get it.

  bool is_turned_off(const Doc& values) const;
};

// A chart as `helm dependency build` would leave it. Nothing is written into the chart itself.
class ChartFiles {
 public:
  // With `replaces_defaults` it has no values.yaml of its own.
  ChartFiles(std::string chart, const ManifestOptions& options, bool replaces_defaults = false);

  // What Helm is to be given: the chart, or a private copy with its dependencies and the edits. The
  // copy lasts as long as this does. Throws Error.
  std::string prepared();

  // With `drops_remote_schema`, for a run of Helm that cannot be told to skip that.
  void copy_to(const ScratchFolder& folder, const std::string& place,
               bool drops_remote_schema) const;

  // The file that has this path in the chart.
  std::string source_of(const std::string& relative) const;

  std::set<std::string> real_files;
  std::vector<Subchart> present;
  std::vector<Subchart> absent;    // The chart is rendered without them.
  bool has_remote_schema = false;  // Helm would fetch a part of it.

 private:
  void add_chart(const std::string& folder, const std::string& place, const Path& key, int depth);
  void add_files(const std::string& folder, const std::string& place, int depth);
  void add_file(const std::string& path, const std::string& real, const std::string& relative);
  std::string fetch(const Doc& dependency, const std::string& folder, Subchart& subchart) const;

  std::string chart_;
  const ManifestOptions& options_;
  // By their paths in the chart.
  std::map<std::string, std::string> sources_;
  std::map<std::string, std::string> texts_;  // Those that differ from their source.
  bool is_assembled_ = false;
  std::optional<ScratchFolder> copy_;
};

}  // namespace snug
