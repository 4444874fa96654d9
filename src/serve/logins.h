#pragma once

#include <functional>
#include <mutex>

#include "base/os/log.h"
#include "engine/narrowing.h"
#include "serve/reviews.h"
#include "serve/throttles.h"

namespace snug {

// Remembers the API server's reviews for a minute, and bounds how many a client can cause. Safe
// from any thread. Each call throws a WebError if there is no answer, and never gives an older one.
class Logins {
 public:
  using Now = std::function<ServiceClock::time_point()>;

  Logins(const ClusterOptions& cluster, Log log, Now now = ServiceClock::now)
      : reviewer_(cluster), log_(std::move(log)), now_(std::move(now)) {}

  // Nothing if the cluster refuses the token. `peer` is the client's address.
  std::optional<Doc> user_with(const std::string& token, const std::string& peer);

  bool may_list_all_pods(const Doc& user);
  bool may_get_metrics(const Doc& user);
  // Those among `candidates` in which they may list pods.
  Namespaces namespaces_for(const Doc& user, const Namespaces& candidates);

 private:
  static constexpr std::size_t kMostRemembered = 1024;

  struct KnownToken {
    Doc user;
    ServiceClock::time_point until;
  };
  // What one user may do, by question. Only the holder of `asking` adds to it.
  struct Rights {
    ServiceClock::time_point until;
    std::mutex asking;
    std::map<std::string, bool> answers;
  };
  using Ask = std::function<bool(const std::string& question)>;

  void charge_stranger(const std::string& peer);
  std::shared_ptr<Rights> rights_of(const Doc& user);
  Namespaces granted(const Doc& user, const Namespaces& questions, const Ask& ask);
  [[noreturn]] void fail_closed(const Error& error);

  Reviewer reviewer_;
  Log log_;
  Now now_;
  Lane token_lane_{8};
  Lane question_lane_{8};
  Lane survey_lane_{2};

  std::mutex mutex_;
  // By hash. They are apart so that bad tokens cannot push out good ones.
  LruCache<KnownToken> good_tokens_{kMostRemembered};
  LruCache<ServiceClock::time_point> bad_tokens_{kMostRemembered};
  LruCache<std::shared_ptr<Rights>> rights_{kMostRemembered};
  TokenBucket all_strangers_{100, std::chrono::milliseconds(50)};
  LruCache<TokenBucket> strangers_{kMostRemembered};  // By address.
  LruCache<TokenBucket> askers_{kMostRemembered};     // By user name.
  TokenBucket failure_lines_{1, std::chrono::seconds(10)};
};

}  // namespace snug
