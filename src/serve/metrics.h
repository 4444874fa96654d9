#pragma once

#include <string>

#include "base/pieces.h"
#include "serve/view.h"

namespace snug {

constexpr const char* kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

// In Prometheus's text format. Before the first answer there are only those of the service itself.
void write_metrics(const View& view, std::string_view version, const OnPiece& on_piece);

}  // namespace snug
