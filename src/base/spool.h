#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace snug {

// Room outside memory for bytes that this process will want again. Safe from any thread.
class Spool {
 public:
  virtual ~Spool() = default;

  // Where they begin. Nothing if there is no room, and the caller then keeps them.
  virtual std::optional<std::uint64_t> append(std::string_view bytes) = 0;
  // Fills `bytes` from there. Throws Error.
  virtual void read(std::uint64_t offset, std::span<char> bytes) const = 0;
};

}  // namespace snug
