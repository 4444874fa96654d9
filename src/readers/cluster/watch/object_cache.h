#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "cluster/watch/witness.h"
#include "kube/inventory.h"

namespace snug {

// The objects of one kind, as the model has them and in the API's order. A new list is laid over
// the old one, so that the two are never held side by side. Not thread-safe.
class ObjectCache {
 public:
  ObjectCache(std::string kind, Witness& witness)
      : context_{.kind = std::move(kind)}, witness_(witness) {}

  void put(const Doc& object);
  // `object` is its last state.
  void remove(const Doc& object);

  // What is not put between these two is removed.
  void begin_list() { ++list_; }
  void end_list();
  void clear() { entries_.clear(); }

  void copy_to(Inventory& inventory) const;

 private:
  // One of the two is set. Most objects are pods, and an Inventory is large even when it is empty.
  struct Entry {
    std::shared_ptr<const Pod> pod;
    std::unique_ptr<Inventory> other;
    std::uint64_t list = 0;
  };
  using Entries = std::map<std::string, Entry>;

  const Pod* likest_pod(const std::string& key, const Doc& object) const;

  const ObjectContext context_;
  Witness& witness_;
  Entries entries_;
  std::uint64_t list_ = 0;
};

}  // namespace snug
