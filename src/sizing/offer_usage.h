#pragma once

#include <span>

#include "model/bill.h"
#include "model/estate.h"
#include "model/settings.h"

namespace snug {

// Says whether usage allows each Drop: whether its size holds what `advise` would give the
// pod on Fargate. Where it does, the size is shared by need. Any offer whose memory limit would
// hurt a container gets a caution.
void weigh_offers(std::span<Bill> bills, const Estate& estate, const Settings& settings);

}  // namespace snug
