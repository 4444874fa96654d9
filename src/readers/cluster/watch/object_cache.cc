#include "cluster/watch/object_cache.h"

namespace snug {
namespace {

// As etcd's, whose order a list has.
std::string cache_key(const Doc& object) {
  const Doc& metadata = object["metadata"];
  return metadata["namespace"].text() + "/" + metadata["name"].text();
}

}  // namespace

// Its own last state, or else a neighbour: replicas' names start alike.
const Pod* ObjectCache::likest_pod(const std::string& key, const Doc& object) const {
  const auto next = entries_.lower_bound(key);
  const Pod* after = next == entries_.end() ? nullptr : next->second.pod.get();
  if (next == entries_.begin() || (after != nullptr && next->first == key)) return after;
  const Pod* before = std::prev(next)->second.pod.get();
  const bool is_sibling = before != nullptr &&
                          before->meta.ns == object.at_path("metadata.namespace").text() &&
                          before->name_prefix == object.at_path("metadata.generateName").text();
  return is_sibling || after == nullptr ? before : after;
}

void ObjectCache::put(const Doc& object) {
  std::string key = cache_key(object);
  Inventory read;
  // A pod shares what it can with the one before it.
  if (const Pod* like = likest_pod(key, object)) read.pods.push_back(*like);
  add_object(read, object, context_);
  if (context_.kind == "Event" && read.evictions.empty()) return;

  const auto at = entries_.try_emplace(std::move(key)).first;
  Entry& entry = at->second;
  entry.list = list_;
  if (read.counts.pods == 0) {
    if (!entry.other) {
      for (const Eviction& eviction : read.evictions) witness_.see(eviction);
    }
    read.pods = {};
    entry.pod.reset();
    entry.other = std::make_unique<Inventory>(std::move(read));
    return;
  }
  Pod& pod = read.pods.edit_last();
  // Replicas that change one by one, as in a resize, come to share again.
  for (const auto neighbour : {at == entries_.begin() ? at : std::prev(at), std::next(at)}) {
    if (pod.spec.use_count() > 1 || neighbour == entries_.end()) continue;
    const Pod* other = neighbour->second.pod.get();
    if (other != nullptr && *other->spec == *pod.spec) pod.spec = other->spec;
  }
  witness_.see(entry.pod.get(), pod);
  entry.other.reset();
  entry.pod = std::make_shared<Pod>(std::move(pod));
}

void ObjectCache::remove(const Doc& object) {
  put(object);
  entries_.erase(cache_key(object));
}

void ObjectCache::end_list() {
  std::erase_if(entries_, [&](const auto& entry) { return entry.second.list != list_; });
}

void ObjectCache::copy_to(Inventory& inventory) const {
  Inventory copy;
  for (const auto& [key, entry] : entries_) {
    if (entry.pod) {
      copy.pods.share(entry.pod);
      ++copy.counts.pods;
    } else {
      copy.absorb(*entry.other);
    }
  }
  inventory.absorb(std::move(copy));
}

}  // namespace snug
