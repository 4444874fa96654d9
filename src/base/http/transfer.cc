#include "base/http/transfer.h"

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <exception>

#include "base/http/curl_options.h"
#include "base/limits.h"
#include "base/text.h"

namespace snug {
namespace {

using Clock = std::chrono::steady_clock;
using StringList = std::unique_ptr<curl_slist, void (*)(curl_slist*)>;

constexpr std::size_t kMaxRefusalBytes = 16 << 10;
// A reply that trickles in more slowly than this counts as stalled.
constexpr std::int64_t kLeastBytesPerSecond = 256;
constexpr long kConnectTimeoutSeconds = 8;
constexpr long kReceiveBufferBytes = 256 << 10;
constexpr long kStreamBufferBytes = 32 << 10;  // Hundreds may be open.
constexpr long kKeepAliveIdleSeconds = 30;
constexpr long kKeepAliveIntervalSeconds = 5;

StringList make_list(const std::vector<std::string>& strings) {
  curl_slist* list = nullptr;
  for (const auto& string : strings) list = curl_slist_append(list, string.c_str());
  return {list, curl_slist_free_all};
}

}  // namespace

// The state of one reply, shared with libcurl's callbacks.
struct CurlReply {
  CURL* handle;
  Receiver& receiver;
  std::chrono::seconds stall_timeout;
  const std::function<bool()>& is_abandoned;
  Clock::time_point last_heard = Clock::now();
  std::int64_t bytes_since = 0;
  std::uint64_t unpacked = 0;
  bool begun = false;
  std::string refusal;
  std::exception_ptr failure;  // Exceptions must not pass through C.

  int status() const {
    long code = 0;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  std::string text_info(CURLINFO which) const {
    char* text = nullptr;
    curl_easy_getinfo(handle, which, &text);
    return text == nullptr ? "" : text;
  }

  void begin_once() {
    if (!std::exchange(begun, true)) receiver.begin(text_info(CURLINFO_CONTENT_TYPE));
  }

  void refuse_bomb(std::size_t more) {
    curl_off_t packed = 0;
    curl_easy_getinfo(handle, CURLINFO_SIZE_DOWNLOAD_T, &packed);
    unpacked += more;
    if (!expands_too_far(packed, unpacked)) return;
    throw Error("a server's reply unpacks to over 300 times its size",
                "Check the server's address");
  }

  static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
    auto& reply = *static_cast<CurlReply*>(self);
    try {
      if (reply.status() / 100 == 2) {
        reply.refuse_bomb(size);
        reply.begin_once();
        reply.receiver.receive({bytes, size});
      } else {
        reply.refusal.append(bytes, size);
        if (reply.refusal.size() > kMaxRefusalBytes) return 0;
      }
    } catch (...) {
      reply.failure = std::current_exception();
      return 0;
    }
    reply.bytes_since += static_cast<std::int64_t>(size);
    if (reply.bytes_since >= kLeastBytesPerSecond * reply.stall_timeout.count()) {
      reply.last_heard = Clock::now();
      reply.bytes_since = 0;
    }
    return size;
  }

  static std::size_t on_header(char* line, std::size_t /*one*/, std::size_t size, void* self) {
    const bool is_last = trim({line, size}).empty();
    // With no bytes, this only begins the reply.
    if (is_last && static_cast<CurlReply*>(self)->status() / 100 == 2) on_bytes(line, 1, 0, self);
    return size;
  }

