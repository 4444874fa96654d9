#include "support/stand_in.h"

#include <httplib.h>
#include <poll.h>

#include <mutex>
#include <thread>

#include "base/text.h"
#include "support/server_process.h"
#include "support/temp_folder.h"

namespace snug {
namespace {

std::string value_or_empty(const std::map<std::string, std::string>& map, const std::string& key) {
  const auto found = map.find(key);
  return found == map.end() ? "" : found->second;
}

std::unique_ptr<httplib::Server> make_server(const std::optional<StandInTls>& tls) {
  if (!tls) return std::make_unique<httplib::Server>();
  const TempFolder folder;
  const std::string client_ca = folder.write("client-ca", tls->client_ca_pem);
  return std::make_unique<httplib::SSLServer>(
      folder.write("certificate", tls->certificate.pem).c_str(),
      folder.write("key", tls->certificate.key_pem).c_str(),
      tls->client_ca_pem.empty() ? nullptr : client_ca.c_str());
}

SeenRequest describe(const httplib::Request& request) {
  SeenRequest seen{.method = request.method,
                   .path = request.path,
                   .target = request.target,
                   .parameters = {request.params.begin(), request.params.end()},
                   .body = request.body};
  for (const auto& [name, value] : request.headers) seen.headers[lower(name)] = value;
  return seen;
}

// httplib keeps a request's socket to itself, so it is found among this process's by its two ports.
int socket_between(int own_port, int peer_port) {
  const auto port = [](auto get_name, int descriptor) {
    sockaddr_in address{};
    socklen_t size = sizeof address;
    const bool known = get_name(descriptor, reinterpret_cast<sockaddr*>(&address), &size) == 0;
    return known && address.sin_family == AF_INET ? ntohs(address.sin_port) : 0;
  };
  for (int descriptor = 0; descriptor < FD_SETSIZE; ++descriptor) {
    if (port(getsockname, descriptor) == own_port && port(getpeername, descriptor) == peer_port) {
      return descriptor;
    }
  }
  return -1;
}

bool client_leaves_within(int socket, int milliseconds) {
  pollfd watched{socket, POLLRDHUP, 0};
  return socket < 0 || poll(&watched, 1, milliseconds) != 0;
}

void send_badly(const StandInReply& reply, int socket, httplib::Response& response) {
  constexpr int kLongestWaitMs = 60'000;
  if (reply.delivery == Delivery::kReset) {
    const sockaddr nowhere{AF_UNSPEC};  // Linux resets a connection that is dissolved so.
    if (connect(socket, &nowhere, sizeof nowhere) != 0) throw std::runtime_error("cannot reset");
  } else if (reply.delivery == Delivery::kSilence) {
    client_leaves_within(socket, kLongestWaitMs);
  } else if (reply.delivery == Delivery::kUntilClosed) {
    response.set_content_provider(reply.content_type, [reply](std::size_t, httplib::DataSink& to) {
      if (!reply.body.empty()) to.write(reply.body.data(), reply.body.size());
      to.done();
      return true;
    });
  } else {
    response.set_chunked_content_provider(
        reply.content_type, [reply, socket](std::size_t sent, httplib::DataSink& to) {
          const bool trickles = reply.delivery == Delivery::kTrickle;
          to.write(&reply.body[sent % reply.body.size()], trickles ? 1 : reply.body.size());
          return !client_leaves_within(socket, trickles ? 200 : kLongestWaitMs);
        });
  }
}

void send(const StandInReply& reply, int own_port, int peer_port, httplib::Response& response) {
  response.status = reply.status;
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
  if (reply.next_piece) {
    return response.set_chunked_content_provider(
        reply.content_type,
        [reply, socket = socket_between(own_port, peer_port)](std::size_t, httplib::DataSink& to) {
          const std::string piece = reply.next_piece();
          return (piece.empty() || to.write(piece.data(), piece.size())) &&
                 !client_leaves_within(socket, 0);
        });
  }
  if (reply.delivery != Delivery::kWhole) {
    return send_badly(reply, socket_between(own_port, peer_port), response);
  }
  if (!reply.cut_after) return response.set_content(reply.body, reply.content_type);
  response.set_chunked_content_provider(
      reply.content_type,
      [sent = reply.body.substr(0, *reply.cut_after)](std::size_t, httplib::DataSink& sink) {
        if (!sent.empty()) sink.write(sent.data(), sent.size());
        return false;
      });
}

}  // namespace

std::string SeenRequest::parameter(const std::string& name) const {
  return value_or_empty(parameters, name);
}

std::string SeenRequest::header(const std::string& name) const {
  return value_or_empty(headers, lower(name));
}

struct StandIn::State {
  std::unique_ptr<httplib::Server> server;
  std::string scheme;
  int port = 0;
  std::mutex mutex;
  std::vector<SeenRequest> requests;
  std::thread thread;
};

StandIn::StandIn(Handler handler, const std::optional<StandInTls>& tls, int threads)
    : state_(new State{make_server(tls), tls ? "https" : "http"}) {
  const auto serve = [this, handler = std::move(handler)](const httplib::Request& request,
                                                          httplib::Response& response) {
    const SeenRequest seen = describe(request);
    {
      const std::lock_guard lock(state_->mutex);
      state_->requests.push_back(seen);
    }
    send(handler(seen), state_->port, request.remote_port, response);
  };
  httplib::Server& server = *state_->server;
  server.new_task_queue = [threads] { return new httplib::ThreadPool(threads); };
  server.Get(".*", serve).Post(".*", serve).Put(".*", serve).Patch(".*", serve).Delete(".*", serve);
  // An idle connection would hold up the destructor.
  server.set_keep_alive_max_count(1);
  state_->port = server.bind_to_any_port("127.0.0.1");
  state_->thread = std::thread([&server] { server.listen_after_bind(); });
  wait_until("the stand-in", [&] { return server.is_running(); });
}

StandIn::~StandIn() {
  state_->server->stop();
  state_->thread.join();
}

int StandIn::port() const { return state_->port; }

std::string StandIn::url() const {
  return state_->scheme + "://127.0.0.1:" + std::to_string(state_->port);
}

std::vector<SeenRequest> StandIn::requests() const {
  const std::lock_guard lock(state_->mutex);
  return state_->requests;
}

StandInReply forward(const SeenRequest& request, const std::string& origin,
                     const std::string& ca_pem) {
  httplib::Request passed;
  passed.method = request.method;
  passed.path = request.target;
  passed.body = request.body;
  for (const char* name : {"Authorization", "Content-Type", "Content-Encoding"}) {
    if (!request.header(name).empty()) passed.set_header(name, request.header(name));
  }
  httplib::Client client(origin);
  const TempFolder folder;
  if (!ca_pem.empty()) client.set_ca_cert_path(folder.write("ca", ca_pem));
  client.set_url_encode(false);
  client.set_decompress(false);
  client.set_read_timeout(120);
  const httplib::Result result = client.send(passed);
  if (!result) return {502, "the stand-in cannot reach " + origin, "text/plain"};
  StandInReply reply{result->status, result->body, result->get_header_value("Content-Type")};
  if (result->has_header("Content-Encoding")) {
    reply.headers["Content-Encoding"] = result->get_header_value("Content-Encoding");
  }
  return reply;
}

}  // namespace snug
