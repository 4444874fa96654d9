#pragma once

#include <optional>
#include <string>

#include "kube/ownership.h"

// What the labels, annotations and field managers of one object say of its manager.
namespace snug {

// kustomize's origin annotation is kept as three: this, and then "repo", "path" or "ref".
constexpr std::string_view kKustomizeOrigin = "config.kubernetes.io/origin/";

// Collects the markers that were found, as evidence.
class Markers {
 public:
  explicit Markers(const Meta& object) : meta(object) {}

  // Each gives the value, which is empty if there is none.
  const std::string& label(std::string_view key);
  const std::string& annotation(std::string_view key);
  bool field_manager(std::string_view name);
  void owner_reference();

  const Meta& meta;
  std::vector<std::string> found;
};

// `is_contested` says that a manager of the team's marks it too, which outranks weak markers.
std::optional<Owner> platform_owner(const Meta& meta, bool is_contested);

}  // namespace snug
