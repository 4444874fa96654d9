#pragma once

#include <span>

#include "model/bill.h"

namespace snug {

// Says whether usage allows each Drop: whether its size holds what the advice suggests, memory
// limits included. Where it does, the size is shared by need. Any offer whose memory limit would
// hurt a container gets a caution.
void weigh_offers(std::span<Bill> bills, std::span<const Advice> advice);

}  // namespace snug
