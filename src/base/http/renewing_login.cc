#include "base/http/renewing_login.h"

#include <algorithm>
#include <exception>
#include <memory>
#include <mutex>
#include "base/os/clock.h"

namespace snug {
namespace {

struct Renewal {
  std::mutex mutex;
  std::optional<LeasedCredentials> held;
  std::exception_ptr failure;

  bool still_serves(const Credentials* refused) const {
    return held && (!held->renew_at || now() < *held->renew_at) &&
           (refused == nullptr || *refused != held->credentials);
  }
};

}  // namespace

Login renewing_login(std::function<LeasedCredentials()> fetch) {
  return
      [fetch = std::move(fetch), state = std::make_shared<Renewal>()](const Credentials* refused) {
        const std::lock_guard lock(state->mutex);
        if (state->failure) std::rethrow_exception(state->failure);
        try {
          if (!state->still_serves(refused)) state->held = fetch();
        } catch (const Error&) {
          state->failure = std::current_exception();
          throw;
        }
        return state->held->credentials;
      };
}

Timestamp renewal_before(Timestamp expiry) {
  return expiry - std::clamp<Seconds>((expiry - now()) / 2, 0, 2 * kMinute);
}

}  // namespace snug
