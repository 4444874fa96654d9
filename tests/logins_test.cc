// Logins to the metrics store. Prometheus checks TLS and passwords itself. For tokens and SigV4 a
// stand-in in front of it plays the gateway, and scripts play the clouds' CLIs.

#include <fmt/format.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <atomic>
#include <set>

#include "base/os/files.h"
#include "base/text.h"
#include "store_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::logins_test {

using testing::HasSubstr;
using testing::Not;

class LoginTest : public StoreTest {
 protected:
  static const Prometheus& store() {
    static const Prometheus kStore(usage(200, 300));
    return kStore;
  }

  static StandIn::Handler gateway(const std::function<bool(const SeenRequest&)>& admits) {
    return [admits, url = store().url()](const SeenRequest& request) {
      return admits(request) ? forward(request, url) : StandInReply{401};
    };
  }

  static void expect_in(const SnugResult& result) {
    expect_usage(result, 200, 300);
    EXPECT_THAT(result.output + result.errors, Not(HasSubstr("s3cret")));
  }
};

TEST_F(LoginTest, PrometheusTakesAClientCertificateAndAPassword) {
  fill(ServerProcess(prometheus_with("")), usage(200, 300));
  const Certificate server = make_certificate("/CN=server");
  const Certificate client = make_certificate("/CN=client");
  const std::string ca = folder.write("server.crt", server.pem);
  const std::string cert = folder.write("client.crt", client.pem);
  folder.write("server.key", server.key_pem);
  // The hash is bcrypt's, of "s3cret pass".
  const std::string config = folder.write("web.yml", R"(
tls_server_config: {cert_file: server.crt, key_file: server.key, client_ca_file: client.crt,
                    client_auth_type: RequireAndVerifyClientCert}
basic_auth_users: {reader: "$2b$04$abcdefghijklmnopqrstuuoBpIrM0OnplXjsOI8DWYJTHUhJDuUv."}
)");
  const std::string url = "https://" + address;
  const ServerProcess prometheus(prometheus_with("") + Arguments{"--web.config.file=" + config});
  const Arguments trust = {"--prometheus-ca", ca};
  const Arguments identity = {"--prometheus-cert", cert, "--prometheus-key",
                              folder.write("client.key", client.key_pem)};
  const Arguments user = {"--prometheus-user", "reader"};
  const Arguments password = {"--prometheus-password-file",
                              folder.write("password", "s3cret pass\r\n")};
  SnugResult first;
  prometheus.wait_until_ready([&] {
    first = run(url, trust + identity + user + password);
    return !contains(first.errors, "cannot reach") && !contains(first.errors, "HTTP 503");
  });
  expect_in(first);
  expect_in(
      run(url,
          trust + user +
              Arguments{"--prometheus-cert", folder.write("both.pem", client.key_pem + client.pem)},
          {"SNUG_PROMETHEUS_PASSWORD=s3cret pass"}));
  const SnugResult unverified =
      run("https://reader:s3cret%20pass@" + address, identity + Arguments{"--prometheus-insecure"});
  expect_in(unverified);
  EXPECT_THAT(unverified.errors, HasSubstr("is not verified"));

  expect_refusal(run(url, identity + user + password), {"TLS", "certificate"});
  expect_refusal(run(url, trust + user + password), {url, "certificate"});
  expect_refusal(run(url, trust + identity + user, {"SNUG_PROMETHEUS_PASSWORD=wrong"}),
                 {"refused the login", "--prometheus-user"});
}

TEST_F(LoginTest, EveryRequestHasTheTokenTheTenantAndTheHeaders) {
  const StandIn front(gateway([](const SeenRequest& request) {
    return request.header("authorization") == "Bearer s3cret" &&
           request.header("x-scope-orgid") == "team" && request.header("thanos-tenant") == "team" &&
           request.header("x-key") == "s3cret: key";
  }));
  const Arguments tenant = {"--prometheus-tenant", "team"};
  expect_in(run(front.url(),
                tenant + Arguments{"--prometheus-token", "s3cret", "--prometheus-header",
                                   "X-Key:s3cret: key"},
                {"SNUG_PROMETHEUS_TOKEN=outranked"}));
  expect_in(run(front.url(), tenant,
                {"SNUG_PROMETHEUS_TOKEN=s3cret\n", "SNUG_PROMETHEUS_HEADERS=X-Key: s3cret: key"}));
  const std::string headers =
      folder.write("headers", "\xef\xbb\xbf# Ours\r\nX-Key: s3cret: key\r\n\r\n");
  const Arguments files =
      tenant + Arguments{"--prometheus-token-file", folder.write("token", "Bearer s3cret\r\n"),
                         "--prometheus-header", "@" + headers};
  expect_in(run(front.url(), files));
  expect_refusal(run(front.url(), files + Arguments{"--out", headers}), {"--out would replace"});
  expect_refusal(run(front.url()), {"refused the login", "--prometheus-token-file"});
}

TEST_F(LoginTest, ATokenFileThatIsReplacedIsReadAgain) {
  const std::string path = folder.write("token", "s3cret-old");
  std::atomic<int> requests = 0;
  const StandIn front(gateway([&](const SeenRequest& request) {
    const int number = ++requests;
    if (number == 2) write_file(path, "s3cret-new");
    return request.header("authorization") ==
           (number < 2 ? "Bearer s3cret-old" : "Bearer s3cret-new");
  }));
  expect_in(run(front.url(), {"--prometheus-token-file", path}));
}

