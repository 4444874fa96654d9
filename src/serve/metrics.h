#pragma once

#include <string>

#include "serve/view.h"

namespace snug {

constexpr const char* kMetricsType = "text/plain; version=0.0.4; charset=utf-8";

// In Prometheus's text format. Before the first answer there are only those of the service itself.
std::string metrics_text(const View& view, std::string_view version);

}  // namespace snug
