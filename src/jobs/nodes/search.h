#pragma once

#include <span>
#include <vector>

#include "nodes/packing/packing.h"

namespace snug {

struct Candidate {
  NodeShape shape;
  double price = 0;  // Of a node, above zero.
};

struct Found {
  std::size_t candidate = 0;
  Packing packing;
};

// The `wanted` cheapest of the candidates that leave the fewest pods out, cheapest first. Only
// those whose lower bound could enter the list are packed. At one price, more nodes come first,
// since the loss of one then costs less.
std::vector<Found> cheapest(const Packer& packer, std::span<const Candidate> candidates,
                            std::size_t wanted);

}  // namespace snug
