#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace snug::testbed {

// The standard distributions differ between libraries, and a seed must not.
class Dice {
 public:
  explicit Dice(std::uint32_t seed) : engine_(seed) {}

  // Both ends count. A `most` below `least` gives `least`.
  int between(int least, int most) {
    return most <= least ? least : least + static_cast<int>(engine_() % (most - least + 1));
  }
  bool percent(int chance) { return between(1, 100) <= chance; }
  template <typename Range>
  auto among(const Range& choices) {
    return *(std::begin(choices) + between(0, static_cast<int>(std::size(choices)) - 1));
  }
  int one_of(std::initializer_list<int> choices) { return among(choices); }

 private:
  std::mt19937 engine_;
};

}  // namespace snug::testbed
