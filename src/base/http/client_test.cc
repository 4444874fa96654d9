#include "base/http/http.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <future>

#include "base/http/retry_budget.h"
#include "support/error_of.h"
#include "support/scoped_variable.h"
#include "support/server_process.h"
#include "support/stand_in.h"

namespace snug::base_client_test {

using testing::HasSubstr;
using testing::SizeIs;

StandInReply answer_ok(const SeenRequest& /*request*/) { return {.body = R"({"ok":true})"}; }

StandIn::Handler always(const StandInReply& reply) {
  return [reply](const SeenRequest&) { return reply; };
}

StandIn::Handler once(const StandInReply& fault) {
  return [fault, calls = std::make_shared<std::atomic<int>>(0)](const SeenRequest& request) {
    return (*calls)++ == 0 ? fault : answer_ok(request);
  };
}

Endpoint endpoint_at(const std::string& url, const Credentials& credentials = {}) {
  return {.name = "the server",
          .url = parse_url(url, "http").value(),
          .login = [credentials](const Credentials*) { return credentials; },
          .reach_hint = "Check the address",
          .login_hint = "Log in again"};
}

std::string fetch(const Endpoint& endpoint) { return HttpClient(endpoint).fetch_json({"/x"}); }

std::string fetch_error(const Endpoint& endpoint) {
  return error_of([&] { fetch(endpoint); });
}

TEST(Http, SendsThePathQueryHeadersAndBody) {
  const StandIn server(answer_ok);
  Endpoint endpoint = endpoint_at(server.url() + "/prefix/", {.bearer_token = "secret"});
  endpoint.headers = {"X-Scope-OrgID: team"};
  HttpClient(endpoint).fetch_json({.path = "/api",
                                   .query = {{"q", "a+b & c"}},
                                   .headers = {"Content-Type: application/x-protobuf"},
                                   .body = std::string("a\0b", 3)});
  const SeenRequest seen = server.requests().at(0);
  EXPECT_EQ(seen.method, "POST");
  EXPECT_EQ(seen.path, "/prefix/api");
  EXPECT_EQ(seen.parameter("q"), "a+b & c");
  EXPECT_EQ(seen.header("Authorization"), "Bearer secret");
  EXPECT_EQ(seen.header("X-Scope-OrgID"), "team");
  EXPECT_EQ(seen.body, std::string("a\0b", 3));
}

TEST(Http, NoPartOfALoginOrOfAProxysReachesAMessage) {
  const StandIn echo([](const SeenRequest& request) {
    const std::string header = request.header("Authorization");
    return StandInReply{400, "bad " + header.substr(header.find(' ') + 1, 14) + "..."};
  });
  for (const Credentials& login : {Credentials{.bearer_token = "a-long-and-secret-token"},
                                   Credentials{.username = "user", .password = "long-secret"}}) {
    EXPECT_THAT(fetch_error(endpoint_at(echo.url(), login)), HasSubstr("HTTP 400. Check"));
  }
  Endpoint proxied = endpoint_at(echo.url());
  proxied.proxy_url = "http://user:secret@127.0.0.1:99999";
  EXPECT_THAT(fetch_error(proxied), testing::Not(HasSubstr("secret")));
}

TEST(Http, ServersShareTheRunsRetryBudgetAndEachStillGetsATry) {
  const auto shared = std::make_shared<RetryBudget>();
  const auto sharing = [&](const StandIn& server) {
    Endpoint endpoint = endpoint_at(server.url());
    endpoint.env.retries = shared;
    return endpoint;
  };
  const auto now = RetryBudget::Clock::now();
  shared->spend(now - std::chrono::seconds(27), now, nullptr);
  EXPECT_EQ(fetch(sharing(StandIn(once({.status = 503})))), R"({"ok":true})");

  const StandIn failing(always({.status = 503}));
  for (int i = 0; i < 3; ++i) fetch_error(sharing(failing));
  EXPECT_LT(failing.requests().size(), 15U);
  EXPECT_EQ(fetch(sharing(StandIn(answer_ok))), R"({"ok":true})");
}

TEST(Http, RetriesAPassingFaultAndCountsNothingTwice) {
  for (const StandInReply& fault :
       {StandInReply{.status = 503}, StandInReply{.status = 429},
        StandInReply{.body = R"({"ok":false})", .cut_after = 5}, StandInReply{.body = R"({"ok":)"},
        StandInReply{.body = R"({"ok":{"a":"\"{"})"}, StandInReply{}}) {
    const StandIn server(once(fault));
    EXPECT_EQ(fetch(endpoint_at(server.url())), R"({"ok":true})");
    EXPECT_THAT(server.requests(), SizeIs(2));
  }
}

TEST(Http, TakesNoBraceInAStringForACut) {
  const std::string body = R"({"a":"\"{"})";
  const StandIn server(always({.body = body}));
  EXPECT_EQ(fetch(endpoint_at(server.url())), body);
}

TEST(Http, ReportsARefusalInTheServersWordsWithoutRetrying) {
  const StandIn server(always({403, R"({"message":"pods is forbidden."})"}));
  EXPECT_EQ(fetch_error(endpoint_at(server.url())),
            "the server at " + server.url() +
                " answered HTTP 403: pods is forbidden. Ask for that permission, or use another "
                "login.");
  EXPECT_THAT(server.requests(), SizeIs(1));
}

TEST(Http, StopsAskingAServerThatWantsALongPause) {
  const StandIn server(always({.status = 429, .headers = {{"Retry-After", "3600"}}}));
  HttpClient client(endpoint_at(server.url()));
  for (int i = 0; i < 2; ++i) {
    EXPECT_THAT(error_of([&] { client.fetch_json({"/x"}); }), HasSubstr("HTTP 429"));
  }
  EXPECT_THAT(server.requests(), SizeIs(1));
}

