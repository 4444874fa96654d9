// The HTTP server in this process, with small limits, against clients that behave badly.

#include <arpa/inet.h>
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <unistd.h>

#include <atomic>
#include <future>
#include <list>
#include <thread>

#include "base/text.h"
#include "serve/server.h"
#include "service_fixture.h"
#include "support/certificate.h"
#include "support/error_of.h"

namespace snug::web_server_test {

using namespace std::chrono_literals;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr std::size_t kLargeReply = 24 << 20;  // More than a socket's buffers take.

class RawClient {
 public:
  explicit RawClient(const WebServer& server, std::string_view bytes = "") {
    const int port = std::stoi(server.url().substr(server.url().rfind(':') + 1));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    const timeval patience{60};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    say(bytes);
  }
  RawClient(const RawClient&) = delete;
  ~RawClient() { close(socket_); }

  void say(std::string_view bytes) const {
    send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
  }
  bool is_cut_off() const { return has_event(POLLRDHUP); }
  bool has_reply() const { return has_event(POLLIN); }

  std::string rest() const {
    std::string all;
    char room[1 << 16];
    for (ssize_t count = 0; (count = read(socket_, room, sizeof room)) > 0;)
      all.append(room, count);
    return all;
  }

 private:
  bool has_event(short event) const {
    pollfd watched{socket_, event};
    return poll(&watched, 1, 0) > 0;
  }

  int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
};

std::string head_of(const std::string& start, const std::string& more = "") {
  return start + " HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n" + more + "\r\n";
}

class Web : public testing::Test {
 protected:
  WebServer start() {
    return {options, [this](const WebRequest& request) { return answer(request); },
            [this](LogLevel, std::string_view event, const Doc&) {
              const std::lock_guard lock(mutex_);
              events_.emplace_back(event);
            }};
  }

  std::vector<std::string> events() {
    const std::lock_guard lock(mutex_);
    return events_;
  }

  ServerOptions options{*parse_listen_address("127.0.0.1:0"), "", "", {.head_time = 10min}};
  std::atomic<int> handled = 0;
  std::promise<void> release;

 private:
  WebReply answer(const WebRequest& request) {
    ++handled;
    if (request.path == "/slow") release.get_future().wait_for(2min);
    if (request.path == "/large") return {.body = std::string(kLargeReply, 'x')};
    if (request.path == "/fault") throw std::runtime_error("a name in another namespace");
    return packed_reply(kTextType, [&](const OnPiece& on_piece) {
      for (int i = 0; i < parse_integer(request.parameter("lines")); ++i) {
        on_piece(fmt::format("{}\n", i));
      }
      on_piece("the end");
    });
  }

