#pragma once

#include <functional>
#include <set>
#include <string>

namespace snug {

// A container of a pod, live or deleted, that the server has series for.
struct PodContainer {
  std::string pod;
  std::string container;

  auto operator<=>(const PodContainer&) const = default;
};

// A sorted set that keeps only how each name differs from the one before. A workload's pods differ
// in a few random characters, so each takes about ten bytes.
class PodNames {
 public:
  void insert(const std::set<PodContainer>& more);
  void for_each(const std::function<void(const PodContainer&)>& visit) const;
  std::size_t size() const { return size_; }

 private:
  std::string packed_;
  std::size_t size_ = 0;
};

}  // namespace snug
