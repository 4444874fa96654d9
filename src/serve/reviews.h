#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "cluster/api/cluster.h"

namespace snug {

// The API server's word on who someone is and what they may do. Safe from any thread. A call that
// gets no answer throws an Error, which never quotes a token.
class Reviewer {
 public:
  // Reads the kubeconfig, and contacts nothing yet. Throws Error.
  explicit Reviewer(ClusterOptions options);

  // A TokenReview's `status.user`: `username`, `uid`, `groups` and `extra`. Nothing if it is
  // refused.
  std::optional<Doc> user_with(const std::string& token);

  // By SubjectAccessReviews. An empty `ns` stands for all.
  bool may_list_pods(const Doc& user, const std::string& ns);
  bool may_get(const Doc& user, const std::string& path);

 private:
  bool allows(const Doc& user, const char* key, Doc attributes);
  Doc status_of(const std::string& group, const std::string& kind, Doc spec);
  std::shared_ptr<HttpClient> client();

  ClusterOptions options_;
  std::mutex mutex_;
  std::shared_ptr<HttpClient> client_;  // Null after a failure.
};

}  // namespace snug
