#pragma once

#include <functional>
#include <memory>

#include "history/prometheus/read_path.h"

namespace snug {

// Repeats a read until it says that its reply was whole. Throws PathUnavailable after a few.
void read_until_whole(const std::function<bool()>& read);

// A streamed remote read does not say where it ends, so one that a proxy ends between two frames
// looks whole. Queries are answered in order, so this ends each request with a small query whose
// answer is known not to be empty. A reply without that answer is read again.
std::unique_ptr<ReadPath> with_end_marker(std::unique_ptr<ReadPath> stream);

}  // namespace snug
