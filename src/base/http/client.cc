#include "base/http/http.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <mutex>
#include <optional>
#include <thread>
#include <utility>

#include <cstdint>
#include "base/http/faults.h"
#include "base/http/in_flight_limit.h"
#include "base/http/retry_budget.h"
#include "base/http/transfer.h"
#include "base/text.h"

namespace snug {
namespace {

constexpr std::size_t kMaxJsonBytes = std::size_t{1} << 30;

// A cut may fall just after an inner object, so the last byte alone does not tell.
bool is_cut_short(std::string_view json) {
  if (!json.ends_with('}')) return true;
  // Counting is much faster than following the strings, and settles nearly every reply.
  if (std::ranges::count(json, '{') == std::ranges::count(json, '}')) return false;
  std::int64_t depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '\\') {
      ++i;
    } else if (json[i] == '"') {
      in_string = !in_string;
    } else if (!in_string && (json[i] == '{' || json[i] == '}')) {
      depth += json[i] == '{' ? 1 : -1;
    }
  }
  return depth > 0;
}

// Holds a whole reply, and has it repeated if it is empty or is a JSON object that was cut short.
struct JsonBody : Receiver {
  std::string text;

  void begin(std::string_view /*content_type*/) override { text.clear(); }

  void receive(std::string_view bytes) override {
    if (text.size() + bytes.size() > kMaxJsonBytes) {
      throw Error("a server sent a reply of over 1 GiB", "Read fewer namespaces at a time with -n");
    }
    text += bytes;
  }

  void finish() override {
    const std::string_view body = trim(text);
    if (body.empty()) throw DamagedReply("it is empty");
    if (body.starts_with('{') && is_cut_short(body)) throw DamagedReply("the JSON is cut short");
  }
};

using Clock = std::chrono::steady_clock;
using Kind = Outcome::Kind;
using namespace std::chrono_literals;

// Lasting faults of one server may cost this much more than one stall.
constexpr Seconds kRetryBudgetPastStall = 7;
// And those of all servers this much, so that another still gets over a passing fault.
constexpr Seconds kSharedRetryBudgetPastStall = 10;
constexpr Clock::duration kFirstPause = 100ms;
constexpr Clock::duration kLongestPause = 1s;
constexpr int kMaxAttempts = 5;
constexpr int kMaxInvitedAttempts = 10;  // For a server that says when to come back.

// Notes when a reply began. A web page may be a proxy's passing mistake, so it can be turned away.
class WatchedReceiver : public Receiver {
 public:
  WatchedReceiver(Receiver& inner, bool takes_page) : inner_(inner), takes_page_(takes_page) {}

  void begin(std::string_view content_type) override {
    began = Clock::now();
    is_page = content_type.starts_with("text/html");
    if (is_page && !takes_page_) throw DamagedReply("it is a web page (perhaps a login page)");
    inner_.begin(content_type);
  }
  void receive(std::string_view bytes) override { inner_.receive(bytes); }
  void finish() override { inner_.finish(); }

  Clock::time_point began;
  bool is_page = false;

 private:
  Receiver& inner_;
  bool takes_page_;
};

// What one request has been through.
struct Retries {
  Credentials credentials;
  bool renewed_login = false;
  bool saw_page = false;
  int failures = 0;
  Clock::time_point since;  // When its trouble began.
  Clock::duration pause = kFirstPause;
  std::optional<HttpError> error;
};

}  // namespace

struct HttpClient::State {
  explicit State(Endpoint given)
      : endpoint(std::move(given)),
        retry_budget(std::chrono::seconds(endpoint.stall_timeout + kRetryBudgetPastStall)) {}

  Endpoint endpoint;
  RetryBudget retry_budget;
  InFlightLimit limit;
  std::atomic<std::size_t> successes = 0;
  std::mutex mutex;
  std::vector<Transfer> idle;

  Clock::duration retry_budget_left(Clock::time_point since, Clock::time_point now) const {
    const Clock::duration own = retry_budget.left(since, now);
    const RetryBudget* shared = endpoint.env.retries.get();
    if (shared == nullptr) return own;
    const std::chrono::seconds whole(endpoint.stall_timeout + kSharedRetryBudgetPastStall);
    return std::min(own, whole + shared->left(since, now));
  }

  // Each further request to a silent server would cost a whole stall.
  void spend_retry_budget(const Outcome& outcome, const Retries& retries, Clock::time_point now,
                          Clock::duration wait) {
    Clock::time_point until = now + wait;
    const bool gives_up =
        outcome.kind == Kind::kStalled && retry_budget_left(retries.since, until) < 1s;
    if (RetryBudget* shared = endpoint.env.retries.get())
      shared->spend(retries.since, now, nullptr);
    if (gives_up) until += std::chrono::seconds(endpoint.stall_timeout + kRetryBudgetPastStall);
    retry_budget.spend(retries.since, until, std::make_exception_ptr(*retries.error));
  }

