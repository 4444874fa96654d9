#pragma once

#include <cstdint>
#include <string>

namespace snug {

enum class Presence : std::uint8_t {
  kThere,
  kAbsent,     // The server has no such thing.
  kForbidden,  // It has, and this login may not read it.
  kFailed,     // The question got no answer.
};

// Whether one thing that snug reads is there.
struct Availability {
  Presence presence = Presence::kThere;
  bool required = false;  // Without it, recommend has no whole result.
  std::string loss;       // What is lost without it.
  std::string next_step;  // Empty where nothing needs doing.
  std::string failure;    // The cause, with kFailed.
};

}  // namespace snug
