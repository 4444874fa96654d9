#include "model/estate.h"

namespace snug {

Estate::Estate(Inventory inventory, Scope scope)
    : inventory_(std::make_unique<const Inventory>(std::move(inventory))),
      scope_(std::move(scope)),
      workloads_(find_workloads(*inventory_)) {
  require_known_pool(scope_, *inventory_);
  for (const Workload& workload : workloads_) {
    if (scope_.selects(workload)) selected_.push_back(&workload);
  }
  for (const Node& node : inventory_->nodes) nodes_[node.meta.name] = &node;
}

const Node* Estate::node_named(std::string_view name) const {
  const auto found = nodes_.find(name);
  return found == nodes_.end() ? nullptr : found->second;
}

}  // namespace snug
