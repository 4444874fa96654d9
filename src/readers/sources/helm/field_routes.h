#pragma once

#include <optional>
#include <string>
#include <vector>

#include "sources/helm/contents.h"
#include "sources/helm/renderer.h"

namespace snug {

// A value that the chart copies into a field other than a container's resources.
struct FieldRoute {
  std::string object;  // Its id.
  Path field;
  Path value;
  bool replaces = false;  // Setting it drops what the chart writes there by default.
};

// An object as it should be rendered.
struct WantedObject {
  std::string id;
  Doc object;
};

// Where several reach one field, the one that reaches the fewest others comes first.
std::vector<FieldRoute> find_field_routes(ChartRenderer& renderer, const ChartContents& chart,
                                          const std::vector<WantedObject>& wanted);

// The edits of values that turn `today` into `wanted`. Nothing if no value reaches some field.
std::optional<std::vector<Edit>> field_edits(const std::vector<FieldRoute>& routes,
                                             const Doc& today, const WantedObject& wanted);

// Up to its first step into a list.
Path outside_lists(const Path& path);

}  // namespace snug
