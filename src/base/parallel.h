#pragma once

#include <cstddef>
#include <functional>

namespace snug {

// The cores that this process may use.
std::size_t core_count();

// Calls `task` with each index below `count`, on at most `threads` threads. After a task throws no
// other starts, and the exception of the lowest index is thrown here.
void parallel_for(std::size_t count, std::size_t threads,
                  const std::function<void(std::size_t)>& task);

}  // namespace snug
