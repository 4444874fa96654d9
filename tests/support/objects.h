#pragma once

#include <string_view>

#include "base/yaml.h"
#include "kube/inventory.h"

namespace snug {

inline Doc yaml(std::string_view text) { return parse_yaml(text, "test.yaml"); }

inline Inventory inventory_of(std::string_view documents) {
  Inventory inventory;
  parse_yaml_documents(documents, "test.yaml",
                       [&](const Doc& object) { add_object(inventory, object); });
  return inventory;
}

}  // namespace snug
