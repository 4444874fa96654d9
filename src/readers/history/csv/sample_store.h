#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "base/os/files.h"

namespace snug {

struct RowSample {
  std::uint64_t pod = 0;  // Its PodId.
  std::int64_t ms = 0;
  double millicores = 0;  // This and `bytes` are negative for no data.
  double bytes = 0;
};

// Groups samples that come in any order by container and pod. Past its budget they wait in a
// temporary file that has no name, and so never outlives the process.
class SampleStore {
 public:
  static constexpr std::size_t kDefaultBudget = (16 << 20) / sizeof(RowSample);

  explicit SampleStore(std::size_t budget = kDefaultBudget) : budget_(budget) {}

  // Containers are numbered from 0.
  void add(std::size_t container, const RowSample& sample);

  // Hands over each pod's samples from `first_ms` to `last_ms` in order of time, those of one time
  // merged by their maximum. The order of adding changes nothing. Safe from several threads.
  void for_each_pod(std::size_t container, std::int64_t first_ms, std::int64_t last_ms,
                    const std::function<void(std::span<const RowSample>)>& on_pod) const;

 private:
  struct Extent {
    std::size_t first;
    std::size_t count;
  };
  struct Shelf {
    std::vector<RowSample> held;
    std::vector<Extent> spilled;
    std::size_t count = 0;
  };

  void spill();
  void scan(const Shelf& shelf,
            const std::function<void(std::span<const RowSample>)>& on_samples) const;

  std::size_t budget_;
  std::vector<Shelf> shelves_;
  std::size_t held_ = 0;
  std::size_t spilled_ = 0;
  File file_;
};

}  // namespace snug
