#pragma once

#include <memory>
#include <span>
#include <string>

#include "report/node_picture.h"
#include "report/packed_chart.h"

namespace snug::html {

// Its caption, and the data that the script draws it from.
std::string figure_of(const PackedChart& chart);

// Side by side, on one scale.
std::string figures_of(std::span<const std::shared_ptr<const NodePicture>> pictures);

}  // namespace snug::html
