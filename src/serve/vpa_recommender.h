#pragma once

#include <functional>

#include "serve/loop.h"

namespace snug {

// Writes the advice to each VPA in scope that names snug, where it has changed. Throws Error if the
// VPAs cannot be listed.
void write_vpa_statuses(const Answer& answer, Cluster& cluster,
                        const std::function<bool()>& may_write, const Log& log);

}  // namespace snug
