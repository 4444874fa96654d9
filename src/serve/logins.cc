#include "serve/logins.h"

#include <openssl/sha.h>

#include "base/json.h"
#include "base/parallel.h"
#include "serve/http.h"

namespace snug {
namespace {

constexpr std::chrono::minutes kReviewLasts(1);
constexpr std::size_t kReviewsAtOnce = 8;
// Questions that are no namespace's name.
constexpr const char* kEverywhere = "";
constexpr const char* kMetricsPath = "/metrics";

std::string sha256_of(const std::string& text) {
  std::string hash(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char*>(text.data()), text.size(),
         reinterpret_cast<unsigned char*>(hash.data()));
  return hash;
}

WebError too_many_logins() { return {429, "There were too many new logins. Try again soon."}; }

}  // namespace

std::optional<Doc> Logins::user_with(const std::string& token, const std::string& peer) {
  const std::string hash = sha256_of(token);
  std::unique_lock lock(mutex_);
  const KnownToken* known = good_tokens_.find(hash);
  if (known != nullptr && now_() < known->until) return known->user;
  const auto* refused_until = bad_tokens_.find(hash);
  if (refused_until != nullptr && now_() < *refused_until) return std::nullopt;
  // One that was good goes uncounted, so a flood of bad ones locks out nobody who was here before.
  const bool is_stranger = known == nullptr;
  if (is_stranger) charge_stranger(peer);
  lock.unlock();

  std::optional<Doc> user;
  try {
    const Lane::Turn turn(token_lane_);
    user = reviewer_.user_with(token);
  } catch (const Error& error) {
    fail_closed(error);
  }
  if (!user) log_(LogLevel::kWarning, "token refused", Doc::map({{"peer", peer}}));

  lock.lock();
  const auto until = now_() + kReviewLasts;
  if (user) {
    good_tokens_.find_or_add(hash, {}) = {*user, until};
  } else {
    good_tokens_.erase(hash);
    bad_tokens_.find_or_add(hash, {}) = until;
  }
  return user;
}

void Logins::charge_stranger(const std::string& peer) {
  TokenBucket& own = strangers_.find_or_add(peer, {30, std::chrono::milliseconds(500)});
  const auto now = now_();
  if (!own.has_one(now) || !all_strangers_.has_one(now)) throw too_many_logins();
  own.take(now);
  all_strangers_.take(now);
}

bool Logins::may_list_all_pods(const Doc& user) {
  const auto ask = [&](const std::string& ns) { return reviewer_.may_list_pods(user, ns); };
  return !granted(user, {kEverywhere}, ask).empty();
}

bool Logins::may_get_metrics(const Doc& user) {
  const auto ask = [&](const std::string& path) { return reviewer_.may_get(user, path); };
  return !granted(user, {kMetricsPath}, ask).empty();
}

Namespaces Logins::namespaces_for(const Doc& user, const Namespaces& candidates) {
  Namespaces names = candidates;
  // A usage file can call a namespace anything, and these would be taken for the other questions.
  std::erase_if(names, [](const std::string& ns) { return ns.empty() || ns.starts_with('/'); });
  return granted(user, names,
                 [&](const std::string& ns) { return reviewer_.may_list_pods(user, ns); });
}

std::shared_ptr<Logins::Rights> Logins::rights_of(const Doc& user) {
  const std::string hash = sha256_of(compact(user));
  const std::lock_guard lock(mutex_);
  const auto now = now_();
  if (const auto* known = rights_.find(hash); known != nullptr && now < (*known)->until) {
    return *known;
  }
  // Each token of one account is another user to the API server, and anyone can make many.
  TokenBucket& own =
      askers_.find_or_add(sha256_of(user["username"].text()), {20, std::chrono::seconds(6)});
  if (!own.has_one(now)) throw too_many_logins();
  own.take(now);
  // Each may hold an answer for every namespace.
  rights_.erase_if([&](const std::shared_ptr<Rights>& one) { return now >= one->until; });
  auto fresh = std::make_shared<Rights>();
  fresh->until = now + kReviewLasts;
  return rights_.find_or_add(hash, std::move(fresh));
}

Namespaces Logins::granted(const Doc& user, const Namespaces& questions, const Ask& ask) {
  const std::shared_ptr<Rights> rights = rights_of(user);
  Namespaces allowed;
  std::vector<std::string> open;
  const auto look_up = [&] {
    const std::lock_guard lock(mutex_);
    open.clear();
    for (const std::string& question : questions) {
      const auto answer = rights->answers.find(question);
      if (answer == rights->answers.end()) {
        open.push_back(question);
      } else if (answer->second) {
        allowed.insert(question);
      }
    }
    return open.empty();
  };
  if (look_up()) return allowed;

  const Lane::Turn turn(open.size() > kReviewsAtOnce ? survey_lane_ : question_lane_);
  // A browser's requests come together, and the first asks for all.
  const std::lock_guard asking(rights->asking);
  look_up();
  try {
    parallel_for(open.size(), kReviewsAtOnce, [&](std::size_t index) {
      const bool answer = ask(open[index]);
      const std::lock_guard lock(mutex_);
      rights->answers[open[index]] = answer;
    });
  } catch (const Error& error) {
    fail_closed(error);
  }
  look_up();
  return allowed;
}

void Logins::fail_closed(const Error& error) {
  std::unique_lock lock(mutex_);
  if (failure_lines_.has_one(now_())) {
    failure_lines_.take(now_());
    lock.unlock();
    log_(LogLevel::kError, "review failed", Doc::map({{"cause", error.what()}}));
  }
  throw WebError{503, "snug could not ask the cluster about this login. Its log has the cause."};
}

}  // namespace snug
