#include "serve/server.h"

#include <microhttpd.h>

#include <condition_variable>
#include <thread>

#include "base/error.h"
#include "base/text.h"
#include "serve/gzip.h"
#include "serve/listener.h"
#include "serve/tls.h"

namespace snug {
namespace {

constexpr std::pair<const char*, const char*> kSecurityHeaders[] = {
    {"Cache-Control", "no-store"},
    {"Cross-Origin-Opener-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"X-Content-Type-Options", "nosniff"},
    {"X-Frame-Options", "DENY"}};

constexpr const char* kBasicChallenge = R"(Basic realm="snug: the password is a Kubernetes token")";
constexpr const char* kTlsVersions = "NORMAL:-VERS-ALL:+VERS-TLS1.3:+VERS-TLS1.2";
constexpr std::size_t kUnpackedPiece = 32 << 10;

// Room for those that are cut off and whose threads have yet to end.
constexpr std::size_t kClosingConnections = 256;

int socket_of(MHD_Connection* connection) {
  return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

QueryParameters values_of(MHD_Connection* connection, MHD_ValueKind kind) {
  QueryParameters pairs;
  const auto add = [](void* to, MHD_ValueKind of, const char* name, std::size_t name_size,
                      const char* value, std::size_t size) {
    const std::string key(name, name_size);
    static_cast<QueryParameters*>(to)->emplace_back(
        of == MHD_HEADER_KIND ? lower(key) : key, value != nullptr ? std::string(value, size) : "");
    return MHD_YES;
  };
  MHD_get_connection_values_n(connection, kind, add, &pairs);
  return pairs;
}

WebRequest request_on(MHD_Connection* connection, const char* path) {
  const auto* peer = MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
  return {.path = path,
          .query = values_of(connection, MHD_GET_ARGUMENT_KIND),
          .headers = values_of(connection, MHD_HEADER_KIND),
          .peer = address_in(peer->client_addr).ip.text()};
}

// What is turned away on its head alone, so that no body is ever read.
std::optional<WebReply> refusal_of(std::string_view method, const WebRequest& request) {
  if (!is_one_of(method, {"GET", "HEAD"})) {
    return WebReply{.status = 405,
                    .body = "snug only answers GET and HEAD.\n",
                    .headers = {{"Allow", "GET, HEAD"}}};
  }
  const std::vector<std::string> lengths = request.header_lines("content-length");
  if (request.header_lines("transfer-encoding").empty() &&
      std::ranges::count(lengths, "0") == std::ssize(lengths)) {
    return std::nullopt;
  }
  return WebReply{.status = 413, .body = "A request takes no body.\n"};
}

bool accepts_gzip(const WebRequest& request) {
  for (const std::string& line : request.header_lines("accept-encoding")) {
    for (const std::string_view offer : split(line, ',')) {
      const std::string_view name = offer.substr(0, offer.find(';'));
      if (lower(trim(name)) != "gzip") continue;
      return name == offer || parse_number(trim(offer.substr(offer.find('=') + 1))) > 0;
    }
  }
  return false;
}

// Both take over the body, and give null for lack of memory.
MHD_Response* response_as_it_is(std::string body) {
  auto* kept = new std::string(std::move(body));
  MHD_Response* response = MHD_create_response_from_buffer_with_free_callback_cls(
      kept->size(), kept->data(), [](void* sent) { delete static_cast<std::string*>(sent); }, kept);
  if (response == nullptr) delete kept;
  return response;
}

MHD_Response* response_unpacked(std::string body, std::size_t size) {
  auto* kept = new Gunzipper(std::move(body));
  const auto read = [](void* from, std::uint64_t /*offset*/, char* room, std::size_t most) {
    const auto count = static_cast<ssize_t>(static_cast<Gunzipper*>(from)->read({room, most}));
    return count > 0 ? count : MHD_CONTENT_READER_END_WITH_ERROR;
  };
  MHD_Response* response = MHD_create_response_from_callback(
      size, kUnpackedPiece, read, kept, [](void* sent) { delete static_cast<Gunzipper*>(sent); });
  if (response == nullptr) delete kept;
  return response;
}

MHD_Result queue_reply(MHD_Connection* connection, const WebRequest& request, WebReply reply) {
  for (const auto& [name, value] : kSecurityHeaders) reply.headers.emplace(name, value);
  // A page names its own sources, in its head.
  reply.headers.emplace("Content-Security-Policy",
                        reply.content_type == kHtmlType
                            ? "frame-ancestors 'none'"
                            : "default-src 'none'; frame-ancestors 'none'");
  reply.headers.emplace("Content-Type", reply.content_type);
  // A browser then asks for a password.
  if (reply.status == 401) reply.headers.emplace("WWW-Authenticate", kBasicChallenge);
  if (reply.status == 429 || reply.status == 503) reply.headers.emplace("Retry-After", "5");
  const bool unpacks = reply.unpacked_size && !accepts_gzip(request);
  if (reply.unpacked_size && !unpacks) reply.headers["Content-Encoding"] = "gzip";
  MHD_Response* response = unpacks ? response_unpacked(std::move(reply.body), *reply.unpacked_size)
                                   : response_as_it_is(std::move(reply.body));
  if (response == nullptr) return MHD_NO;
  for (const auto& [name, value] : reply.headers) {
    MHD_add_response_header(response, name.c_str(), value.c_str());
  }
  const MHD_Result queued = MHD_queue_response(connection, reply.status, response);
  MHD_destroy_response(response);
  return queued;
}

}  // namespace

struct WebServer::State {
  ServerOptions options;
  Handler handler;
  Log log;
  Connections connections{options.limits};
  std::optional<TlsFiles> tls;
  MHD_Daemon* daemon = nullptr;
  std::jthread watchdog;

  WebReply reply_to(const WebRequest& request) const {
    try {
      return handler(request);
    } catch (const WebError& error) {
      return {.status = error.status, .body = std::string(error.what()) + "\n"};
    } catch (const std::exception& error) {
      // The cause may name what this client may not see.
      log(LogLevel::kError, "request failed",
          Doc::map({{"path", excerpt(request.path)}, {"cause", error.what()}}));
      return {.status = 500, .body = "snug could not answer. Its log has the cause.\n"};
    }
  }

  // Called once when the head has come, and again when the request is whole.
  static MHD_Result on_request(void* state, MHD_Connection* connection, const char* path,
                               const char* method, const char* /*version*/, const char* /*body*/,
                               std::size_t* /*body_size*/, void** seen) try {
    State& self = *static_cast<State*>(state);
    const WebRequest request = request_on(connection, path);
    if (auto refusal = refusal_of(method, request))
      return queue_reply(connection, request, *refusal);
    if (std::exchange(*seen, state) == nullptr) return MHD_YES;
    self.connections.got_request(socket_of(connection));
    WebReply reply = self.reply_to(request);
    self.connections.sends(socket_of(connection), reply.body.size());
    return queue_reply(connection, request, std::move(reply));
  } catch (...) {
    return MHD_NO;
  }

  static void on_replied(void* state, MHD_Connection* connection, void** /*seen*/,
                         MHD_RequestTerminationCode /*why*/) {
    static_cast<State*>(state)->connections.awaits_request(socket_of(connection));
  }

  static void on_connection(void* state, MHD_Connection* connection, void** /*context*/,
                            MHD_ConnectionNotificationCode what) {
    Connections& connections = static_cast<State*>(state)->connections;
    if (what == MHD_CONNECTION_NOTIFY_STARTED) return connections.opened(socket_of(connection));
    connections.closed(socket_of(connection));
  }

  // The library's own timeout starts anew with each byte, so it would never end a trickle.
  void watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::condition_variable_any nap;
    std::unique_lock lock(mutex);
    while (!stop.stop_requested()) {
      nap.wait_for(lock, stop, options.limits.head_time / 10, [] { return false; });
      connections.cut_overdue();
    }
  }
};

WebServer::WebServer(const ServerOptions& options, Handler handler, Log log)
    : state_(new State{options, std::move(handler), std::move(log)}) {
  State* state = state_.get();
  const ServerLimits& limits = options.limits;
  if (!options.tls_cert.empty()) state->tls.emplace(options.tls_cert, options.tls_key, state->log);
  const int socket = listen_at(state->options.address);
  const auto pointer = [](auto* function) { return reinterpret_cast<std::intptr_t>(function); };
  std::vector<MHD_OptionItem> settings = {
      {MHD_OPTION_LISTEN_SOCKET, socket},
      {MHD_OPTION_CONNECTION_LIMIT, std::intptr_t(limits.connections + kClosingConnections)},
      {MHD_OPTION_CONNECTION_MEMORY_LIMIT, std::intptr_t(limits.head_bytes)},
      {MHD_OPTION_NOTIFY_COMPLETED, pointer(State::on_replied), state},
      {MHD_OPTION_NOTIFY_CONNECTION, pointer(State::on_connection), state}};
  unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
  if (state->tls) {
    flags |= MHD_USE_TLS;
    settings.push_back({MHD_OPTION_HTTPS_CERT_CALLBACK, 0, TlsFiles::handshake_callback()});
    settings.push_back({MHD_OPTION_HTTPS_PRIORITIES, 0, const_cast<char*>(kTlsVersions)});
  }
  settings.push_back({MHD_OPTION_END});
  state->daemon = MHD_start_daemon(flags, 0, nullptr, nullptr, State::on_request, state,
                                   MHD_OPTION_ARRAY, settings.data(), MHD_OPTION_END);
  if (state->daemon == nullptr) {
    throw Error("the HTTP server did not start", "Check the limits on threads and open files");
  }
  state->watchdog = std::jthread([state](const std::stop_token& stop) { state->watch(stop); });
}

WebServer::~WebServer() { MHD_stop_daemon(state_->daemon); }

std::string WebServer::url() const {
  return (state_->options.tls_cert.empty() ? "http://" : "https://") +
         state_->options.address.text();
}

}  // namespace snug
