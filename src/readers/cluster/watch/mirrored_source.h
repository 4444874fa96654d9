#pragma once

#include <map>
#include <mutex>
#include <set>

#include "cluster/api/object_source.h"
#include "cluster/watch/watcher.h"

namespace snug {

// What one read asked for besides lists, kept for the next.
struct SmallReplies {
  std::map<std::string, Doc> documents;  // Of discovery, by path.
  std::map<std::string, std::optional<std::int64_t>> counts;
  std::optional<std::vector<std::string>> namespaces;
  std::map<std::string, ConfigMapReply> config_maps;
  std::size_t reads = 0;  // So far.
};

// Answers one read of an inventory from the reflectors.
class MirroredSource : public ObjectSource {
 public:
  // ConfigMaps are not watched, since that takes the right to list them. With more than this many,
  // they take turns to be read again.
  static constexpr std::size_t kConfigMapsEachRead = 200;

  // Given the server's discovery document, it first makes current whatever is not. Given none, the
  // server is away, and it makes no request.
  MirroredSource(ApiServer& server, Watcher& watcher, const SmallReplies& last,
                 std::optional<Doc> discovery);

  Doc discover(const std::string& path) override;
  std::optional<std::int64_t> count(const ApiResource& resource) override;
  std::optional<Failure> list(const ApiResource& resource, std::string_view kind,
                              const std::string& ns, Inventory& inventory,
                              Progress* progress) override;
  std::optional<std::vector<std::string>> namespaces() override;
  ConfigMapReply config_map(const std::string& ns, const std::string& name) override;

  // These are for after the read.
  const std::set<Collection>& collections() const { return collections_; }
  SmallReplies take_replies() { return std::move(replies_); }
  // The resources whose list failed, so that it gave their last known objects, and one's cause.
  const std::set<std::string>& stale() const { return stale_; }
  const std::string& stale_because() const { return stale_because_; }

 private:
  Watcher& watcher_;
  const SmallReplies& last_;
  const bool is_live_;
  const WatchClock::time_point started_ = WatchClock::now();

  std::mutex mutex_;
  SmallReplies replies_;
  std::set<Collection> collections_;
  std::set<std::string> stale_;
  std::string stale_because_;
};

}  // namespace snug