TEST(Http, NamesAServerThatCannotBeReached) {
  const std::string url = "http://127.0.0.1:" + std::to_string(free_port());
  EXPECT_THAT(fetch_error(endpoint_at(url)),
              testing::AllOf(testing::StartsWith("cannot reach the server at " + url),
                             testing::EndsWith("Check the address.")));
}

TEST(Http, RepeatsARequestThatStalls) {
  std::promise<void> repeated;
  std::atomic<int> calls = 0;
  const StandIn server([&](const SeenRequest& request) {
    const int call = calls++;
    if (call == 0) repeated.get_future().wait_for(std::chrono::seconds(30));
    if (call == 1) repeated.set_value();
    return answer_ok(request);
  });
  Endpoint endpoint = endpoint_at(server.url());
  endpoint.stall_timeout = 1;
  EXPECT_EQ(fetch(endpoint), R"({"ok":true})");
  EXPECT_GE(calls, 2);
}

TEST(Http, RenewsARefusedLoginOnce) {
  const StandIn server([](const SeenRequest& request) {
    return request.header("Authorization") == "Bearer new" ? answer_ok(request) : StandInReply{401};
  });
  Endpoint endpoint = endpoint_at(server.url(), {.bearer_token = "old"});
  EXPECT_EQ(fetch_error(endpoint),
            "the server at " + server.url() + " refused the login (HTTP 401). Log in again.");
  endpoint.login = [](const Credentials* refused) {
    return Credentials{refused == nullptr ? "old" : "new"};
  };
  EXPECT_EQ(fetch(endpoint), R"({"ok":true})");
}

TEST(Http, KeepsCredentialsOutOfMessages) {
  const StandIn echo([](const SeenRequest& request) {
    return StandInReply{400, "bad header " + request.header("Authorization"), "text/plain"};
  });
  const std::string bare = "the server at " + echo.url() + " answered HTTP 400. Check the address.";
  EXPECT_EQ(fetch_error(endpoint_at(echo.url(), {.bearer_token = "secret"})), bare);
  EXPECT_EQ(fetch_error(endpoint_at(echo.url(), {.username = "me", .password = "secret"})), bare);
}

TEST(Http, FollowsNoRedirect) {
  const StandIn elsewhere(answer_ok);
  const StandIn server(always({.status = 302, .headers = {{"Location", elsewhere.url() + "/in"}}}));
  EXPECT_THAT(fetch_error(endpoint_at(server.url())),
              HasSubstr("redirects to " + elsewhere.url() + "/in"));
  EXPECT_THAT(elsewhere.requests(), SizeIs(0));
}

TEST(Http, TellsALoginPageFromJson) {
  const StandIn server(always({200, "<html>Sign in</html>", "text/html"}));
  EXPECT_THAT(fetch_error(endpoint_at(server.url())), HasSubstr("perhaps a login page"));
}

TEST(Http, RefusesATokenWithALineBreak) {
  const StandIn server(answer_ok);
  EXPECT_THAT(fetch_error(endpoint_at(server.url(), {.bearer_token = "a\nb"})),
              HasSubstr("holds a line break"));
}

TEST(Http, GoesThroughAGivenProxyButLoopbackIgnoresTheEnvironments) {
  const StandIn server(answer_ok);
  const StandIn proxy(answer_ok);
  const ScopedVariable variable("http_proxy", proxy.url());
  Endpoint endpoint = endpoint_at(server.url());
  fetch(endpoint);
  endpoint.proxy_url = proxy.url();
  fetch(endpoint);
  EXPECT_THAT(server.requests(), SizeIs(1));
  ASSERT_THAT(proxy.requests(), SizeIs(1));
  EXPECT_EQ(proxy.requests()[0].target, server.url() + "/x");
}

TEST(Https, VerifiesTheAuthorityUnlessToldNotTo) {
  const Certificate certificate = make_certificate();
  const StandIn server(answer_ok, StandInTls{certificate});
  Endpoint endpoint = endpoint_at(server.url());
  EXPECT_THAT(fetch_error(endpoint), HasSubstr("TLS with the server"));
  endpoint.ca_pem = make_certificate().pem;
  EXPECT_THAT(fetch_error(endpoint), HasSubstr("TLS with the server"));
  endpoint.skip_tls_verify = true;
  EXPECT_EQ(fetch_error(endpoint), "no error");
  endpoint.skip_tls_verify = false;
  endpoint.ca_pem = certificate.pem;
  EXPECT_EQ(fetch_error(endpoint), "no error");
}

TEST(Https, VerifiesTheServersName) {
  const Certificate certificate = make_certificate("/CN=api", "DNS:api.test");
  const StandIn server(answer_ok, StandInTls{certificate});
  Endpoint endpoint = endpoint_at(server.url());
  endpoint.ca_pem = certificate.pem;
  EXPECT_THAT(fetch_error(endpoint), HasSubstr("TLS with the server"));
  endpoint.tls_server_name = "api.test";
  EXPECT_EQ(fetch_error(endpoint), "no error");
}

TEST(Https, ShowsAClientCertificate) {
  const Certificate certificate = make_certificate();
  const Certificate client = make_certificate("/CN=client");
  const StandIn server(answer_ok, StandInTls{certificate, client.pem});
  Endpoint endpoint =
      endpoint_at(server.url(), {.certificate_pem = client.pem, .key_pem = client.key_pem});
  endpoint.ca_pem = certificate.pem;
  EXPECT_EQ(fetch_error(endpoint), "no error");
  endpoint.login = nullptr;
  EXPECT_THAT(fetch_error(endpoint), HasSubstr("the server at " + server.url()));
}

}  // namespace snug::base_client_test
