#pragma once

#include <algorithm>
#include <string>
#include <vector>

namespace snug {

// What the user should know about a result. Not thread-safe.
struct Warnings {
  std::vector<std::string> messages;
  bool incomplete = false;  // A read failed, so part of the result is missing: exit 3.

  void add(const std::string& message) {
    if (std::find(messages.begin(), messages.end(), message) == messages.end()) {
      messages.push_back(message);
    }
  }

  void add_failure(const std::string& message) {
    add(message);
    incomplete = true;
  }

  void absorb(const Warnings& other, const std::string& prefix = "") {
    for (const std::string& message : other.messages) add(prefix + message);
    incomplete = incomplete || other.incomplete;
  }
};

}  // namespace snug