  static int on_tick(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    const auto& reply = *static_cast<CurlReply*>(self);
    if (reply.is_abandoned && reply.is_abandoned()) return 1;
    return Clock::now() - reply.last_heard > reply.stall_timeout ? 1 : 0;
  }
};

namespace {

Outcome::Kind classify(CURLcode code) {
  switch (code) {
    case CURLE_COULDNT_RESOLVE_HOST:
    case CURLE_COULDNT_RESOLVE_PROXY:
    case CURLE_COULDNT_CONNECT:
    case CURLE_OPERATION_TIMEDOUT:
    case CURLE_PROXY:
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
      return Outcome::Kind::kUnreachable;
    case CURLE_PEER_FAILED_VERIFICATION:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
    case CURLE_BAD_FUNCTION_ARGUMENT:
      return Outcome::Kind::kUntrusted;
    case CURLE_ABORTED_BY_CALLBACK:
      return Outcome::Kind::kStalled;
    default:
      return Outcome::Kind::kBroken;
  }
}

// libcurl quotes a proxy's address that it cannot use, password and all.
std::string without_proxy_login(std::string message) {
  const std::size_t quote = message.find('\'');
  const std::size_t at = message.rfind('@');
  if (at != std::string::npos && quote < at) message.replace(quote + 1, at - quote - 1, "***");
  return message;
}

Outcome conclude(CurlReply& reply, CURLcode code, const char* curl_message) {
  try {
    if (reply.failure) std::rethrow_exception(reply.failure);
    if (reply.status() >= 300) {
      curl_off_t retry_after = 0;
      curl_easy_getinfo(reply.handle, CURLINFO_RETRY_AFTER, &retry_after);
      return {Outcome::Kind::kRefused, reply.status(), reply.refusal,
              reply.text_info(CURLINFO_REDIRECT_URL), retry_after};
    }
    if (code != CURLE_OK) {
      return {.kind = classify(code),
              .detail = *curl_message != '\0' ? without_proxy_login(curl_message)
                                              : curl_easy_strerror(code)};
    }
    reply.begin_once();
    reply.receiver.finish();
    return {};
  } catch (const DamagedReply& damage) {
    return {.kind = Outcome::Kind::kBroken, .detail = damage.what()};
  }
}

// A refusal may echo the request's headers. JSON and HTML escape a value's punctuation, so each
// long run of letters and digits is hidden by itself too.
void hide_header_values(std::string& text, const std::vector<std::string>& headers) {
  const auto hide = [&](std::string_view secret, std::size_t shortest) {
    if (secret.size() < shortest) return;
    for (auto at = text.find(secret); at != std::string::npos; at = text.find(secret, at + 3)) {
      text.replace(at, secret.size(), "***");
    }
  };
  for (const std::string& header : headers) {
    std::string value(trim(std::string_view(header).substr(header.find(':') + 1)));
    hide(value, 4);
    for (const std::string_view word : split(value, ' ')) hide(word, 6);
    std::ranges::replace_if(
        value, [](unsigned char c) { return std::isalnum(c) == 0; }, ' ');
    for (const std::string_view run : split(value, ' ')) hide(run, 6);
  }
}

CURL* new_handle() {
  [[maybe_unused]] static const CURLcode initialized = curl_global_init(CURL_GLOBAL_DEFAULT);
  return curl_easy_init();
}

}  // namespace

struct Transfer::Attempt {
  const Endpoint& endpoint;
  const Credentials& credentials;
  StringList headers;
  StringList overrides;
  CurlReply reply;
  std::array<char, CURL_ERROR_SIZE> message{};
};

Transfer::Transfer() : handle_(new_handle(), curl_easy_cleanup) {}
Transfer::Transfer(Transfer&&) noexcept = default;
Transfer& Transfer::operator=(Transfer&&) noexcept = default;
Transfer::~Transfer() = default;

Outcome Transfer::perform(const Endpoint& endpoint, const Credentials& credentials,
                          const HttpRequest& request, Receiver& receiver) {
  prepare(endpoint, credentials, request, receiver);
  return finish(curl_easy_perform(handle_.get()));
}

void* Transfer::start_stream(const Endpoint& endpoint, const Credentials& credentials,
                             const HttpRequest& request, Receiver& receiver) {
  prepare(endpoint, credentials, request, receiver);
  CURL* handle = handle_.get();
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 1L);
  curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, kStreamBufferBytes);
  curl_easy_setopt(handle, CURLOPT_HEADERFUNCTION, CurlReply::on_header);
  curl_easy_setopt(handle, CURLOPT_HEADERDATA, &attempt_->reply);
  curl_easy_setopt(handle, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
  // Waits to learn whether a connection that is being made can be shared, which takes TLS.
  curl_easy_setopt(handle, CURLOPT_PIPEWAIT, endpoint.url.scheme == "https" ? 1L : 0L);
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPIDLE, kKeepAliveIdleSeconds);
  curl_easy_setopt(handle, CURLOPT_TCP_KEEPINTVL, kKeepAliveIntervalSeconds);
  return handle;
}