  Outcome perform(const HttpRequest& request, Receiver& receiver, const Retries& retries) {
    std::unique_lock lock(mutex);
    if (idle.empty()) idle.emplace_back();
    Transfer transfer = std::move(idle.back());
    idle.pop_back();
    lock.unlock();
    Endpoint hurried = endpoint;
    if (retries.failures > 0) {
      const auto left =
          std::chrono::floor<std::chrono::seconds>(retry_budget_left(retries.since, Clock::now()));
      hurried.stall_timeout = std::min(std::max<Seconds>(left.count(), 1), endpoint.stall_timeout);
    }
    Outcome outcome = transfer.perform(hurried, retries.credentials, request, receiver);
    lock.lock();
    idle.push_back(std::move(transfer));
    return outcome;
  }

  // Gives the pause before the next attempt, or nothing after a success.
  std::optional<Clock::duration> attempt(const HttpRequest& request, Receiver& receiver,
                                         Retries& retries) {
    retry_budget.throw_if_given_up();
    const auto queued = Clock::now();
    const std::size_t successes_before = successes;
    InFlightLimit::Place place(limit);
    retry_budget.throw_if_given_up();
    const auto started = Clock::now();
    // Waiting behind requests that succeed is no fault.
    if (successes != successes_before) retries.since += started - queued;
    if (retries.failures == 0) retries.since = started;

    WatchedReceiver watched(receiver, retries.saw_page);
    const Outcome outcome = perform(request, watched, retries);
    retries.saw_page = retries.saw_page || watched.is_page;
    if (outcome.kind == Kind::kDone) {
      ++successes;
      place.answered(request.path, watched.began - started);
      return std::nullopt;
    }
    if (tells_of_overload(outcome)) place.overloaded();
    if (outcome.status == 401 && renew_login(retries)) return 0s;
    if (!may_pass(outcome)) throw error_for(outcome, endpoint, retries.credentials);
    return pause_after(outcome, retries);
  }

  bool renew_login(Retries& retries) const {
    if (std::exchange(retries.renewed_login, true)) return false;
    const Credentials refused = retries.credentials;
    retries.credentials = endpoint.login(&refused);
    return retries.credentials != refused;
  }

  void wait_unless_abandoned(Clock::duration pause, const Retries& retries) const {
    if (!endpoint.is_abandoned) return std::this_thread::sleep_for(pause);
    for (const auto end = Clock::now() + pause; !endpoint.is_abandoned();) {
      if (Clock::now() >= end) return;
      std::this_thread::sleep_for(std::min(end - Clock::now(), kFirstPause));
    }
    throw retries.error.value_or(
        HttpError(0, "snug gave up a request to " + snug::describe(endpoint), "Try again"));
  }

  // Throws if the fault is taken to last.
  Clock::duration pause_after(const Outcome& outcome, Retries& retries) {
    const auto now = Clock::now();
    // A retry is allowed less silence, so its stall says less than the fault before it.
    if (!retries.error || outcome.kind != Kind::kStalled) {
      retries.error = error_for(outcome, endpoint, retries.credentials);
    }
    // A long reply that breaks off near its end deserves a retry as much as a short one.
    if (++retries.failures == 1 && outcome.kind == Kind::kBroken) {
      retries.since = std::max(retries.since, now - std::chrono::seconds(endpoint.stall_timeout));
    }
    const std::chrono::seconds asked(std::clamp<Seconds>(outcome.retry_after, 0, kDay));
    const auto wait = std::max<Clock::duration>(retries.pause, asked);
    retries.pause = std::min(2 * retries.pause, kLongestPause);
    if (retries.failures >= (asked > 0s ? kMaxInvitedAttempts : kMaxAttempts) ||
        retry_budget_left(retries.since, now + wait) < 1s) {
      spend_retry_budget(outcome, retries, now, wait);
      throw HttpError(*retries.error);
    }
    limit.pause_until(now + asked);
    return wait;
  }
};

HttpClient::HttpClient(Endpoint endpoint) {
  if (!endpoint.login) endpoint.login = [](const Credentials*) { return Credentials{}; };
  state_ = std::make_unique<State>(std::move(endpoint));
}

HttpClient::~HttpClient() = default;

std::string HttpClient::describe() const { return snug::describe(state_->endpoint); }

const Env& HttpClient::env() const { return state_->endpoint.env; }

void HttpClient::stream(const HttpRequest& request, Receiver& receiver) {
  Retries retries{.credentials = state_->endpoint.login(nullptr)};
  for (std::optional<Clock::duration> pause = 0s; pause;
       pause = state_->attempt(request, receiver, retries)) {
    state_->wait_unless_abandoned(*pause, retries);
  }
}

std::string HttpClient::fetch_json(const HttpRequest& request) {
  JsonBody body;
  stream(request, body);
  if (!trim(body.text).starts_with('{')) {
    const bool page = trim(body.text).starts_with('<');
    throw HttpError(200,
                    fmt::format("{} answered with {}, not JSON", describe(),
                                page ? "a web page (perhaps a login page)" : "other text"),
                    state_->endpoint.reach_hint);
  }
  return std::move(body.text);
}

}  // namespace snug
