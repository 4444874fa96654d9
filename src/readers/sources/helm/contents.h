#pragma once

#include <vector>

#include "sources/helm/layers.h"
#include "sources/helm/values.h"

namespace snug {

// What a release's files say about its values, subcharts included.
struct ChartContents {
  ValuesLayer layer;
  std::vector<Path> keys;   // Each that has a value, or that a template seems to read.
  std::vector<Path> loose;  // What templates read from a value that is not known.
};

// `values` is the layer to edit. Throws Error.
ChartContents read_chart_contents(const ChartRelease& release, const Doc& values);

}  // namespace snug
