#include "cluster/watch/mirrored_source.h"

#include <algorithm>

#include "base/text.h"
#include "cluster/api/kinds.h"

namespace snug {
namespace {

// Old ones beside today's workloads would miss a new one, and a failure holds back the cuts.
bool must_be_current(std::string_view kind) {
  return std::ranges::any_of(kListedKinds, [&](const ListedKind& one) {
    return one.kind == kind && (one.is_autoscaler() || one.bounds_pods());
  });
}

template <typename Value>
Value remembered(const std::map<std::string, Value>& values, const std::string& key) {
  const auto found = values.find(key);
  return found == values.end() ? Value() : found->second;
}

}  // namespace

MirroredSource::MirroredSource(ApiServer& server, Watcher& watcher, const SmallReplies& last,
                               std::optional<Doc> discovery)
    : ObjectSource(server),
      watcher_(watcher),
      last_(last),
      is_live_(discovery.has_value()),
      replies_{.reads = last.reads + 1} {
  if (!is_live_) return;
  replies_.documents["/apis"] = std::move(*discovery);
  for (const auto& reflector : watcher_.all()) reflector->hurry();
}

Doc MirroredSource::discover(const std::string& path) {
  if (!is_live_) return remembered(last_.documents, path);
  std::unique_lock lock(mutex_);
  if (replies_.documents.contains(path)) return replies_.documents[path];
  lock.unlock();
  Doc document = ObjectSource::discover(path);
  lock.lock();
  return replies_.documents[path] = std::move(document);
}

std::optional<std::int64_t> MirroredSource::count(const ApiResource& resource) {
  if (!is_live_) return remembered(last_.counts, resource.name());
  const auto counted = ObjectSource::count(resource);
  const std::lock_guard lock(mutex_);
  return replies_.counts[resource.name()] = counted;
}

std::optional<std::vector<std::string>> MirroredSource::namespaces() {
  if (!is_live_) return last_.namespaces;
  auto names = ObjectSource::namespaces();
  const std::lock_guard lock(mutex_);
  return replies_.namespaces = std::move(names);
}

std::optional<Failure> MirroredSource::list(const ApiResource& resource, std::string_view kind,
                                            const std::string& ns, Inventory& inventory,
                                            Progress* /*progress*/) {
  const auto reflector = watcher_.reflector_of({std::string(kind), std::string(resource.plural),
                                                std::string(resource.group_version),
                                                std::string(resource.field_selector), ns});
  const auto failure = is_live_ ? reflector->make_current(server(), started_) : std::nullopt;
  if (failure && must_be_current(kind)) reflector->forget_objects();
  auto unknown = reflector->copy_to(inventory);

  const std::lock_guard lock(mutex_);
  collections_.insert(reflector->collection());
  if (failure && !unknown) {
    stale_.insert(resource.name());
    stale_because_ = failure->error.what();
  }
  return unknown;
}

ConfigMapReply MirroredSource::config_map(const std::string& ns, const std::string& name) {
  const std::string key = ns + "/" + name;
  ConfigMapReply reply = remembered(last_.config_maps, key);
  if (!is_live_) return reply;
  const std::size_t turns = std::max<std::size_t>(
      (last_.config_maps.size() - 1 + kConfigMapsEachRead) / kConfigMapsEachRead, 1);
  const bool is_known =
      reply.sizes || (reply.failure && (reply.failure->denied() || reply.failure->status == 404));
  if (!is_known || (fingerprint(key) + last_.reads) % turns == 0) {
    reply = ObjectSource::config_map(ns, name);
  }
  const std::lock_guard lock(mutex_);
  return replies_.config_maps[key] = std::move(reply);
}

}  // namespace snug
