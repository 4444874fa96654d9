#include "base/http.h"

#include <fmt/format.h>

#include <chrono>
#include <mutex>
#include <thread>

#include "base/http_transfer.h"
#include "base/json.h"
#include "base/text.h"

namespace snug {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = Outcome::Kind;
using namespace std::chrono_literals;

// The time that lasting faults of one server may cost, over all requests.
constexpr Clock::duration kPatience = 12s;
constexpr Clock::duration kFirstPause = 100ms;
constexpr int kMaxAttempts = 5;
constexpr std::size_t kMaxJsonBytes = std::size_t{1} << 30;

bool may_pass(const Outcome& outcome) {
  if (outcome.kind != Kind::kRefused) return outcome.kind != Kind::kUntrusted;
  return outcome.status == 429 || (outcome.status >= 500 && outcome.status != 501);
}

// The server's own words, from a Kubernetes Status, a Prometheus error or plain text.
std::string explanation_in(const std::string& body, const Credentials& credentials) {
  std::string text(trim(body));
  if (text.starts_with('<')) return "";
  try {
    const Doc doc = parse_json(text, "");
    text = doc[doc.find("message") != nullptr ? "message" : "error"].text();
  } catch (const Error&) {
    // Plain text stands as it is.
  }
  // Some proxies echo the request.
  const auto reveals = [&](const std::string& secret) {
    return !secret.empty() && contains(text, secret);
  };
  if (reveals(credentials.bearer_token) || reveals(credentials.password) ||
      contains(text, "Basic ")) {
    return "";
  }
  while (text.ends_with('.')) text.pop_back();
  return text.empty() ? "" : ": " + excerpt(text, 300);
}

class JsonBody : public Receiver {
 public:
  void begin(std::string_view /*content_type*/) override { text.clear(); }
  void receive(std::string_view bytes) override {
    if (text.size() + bytes.size() > kMaxJsonBytes) {
      throw Error("a server sent a reply of over 1 GiB", "Read fewer namespaces at a time with -n");
    }
    text += bytes;
  }
  void finish() override {
    const std::string_view body = trim(text);
    if (body.starts_with('{') && !body.ends_with('}')) throw DamagedReply("the JSON is cut short");
  }

  std::string text;
};

}  // namespace

struct HttpClient::State {
  Endpoint endpoint;
  std::mutex mutex;
  std::vector<Transfer> idle;
  Clock::duration patience = kPatience;
  std::exception_ptr given_up;  // Set when the server is taken for dead.

  std::string describe() const { return endpoint.name + " at " + endpoint.url.text(); }

  Outcome attempt(const Credentials& credentials, const Request& request, Receiver& receiver) {
    std::unique_lock lock(mutex);
    if (given_up) std::rethrow_exception(given_up);
    if (idle.empty()) idle.emplace_back();
    Transfer transfer = std::move(idle.back());
    idle.pop_back();
    lock.unlock();
    Outcome outcome = transfer.perform(endpoint, credentials, request, receiver);
    lock.lock();
    idle.push_back(std::move(transfer));
    return outcome;
  }

  bool has_patience_for(Clock::duration time) {
    const std::lock_guard lock(mutex);
    return time < patience;
  }

  void lose_patience(Clock::duration time, const HttpError& error) {
    const std::lock_guard lock(mutex);
    patience -= time;
    if (patience <= 0s) given_up = std::make_exception_ptr(error);
  }

  HttpError refusal(const Outcome& outcome, const Credentials& credentials) const {
    const std::string said = explanation_in(outcome.detail, credentials);
    if (outcome.status == 401) {
      return {401, describe() + " refused the login (HTTP 401)", endpoint.login_hint};
    }
    if (const auto target = parse_url(outcome.redirect, "https")) {
      return {outcome.status, describe() + " redirects to " + excerpt(target->text()),
              "snug follows no redirect. Use that address, or if it is a login page, one that "
              "takes a token"};
    }
    return {outcome.status, fmt::format("{} answered HTTP {}{}", describe(), outcome.status, said),
            outcome.status == 403 ? "Ask for that permission, or use another login"
            : may_pass(outcome)   ? "Check the server's health and try again"
                                  : endpoint.reach_hint};
  }

  HttpError error_for(const Outcome& outcome, const Credentials& credentials) const {
    const std::string detail = excerpt(outcome.detail);
    switch (outcome.kind) {
      case Kind::kRefused:
        return refusal(outcome, credentials);
      case Kind::kUntrusted:
        return {0, fmt::format("TLS with {} failed: {}", describe(), detail),
                "Check the certificate authority, client certificate and server name set for it"};
      case Kind::kStalled:
        return {0, fmt::format("{} sent nothing for {} s", describe(), endpoint.stall_timeout),
                "Try again, or allow it longer with --request-timeout"};
      case Kind::kBroken:
        return {0, fmt::format("the reply from {} was damaged: {}", describe(), detail),
                "Check the server and any proxy in front of it, and try again"};
      default:
        return {0, fmt::format("cannot reach {}: {}", describe(), detail), endpoint.reach_hint};
    }
  }
};

HttpClient::HttpClient(Endpoint endpoint) : state_(std::make_unique<State>()) {
  if (!endpoint.login) endpoint.login = [](const Credentials*) { return Credentials{}; };
  state_->endpoint = std::move(endpoint);
}

HttpClient::~HttpClient() = default;

std::string HttpClient::describe() const { return state_->describe(); }

void HttpClient::stream(const Request& request, Receiver& receiver) {
  const Login& login = state_->endpoint.login;
  Credentials credentials = login(nullptr);
  const auto started = Clock::now();
  bool renewed = false;
  Clock::duration pause = kFirstPause;
  for (int attempt = 1;; ++attempt, pause *= 2) {
    const Outcome outcome = state_->attempt(credentials, request, receiver);
    if (outcome.kind == Kind::kDone) return;
    if (outcome.status == 401 && !std::exchange(renewed, true)) {
      if (Credentials fresh = login(&credentials); fresh != credentials) {
        credentials = std::move(fresh);
        continue;
      }
    }
    if (!may_pass(outcome)) throw state_->error_for(outcome, credentials);

    const auto wait =
        std::max<Clock::duration>(pause, std::chrono::seconds(std::min(outcome.retry_after, kDay)));
    const auto spent = Clock::now() - started;
    if (attempt >= kMaxAttempts || !state_->has_patience_for(spent + wait)) {
      state_->lose_patience(spent + wait, state_->error_for(outcome, credentials));
      throw state_->error_for(outcome, credentials);
    }
    std::this_thread::sleep_for(wait);
  }
}

std::string HttpClient::fetch_json(const Request& request) {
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
