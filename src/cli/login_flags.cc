#include "cli/login_flags.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/http/renewing_login.h"
#include "base/os/files.h"
#include "base/text.h"
#include "cli/shared_flags.h"
#include "history/login/aws.h"
#include "history/login/secrets.h"
#include "history/login/tokens.h"

namespace snug {

const Flag flag::kPrometheusHeader{
    "prometheus-header", 0, "HEADER",
    "A header to send, as 'Name: value', or @FILE with one on each line; repeat it for more. Also "
    "SNUG_PROMETHEUS_HEADERS"};
const Flag flag::kPrometheusTenant{"prometheus-tenant", 0, "NAME",
                                   "The tenant in Mimir, Cortex or Thanos"};

namespace {

const Flag kToken{"prometheus-token", 0, "TOKEN",
                  "A bearer token. SNUG_PROMETHEUS_TOKEN keeps it out of the list of processes"};
const Flag kTokenFile{"prometheus-token-file", 0, "FILE",
                      "A file with a bearer token, which may change during the run"};
const Flag kTokenCommand{"prometheus-token-command", 0, "COMMAND",
                         "A command that prints a bearer token, such as 'gcloud auth "
                         "print-access-token'. No shell is used"};
const Flag kUser{"prometheus-user", 0, "NAME", "The user for basic authentication"};
const Flag kPasswordFile{"prometheus-password-file", 0, "FILE",
                         "A file with that user's password. Without it, SNUG_PROMETHEUS_PASSWORD"};
const Flag kSigv4{"prometheus-sigv4", 0, "",
                  "Sign requests with the AWS CLI's credentials. An Amazon Managed Prometheus URL "
                  "needs no flag"};
const Flag kSigv4Region{"prometheus-sigv4-region", 0, "REGION",
                        "Sign for this region, where the URL names none"};
const Flag kCa{"prometheus-ca", 0, "FILE",
               "The certificate authority to trust in place of the system's, in PEM"};
const Flag kCert{"prometheus-cert", 0, "FILE", "A client certificate, in PEM"};
const Flag kKey{"prometheus-key", 0, "FILE",
                "The client certificate's key, unless its file holds both"};
const Flag kInsecure{"prometheus-insecure", 0, "", "Do not verify the server's certificate"};

constexpr const char* kTokenVariable = "SNUG_PROMETHEUS_TOKEN";
constexpr const char* kPasswordVariable = "SNUG_PROMETHEUS_PASSWORD";
constexpr const char* kHeadersVariable = "SNUG_PROMETHEUS_HEADERS";

struct ChosenLogin {
  std::string origin;  // For messages.
  Login login;
};

Login fixed(Credentials credentials) {
  return [credentials = std::move(credentials)](const Credentials*) { return credentials; };
}

bool has_header(const std::vector<std::string>& headers, const std::string& name) {
  return std::ranges::any_of(
      headers, [&](const std::string& one) { return lower(one).starts_with(lower(name) + ":"); });
}

std::vector<std::string> headers_from(const Flags& flags) {
  std::vector<std::string> headers = headers_in(environment(kHeadersVariable), kHeadersVariable);
  for (const std::string& value : flags.values(flag::kPrometheusHeader)) {
    if (value.starts_with('@')) {
      const std::string path = value.substr(1);
      std::ranges::move(headers_in(read_text(path), excerpt(path)), std::back_inserter(headers));
    } else {
      headers.push_back(checked_header(value, flag::kPrometheusHeader.spelling()));
    }
  }
  return headers;
}

Login basic_login(const Flags& flags, std::string user, std::string password) {
  if (flags.has(kPasswordFile)) {
    const std::string path = flags.value(kPasswordFile);
    password = one_line_secret(read_text(path), "the password file " + excerpt(path));
  } else if (password.empty()) {
    password = environment(kPasswordVariable);
  }
  if (flags.has(kUser) && (password.empty() || contains(user, ":"))) {
    throw Error(kUser.spelling() + " takes a name alone, and needs a password",
                fmt::format("Set {}, or add {}", kPasswordVariable, kPasswordFile.spelling()));
  }
  return fixed({.username = std::move(user), .password = std::move(password)});
}

Login signing_login(const Flags& flags, const Url& url, Seconds time_limit) {
  std::string region =
      flags.has(kSigv4Region) ? flags.value(kSigv4Region) : aws_region_in(url.host);
  for (const char* variable : {"AWS_REGION", "AWS_DEFAULT_REGION"}) {
    if (region.empty()) region = environment(variable);
  }
  if (region.empty() ||
      region.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
    throw Error("signing needs a valid AWS region",
                "Name it as in " + kSigv4Region.spelling() + " eu-west-1");
  }
  return aws_login(region, time_limit);
}

// Those that fill the Authorization header, of which there can be one.
std::vector<ChosenLogin> named_logins(const Flags& flags, const Url& url, Seconds time_limit) {
  std::vector<ChosenLogin> named;
  if (!url.username.empty() || !url.password.empty()) {
    named.push_back({"the login in the URL", basic_login(flags, url.username, url.password)});
  }
  if (flags.has(kUser))
    named.push_back({kUser.spelling(), basic_login(flags, flags.value(kUser), "")});
  if (named.empty() && flags.has(kPasswordFile)) {
    throw Error(kPasswordFile.spelling() + " needs a user", "Add " + kUser.spelling());
  }
  if (flags.has(kToken)) {
    named.push_back({kToken.spelling(), fixed({.bearer_token = bearer_token_in(
                                                   flags.value(kToken), kToken.spelling())})});
  }
  if (flags.has(kTokenFile)) {
    named.push_back({kTokenFile.spelling(), login_from_token_file(flags.value(kTokenFile))});
  }
  if (flags.has(kTokenCommand)) {
    named.push_back(
        {kTokenCommand.spelling(), login_from_command(flags.value(kTokenCommand), time_limit)});
  }
  if (flags.has(kSigv4) || flags.has(kSigv4Region)) {
    named.push_back({"the AWS login", signing_login(flags, url, time_limit)});
  }
  return named;
}

// Its origin is empty if there is none.
ChosenLogin choose_login(const Flags& flags, const Endpoint& endpoint,
                         const std::vector<std::string>& headers) {
  const Url& url = endpoint.url;
  const Seconds time_limit = login_time_limit(endpoint.stall_timeout);
  std::vector<ChosenLogin> named = named_logins(flags, url, time_limit);
  if (has_header(headers, "Authorization"))
    named.push_back({"the Authorization header", fixed({})});
  if (named.size() > 1) {
    throw Error(
        fmt::format("{} and {} are two logins for Prometheus", named[0].origin, named[1].origin),
        "Leave one of them out");
  }
  if (!named.empty()) return named.front();
  if (!aws_region_in(url.host).empty())
    return {"the AWS login", signing_login(flags, url, time_limit)};
  if (const std::string token = environment(kTokenVariable); !token.empty()) {
    return {kTokenVariable, fixed({.bearer_token = bearer_token_in(token, kTokenVariable)})};
  }
  return {"", fixed({})};
}

// `part` is what the PEM block must be called.
std::string pem_from(const Flags& flags, const Flag& flag, const std::string& part) {
  if (!flags.has(flag)) return "";
  std::string pem = read_text(flags.value(flag));
  if (!contains(pem, part + "-----")) {
    throw Error(fmt::format("{} holds no {} in PEM", excerpt(flags.value(flag)), lower(part)),
                "Give " + flag.spelling() + " a file with a -----BEGIN line for one");
  }
  return pem;
}

Credentials client_certificate(const Flags& flags) {
  if (!flags.has(kCert) && !flags.has(kKey)) return {};
  Credentials made{.certificate_pem = pem_from(flags, kCert, "CERTIFICATE")};
  made.key_pem = flags.has(kKey) ? pem_from(flags, kKey, "PRIVATE KEY") : made.certificate_pem;
  if (made.certificate_pem.empty() || !contains(made.key_pem, "PRIVATE KEY-----")) {
    throw Error("a client certificate and its key go together",
                fmt::format("Give both {} and {}", kCert.spelling(), kKey.spelling()));
  }
  if (contains(made.key_pem, "ENCRYPTED ") || contains(made.key_pem, ",ENCRYPTED")) {
    throw Error("the client certificate's key has a passphrase",
                "Pass it without one, as in " + kKey.spelling() + " <(openssl pkey -in KEY)");
  }
  return made;
}

void set_trust(Endpoint& endpoint, const Flags& flags, Warnings& warnings) {
  for (const Flag& one : {kCa, kCert, kKey, kInsecure}) {
    if (flags.has(one) && endpoint.url.scheme != "https") {
      throw Error(one.spelling() + " is for TLS", "Start --prometheus with https://");
    }
  }
  if (flags.has(kCa) && flags.has(kInsecure)) {
    throw Error(fmt::format("{} cannot go with {}", kCa.spelling(), kInsecure.spelling()),
                "Leave one of them out");
  }
  endpoint.ca_pem = pem_from(flags, kCa, "CERTIFICATE");
  endpoint.skip_tls_verify = flags.has(kInsecure);
  if (endpoint.skip_tls_verify) {
    warnings.add("the certificate of " + endpoint.url.origin() + " is not verified.");
  }
}

void add_tenant(Endpoint& endpoint, const Flags& flags, const std::vector<std::string>& headers) {
  const Flag& tenant = flag::kPrometheusTenant;
  if (!flags.has(tenant)) return;
  for (const std::string name : {"X-Scope-OrgID", "THANOS-TENANT"}) {
    if (has_header(headers, name)) {
      throw Error(tenant.spelling() + " sets the header " + name, "Leave one of the two out");
    }
    endpoint.headers.push_back(name + ": " +
                               one_line_secret(flags.value(tenant), tenant.spelling()));
  }
}

}  // namespace

FlagGroup login_flags() {
  return {"Login to Prometheus",
          {kToken, kTokenFile, kTokenCommand, kUser, kPasswordFile, kSigv4, kSigv4Region,
           flag::kPrometheusTenant, flag::kPrometheusHeader, kCa, kCert, kKey, kInsecure}};
}

void add_login(Endpoint& endpoint, const Flags& flags, Warnings& warnings) {
  set_trust(endpoint, flags, warnings);
  Credentials always = client_certificate(flags);
  always.headers = headers_from(flags);
  add_tenant(endpoint, flags, always.headers);
  const ChosenLogin chosen = choose_login(flags, endpoint, always.headers);

  if (endpoint.url.scheme == "http" && !endpoint.url.is_loopback() &&
      (!chosen.origin.empty() || !always.headers.empty())) {
    warnings.add(fmt::format("the {} to {} unencrypted. Use https://, or a port-forward.",
                             chosen.origin.empty() ? "extra headers go" : "login goes",
                             endpoint.url.origin()));
  }
  endpoint.login_hint =
      chosen.origin.empty()
          ? fmt::format("Give it a login, as with {} or {}, and any tenant with {}",
                        kTokenFile.spelling(), kUser.spelling(), flag::kPrometheusTenant.spelling())
          : fmt::format("Check {}, and whether it needs {}", chosen.origin,
                        flag::kPrometheusTenant.spelling());
  endpoint.login = [always, login = chosen.login](const Credentials* refused) {
    // The inner login must recognise what it gave out.
    Credentials own = refused != nullptr ? *refused : Credentials{};
    own.certificate_pem = own.key_pem = "";
    std::erase_if(own.headers, [&](const std::string& one) { return has(always.headers, one); });
    Credentials credentials = login(refused != nullptr ? &own : nullptr);
    credentials.certificate_pem = always.certificate_pem;
    credentials.key_pem = always.key_pem;
    std::ranges::copy(always.headers, std::back_inserter(credentials.headers));
    return credentials;
  };
}

}  // namespace snug
