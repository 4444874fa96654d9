#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/doc.h"

namespace snug {

// Fills a map as Doc::set does, but without searching all its keys for each new one.
class MapBuilder {
 public:
  explicit MapBuilder(Doc& map) : map_(map) {}

  void set(std::string_view key, Doc value);
  // What YAML's `<<: source` does. In a list of maps, the earlier one wins. False for other values.
  bool merge(const Doc& source);

 private:
  Doc& map_;
  std::map<std::string, std::size_t> positions_;  // Empty while the map is small.
};

}  // namespace snug