void Transfer::prepare(const Endpoint& endpoint, const Credentials& credentials,
                       const HttpRequest& request, Receiver& receiver) {
  CURL* handle = handle_.get();
  curl_easy_reset(handle);
  attempt_ = std::make_unique<Attempt>(Attempt{
      endpoint,
      credentials,
      make_list(headers_of(endpoint, credentials, request)),
      make_list(connection_overrides(endpoint)),
      {handle, receiver, std::chrono::seconds(endpoint.stall_timeout), endpoint.is_abandoned}});
  CurlReply& reply = attempt_->reply;

  curl_easy_setopt(handle, CURLOPT_URL, address_of(endpoint, credentials, request).c_str());
  curl_easy_setopt(handle, CURLOPT_HTTPHEADER, attempt_->headers.get());
  curl_easy_setopt(handle, CURLOPT_CONNECT_TO, attempt_->overrides.get());
  curl_easy_setopt(handle, CURLOPT_USERAGENT, "snug");
  curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, kConnectTimeoutSeconds);
  curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, kReceiveBufferBytes);
  curl_easy_setopt(handle, CURLOPT_ERRORBUFFER, attempt_->message.data());
  curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, CurlReply::on_bytes);
  curl_easy_setopt(handle, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, CurlReply::on_tick);
  curl_easy_setopt(handle, CURLOPT_XFERINFODATA, &reply);
  curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
  // On loopback, compressing costs the server more than sending does.
  if (request.accept_gzip && !endpoint.url.is_loopback()) {
    curl_easy_setopt(handle, CURLOPT_ACCEPT_ENCODING, "gzip");
  }
  if (!request.body.empty()) {
    curl_easy_setopt(handle, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    curl_easy_setopt(handle, CURLOPT_POSTFIELDS, request.body.data());
  }
  if (!request.method.empty())
    curl_easy_setopt(handle, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  set_security(handle, endpoint, credentials);
  set_proxy(handle, endpoint);
}

Outcome Transfer::finish(int curl_code) {
  const Endpoint& endpoint = attempt_->endpoint;
  const Credentials& credentials = attempt_->credentials;
  CurlReply& reply = attempt_->reply;
  curl_easy_setopt(handle_.get(), CURLOPT_ERRORBUFFER, nullptr);
  // Closing a connection can tick.
  curl_easy_setopt(handle_.get(), CURLOPT_NOPROGRESS, 1L);
  Outcome outcome = conclude(reply, static_cast<CURLcode>(curl_code), attempt_->message.data());
  // Under TLS 1.3 a server that wants a certificate hangs up after the handshake, and its alert
  // may be lost.
  if (outcome.kind == Outcome::Kind::kBroken && reply.status() == 0 &&
      endpoint.url.scheme == "https" && credentials.certificate_pem.empty() &&
      credentials.bearer_token.empty()) {
    outcome.detail += " (it may want a client certificate)";
  }
  hide_header_values(outcome.detail, credentials.headers);
  // AWS answers expired keys with 403, where others say 401.
  if (outcome.status == 403 && !credentials.aws_scope.empty() &&
      contains(outcome.detail, "token included in the request is expired")) {
    outcome.status = 401;
  }
  return outcome;
}

}  // namespace snug