TEST_F(LoginTest, ACommandIsRunAgainOnceWhenItsTokenIsRefused) {
  const std::string az = folder.write_script("my az", R"(
echo "$1" >> "$0.runs"
printf '{"accessToken": "s3cret-%s", "expires_on": 4000000000}' $(wc -l < "$0.runs"))");
  std::atomic<int> requests = 0;
  const StandIn front(gateway([&](const SeenRequest& request) {
    return request.header("authorization") ==
           (++requests < 4 ? "Bearer s3cret-1" : "Bearer s3cret-2");
  }));
  expect_in(run(front.url(), {"--prometheus-token-command", "'" + az + "' $HOME",
                              "--prometheus-header", "A: b"}));
  EXPECT_EQ(read_file(az + ".runs"), "$HOME\n$HOME\n");
}

TEST_F(LoginTest, ASecretThatTheServerEchoesIsNotPrinted) {
  const StandIn echo([](const SeenRequest&) {
    return StandInReply{403, R"({"message": "no access for s3cretkey\/s3cretmore"})"};
  });
  const SnugResult result = run(echo.url(), {"--prometheus-header", "X-Key: s3cretkey/s3cretmore"});
  expect_refusal(result, {"no access for"});
  EXPECT_THAT(result.errors, Not(HasSubstr("s3cret")));
}

std::string hex(const std::string& bytes) {
  std::string text;
  for (const unsigned char byte : bytes) text += fmt::format("{:02x}", byte);
  return text;
}

std::string digest(const std::string& text) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> sum{};
  EVP_Digest(text.data(), text.size(), sum.data(), nullptr, EVP_sha256(), nullptr);
  return hex({sum.begin(), sum.end()});
}

std::string hmac(const std::string& key, std::string_view text) {
  const std::vector<unsigned char> bytes(text.begin(), text.end());
  std::array<unsigned char, SHA256_DIGEST_LENGTH> sum{};
  HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), bytes.data(), bytes.size(),
       sum.data(), nullptr);
  return {sum.begin(), sum.end()};
}

// By AWS's description of SigV4, with nothing of libcurl's.
bool is_signed(const SeenRequest& request, const std::string& id, const std::string& secret) {
  const std::string given = request.header("authorization");
  const std::size_t from = given.find("SignedHeaders=");
  if (from == std::string::npos) return false;
  const std::string names = given.substr(from + 14, given.find(',', from) - from - 14);
  std::string headers;
  for (const std::string_view name : split(names, ';')) {
    if (!request.headers.contains(std::string(name))) return false;
    headers += fmt::format("{}:{}\n", name, request.header(std::string(name)));
  }
  std::multiset<std::vector<std::string_view>> parameters;
  if (const auto parts = split(request.target, '?'); parts.size() > 1) {
    for (const std::string_view pair : split(parts[1], '&')) parameters.insert(split(pair, '='));
  }
  std::vector<std::string> query;
  query.reserve(parameters.size());
  for (const auto& pair : parameters) query.push_back(join(pair, "="));
  const std::string canonical = join(std::vector{request.method, request.path, join(query, "&"),
                                                 headers, names, digest(request.body)},
                                     "\n");

  const std::string time = request.header("x-amz-date");
  const std::string scope = time.substr(0, 8) + "/eu-west-1/aps/aws4_request";
  std::string key = "AWS4" + secret;
  for (const std::string_view part : split(scope, '/')) key = hmac(key, part);
  const std::string signature =
      hex(hmac(key, fmt::format("AWS4-HMAC-SHA256\n{}\n{}\n{}", time, scope, digest(canonical))));
  return contains(names, "host") && contains(names, "x-amz-security-token") &&
         given == fmt::format("AWS4-HMAC-SHA256 Credential={}/{}, SignedHeaders={}, Signature={}",
                              id, scope, names, signature);
}

const Arguments kSigning = {"--prometheus-sigv4-region", "eu-west-1"};

TEST_F(LoginTest, RequestsAreSignedWithTheKeysInTheEnvironment) {
  const StandIn front(gateway([](const SeenRequest& request) {
    return is_signed(request, "AKID", "s3cret/key+") &&
           request.header("x-amz-security-token") == "s3cret/session=";
  }));
  const Arguments keys = {"AWS_ACCESS_KEY_ID=AKID",
                          "AWS_SESSION_TOKEN=s3cret/session=", "PATH=" + folder.path()};
  for (const char* path : {"stream", "query"}) {
    expect_in(run(front.url(), kSigning + Arguments{"--read-path", path},
                  keys + Arguments{"AWS_SECRET_ACCESS_KEY=s3cret/key+"}));
  }
  expect_refusal(run(front.url(), kSigning, keys + Arguments{"AWS_SECRET_ACCESS_KEY=other"}),
                 {"the AWS login"});
}

TEST_F(LoginTest, TheAwsCliIsAskedAgainWhenItsKeysExpire) {
  // The folder is the whole PATH, so that no real CLI can run.
  const Arguments environment = {
      "AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=", "PATH=" + folder.path()};
  std::atomic<int> requests = 0;
  const StandIn front([&, url = store().url()](const SeenRequest& request) {
    if (is_signed(request, "NEW", "s3cret") ||
        (is_signed(request, "OLD", "s3cret") && ++requests < 3)) {
      return forward(request, url);
    }
    return StandInReply{403,
                        R"({"message":"The security token included in the request is expired"})"};
  });
  expect_refusal(run(front.url(), kSigning, environment), {"no 'aws' program"});
  folder.write_script("aws", R"(
[ "$*" = "configure export-credentials --format process" ] || exit 9
if [ -e "$0.ran" ]; then id=NEW; else id=OLD; : > "$0.ran"; fi
echo '{"Version": 1, "AccessKeyId": "'$id'", "SecretAccessKey": "s3cret", "SessionToken": "s3cret",
       "Expiration": "2100-01-01T00:00:00+00:00"}')");
  expect_in(run(front.url(), kSigning, environment));
  EXPECT_GE(requests, 3);
}

}  // namespace snug::testbed::logins_test
