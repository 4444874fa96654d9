#pragma once

#include <map>
#include <vector>

#include "chunks.h"
#include "support/temp_folder.h"

namespace snug::testbed {

// One block of Prometheus's storage. Writing it is many times quicker than remote write.
class Block {
 public:
  // For samples from `span.start` to just before `span.end`.
  explicit Block(Window span) : span_(span) {}

  void add(const History& history);
  void write(const TempFolder& storage) const;

 private:
  Window span_;
  std::map<Labels, std::vector<Chunk>> series_;
};

}  // namespace snug::testbed
