#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cluster/api/api_server.h"
#include "kube/live_pod.h"
#include "kube/workload.h"

namespace snug {

// Enough to find a workload's pods again, after the objects that it came from are gone.
struct WorkloadHandle {
  explicit WorkloadHandle(const Workload& workload);

  WorkloadKey key;
  std::string selector;           // It picks all its pods, and maybe others.
  std::vector<Reference> owners;  // Of its pods.
};

struct LiveWorkload {
  std::optional<Meta> meta;   // Nothing for a kind that snug does not list.
  std::string rollout;        // As `unfinished_rollout`.
  std::vector<LivePod> pods;  // By name.
};

// All that snug ever asks of a pod beyond a list, and its only writes to one. Each write names the
// pod's uid and resourceVersion, so it fails with HTTP 409 or 422 if the pod has changed since it
// was read. Everything throws Error.
class PodClient {
 public:
  explicit PodClient(const Endpoint& api_server) : server_(api_server), http_(api_server) {}

  // Throws if the cluster is too old.
  void require_resize();

  // One that is gone has no pods.
  LiveWorkload read(const WorkloadHandle& handle);
  // What the node has left to request. Nothing if the login may not know.
  std::optional<Total> room_on(const std::string& node);

  // LimitRanges and quotas judge it too. Nothing changes.
  void try_resize(const LivePod& pod, const PodSizes& sizes);
  // Both give the pod as it is afterwards.
  LivePod resize(const LivePod& pod, const PodSizes& sizes);
  LivePod write_record(const LivePod& pod, const std::optional<ResizeRecord>& record);
  void post_event(const LivePod& pod, const std::string& reason, const std::string& note,
                  bool is_warning);

 private:
  LivePod patch(const LivePod& pod, const char* subresource, Doc metadata, const Doc& spec,
                bool is_dry_run);

  ApiServer server_;
  HttpClient http_;
};

}  // namespace snug
