#pragma once

#include <vector>

#include "kube/edit.h"
#include "sources/helm/chart.h"

namespace snug {

// As Helm lays values over others: maps are merged, and anything else, a null too, replaces.
Doc overlaid(const Doc& lower, const Doc& upper);

// The layer of values that is edited, over all that lies under it. Paths enter lists by index.
class ValuesLayer {
 public:
  ValuesLayer(Doc below, Doc own);

  const Doc& own() const { return own_; }
  // What the templates see.
  const Doc& effective() const { return effective_; }

  // Whether a value could be set there without replacing one of another kind on the way.
  bool has_room_for(const Path& path) const;
  // The layer with all these values set. Helm does not merge lists, so one is copied whole.
  Doc with(const std::vector<Edit>& edits) const;

  void set(const std::vector<Edit>& edits);
  // Writes a null only where that hides a lower value: elsewhere Helm would render the null.
  void remove(const Path& path);

 private:
  void replace(Doc own);

  Doc below_;
  Doc own_;
  Doc effective_;
};

// What a release's files say about its values, subcharts included.
struct ChartContents {
  ValuesLayer layer;
  std::vector<Path> keys;   // Each that has a value, or that a template seems to read.
  std::vector<Path> loose;  // What templates read from a value that is not known.
};

// `values` is the layer to edit. Throws Error.
ChartContents read_chart_contents(const ChartRelease& release, const Doc& values);

}  // namespace snug