  std::mutex mutex_;
  std::vector<std::string> events_;
};

TEST_F(Web, OnlyGetAndHeadWithNoBodyAndASmallHeadReachTheHandler) {
  const WebServer server = start();
  const auto reply = [&](const std::string& bytes) { return RawClient(server, bytes).rest(); };
  for (const std::string method : {"POST", "PUT", "PATCH", "DELETE", "OPTIONS", "TRACE"}) {
    EXPECT_THAT(reply(head_of(method + " /")), StartsWith("HTTP/1.1 405"));
  }
  for (const char* body : {"Content-Length: 99999999\r\n", "Transfer-Encoding: chunked\r\n"}) {
    EXPECT_THAT(reply(head_of("GET /", body)), StartsWith("HTTP/1.1 413"));
  }
  const std::string filler(options.limits.head_bytes, 'x');
  EXPECT_THAT(reply(head_of("GET /", "Cookie: " + filler + "\r\n")), Not(HasSubstr(" 200 ")));
  EXPECT_THAT(reply(head_of("GET /" + filler)), Not(HasSubstr(" 200 ")));
  EXPECT_THAT(reply("\x16\x03\x01 nonsense\r\n\r\n"), Not(HasSubstr(" 200 ")));
  EXPECT_EQ(handled, 0);

  EXPECT_THAT(reply(head_of("GET /")), EndsWith("\r\n\r\nthe end"));
  const std::string head = reply(head_of("HEAD /"));
  EXPECT_THAT(head, HasSubstr("Content-Length: 7\r\n"));
  EXPECT_THAT(head, EndsWith("\r\n\r\n"));
}

TEST_F(Web, AFaultGoesToTheLogAndNotToTheClient) {
  const WebServer server = start();
  const Fetched reply = http_get(server.url() + "/fault");
  EXPECT_EQ(reply.status, 500);
  EXPECT_THAT(reply.body, Not(HasSubstr("namespace")));
  EXPECT_EQ(reply.headers.at("cache-control"), "no-store");
  EXPECT_THAT(events(), testing::ElementsAre("request failed"));
}

TEST_F(Web, AReplyIsCompressedForWhoeverTakesThat) {
  const WebServer server = start();
  const auto reply = [&](const std::string& accepted) {
    return RawClient(server, head_of("GET /?lines=50000", "Accept-Encoding: " + accepted + "\r\n"))
        .rest();
  };
  const std::string plain = http_get(server.url() + "/?lines=50000").body;
  EXPECT_THAT(plain, EndsWith("49999\nthe end"));
  EXPECT_TRUE(reply("br, gzip;q=0").ends_with(plain));

  const std::string packed = reply("deflate, gzip;q=0.5");
  const std::size_t start = packed.find("\r\n\r\n") + 4;
  EXPECT_THAT(packed.substr(0, start), HasSubstr("Content-Encoding: gzip"));
  const TempFolder folder;
  EXPECT_TRUE(output_of({"gzip", "-dc", folder.write("reply.gz", packed.substr(start))}) == plain);
}

TEST_F(Web, AHeadThatTricklesIsCutOff) {
  options.limits.head_time = 300ms;
  const WebServer server = start();
  const RawClient silent(server);
  const RawClient trickler(server, "GET / HTTP/1.1\r\nX: ");
  const auto are_cut_off = [&] {
    for (int i = 0; i < 10; ++i) {
      trickler.say("x");
      std::this_thread::sleep_for(10ms);
    }
    return silent.is_cut_off() && trickler.is_cut_off();
  };
  EXPECT_NO_THROW(wait_until("the cut", are_cut_off));
}

TEST_F(Web, ACrowdOfIdleClientsAndASlowReplyKeepNobodyOut) {
  options.limits.connections = 8;
  const WebServer server = start();
  const RawClient served(server, head_of("GET /slow"));
  wait_until("the slow request", [&] { return handled == 1; });
  std::list<RawClient> crowd;
  for (int i = 0; i < 60; ++i) crowd.emplace_back(server, "GET / HT");

  EXPECT_EQ(http_get(server.url()).body, "the end");
  EXPECT_GE(std::ranges::count_if(crowd, &RawClient::is_cut_off), 60 - 8);
  EXPECT_FALSE(crowd.back().is_cut_off());
  release.set_value();
  EXPECT_THAT(served.rest(), EndsWith("the end"));
}

TEST_F(Web, AClientThatTakesNoReplyIsCutOffInTime) {
  options.limits.reply_time = 200ms;
  options.limits.head_time = 5s;
  const WebServer server = start();
  const RawClient idler(server, head_of("GET /large"));
  wait_until("the cut", [&] { return idler.is_cut_off(); });
  EXPECT_LT(idler.rest().size(), kLargeReply);
}

TEST_F(Web, UntakenRepliesGiveWayToNewOnes) {
  options.limits.unsent_bytes = kLargeReply + kLargeReply / 2;
  const WebServer server = start();
  std::list<RawClient> idlers;
  for (int i = 0; i < 3; ++i) {
    idlers.emplace_back(server, head_of("GET /large"));
    wait_until("a reply", [&] { return idlers.back().has_reply(); });
  }
  EXPECT_LT(idlers.front().rest().size(), kLargeReply);
  idlers.pop_front();
  for (const RawClient& kept : idlers) EXPECT_GT(kept.rest().size(), kLargeReply);
}

TEST_F(Web, ARenewedCertificateIsPickedUpOnceItsKeyIsThere) {
  const Certificate old = make_certificate("/CN=old");
  const Certificate renewed = make_certificate("/CN=renewed");
  const TempFolder folder;
  options.tls_cert = folder.write("tls.crt", old.pem);
  options.tls_key = folder.write("tls.key", renewed.key_pem);
  EXPECT_THAT(error_of([&] { start(); }), HasSubstr("Give a certificate and its own key"));

  folder.write("tls.key", old.key_pem);
  const WebServer server = start();
  const auto shows = [&](const Certificate& one) {
    return http_get(server.url(), {}, one.pem).body == "the end";
  };
  EXPECT_TRUE(shows(old));
  EXPECT_THAT(RawClient(server, head_of("GET /")).rest(), Not(HasSubstr("the end")));

  folder.write("tls.crt", renewed.pem);
  EXPECT_TRUE(shows(old));
  folder.write("tls.key", renewed.key_pem);
  EXPECT_TRUE(shows(renewed));
  EXPECT_FALSE(shows(old));
  EXPECT_THAT(events(), testing::ElementsAre("certificate kept", "certificate renewed"));
}

}  // namespace snug::web_server_test
