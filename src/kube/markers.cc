#include "kube/markers.h"

#include <fmt/format.h>

#include "base/text.h"

namespace snug {

const std::string& Markers::label(std::string_view key) {
  const std::string& value = meta.labels[key];
  if (!value.empty()) found.push_back(fmt::format("label {}={}", key, value));
  return value;
}

const std::string& Markers::annotation(std::string_view key) {
  const std::string& value = meta.annotations[key];
  if (!value.empty()) found.push_back(fmt::format("annotation {}={}", key, value));
  return value;
}

bool Markers::field_manager(std::string_view name) {
  if (!has(meta.field_managers, name)) return false;
  found.push_back(fmt::format("field manager {}", name));
  return true;
}

void Markers::owner_reference() {
  found.push_back(fmt::format("ownerReference {}/{}", meta.owner.kind, meta.owner.name));
}

}  // namespace snug
