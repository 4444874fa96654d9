#pragma once

#include <functional>
#include <string_view>

namespace snug {

// Takes a long text a piece at a time, in order.
using OnPiece = std::function<void(std::string_view)>;
// Hands all of one over, so that it is never held whole.
using Pieces = std::function<void(const OnPiece&)>;

}  // namespace snug
