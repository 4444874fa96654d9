#include "cluster/login/connection.h"

#include <fmt/format.h>

#include "base/http/renewing_login.h"
#include "base/text.h"

namespace snug {
namespace {

std::vector<std::string> impersonation_headers(const ConfigEntry& user) {
  std::vector<std::string> headers;
  if (!user.text("as-uid").empty()) headers.push_back("Impersonate-Uid: " + user.text("as-uid"));
  for (const Doc& group : user.fields["as-groups"]) {
    headers.push_back("Impersonate-Group: " + group.text());
  }
  for (const Doc& extra : user.fields["as-user-extra"]) {
    for (const Doc& value : extra) {
      headers.push_back("Impersonate-Extra-" + percent_encode(extra.key()) + ": " + value.text());
    }
  }
  if (!user.text("as").empty()) {
    headers.push_back("Impersonate-User: " + user.text("as"));
  } else if (!headers.empty()) {
    throw user.error("impersonates a group or id but no user", "Name the user in 'as'");
  }
  return headers;
}

// kubectl renews the token by rewriting the kubeconfig, which snug never does.
std::string oidc_token(const ConfigEntry& user) {
  const Doc& provider = user.fields["auth-provider"];
  if (provider["name"].text() != "oidc") {
    throw user.error(fmt::format("has the auth-provider '{}', which kubectl has dropped too",
                                 excerpt(provider["name"].text())),
                     "Fetch the kubeconfig again, to get an exec plugin such as "
                     "gke-gcloud-auth-plugin or kubelogin");
  }
  const std::string& token = provider.at_path("config.id-token").text();
  if (token.empty()) throw user.error("has no id-token", "Run `kubectl get pods` to get one");
  return token;
}

Credentials written_credentials(const ConfigEntry& user) {
  Credentials credentials{.bearer_token = std::string(trim(user.text("token"))),
                          .username = user.text("username"),
                          .password = user.text("password"),
                          .certificate_pem = user.content("client-certificate")};
  if (!credentials.certificate_pem.empty()) {
    credentials.key_pem = user.content("client-key");
    if (credentials.key_pem.empty()) {
      throw user.error("has a client certificate but no key", "Add client-key or client-key-data");
    }
  }
  const bool has_token = !credentials.bearer_token.empty() || !user.text("tokenFile").empty();
  if (has_token && !credentials.username.empty()) {
    throw user.error("has both a token and a username", "Remove one of the two");
  }
  if (user.fields["auth-provider"].is_map()) {
    if (user.fields["exec"].is_map()) {
      throw user.error("has both exec and auth-provider", "Remove one of the two");
    }
    if (!has_token && credentials.username.empty()) credentials.bearer_token = oidc_token(user);
  }
  return credentials;
}

// The file is read for each request, because the kubelet replaces a pod's token as it ages.
Login token_file_login(const ConfigEntry& user, const Credentials& written) {
  return [user, written](const Credentials* /*refused*/) {
    Credentials credentials = written;
    try {
      credentials.bearer_token = trim(user.content("tokenFile"));
    } catch (const Error&) {
      if (written.bearer_token.empty()) throw;
    }
    return credentials;
  };
}

Login login_of(const Kubeconfig& config, const Endpoint& endpoint) {
  const Credentials written = written_credentials(config.user);
  if (!config.user.text("tokenFile").empty()) return token_file_login(config.user, written);
  if (written == Credentials{} && config.user.fields["exec"].is_map()) {
    return exec_plugin_login(config, endpoint.ca_pem, login_time_limit(endpoint.stall_timeout));
  }
  return [written](const Credentials* /*refused*/) { return Credentials(written); };
}

std::string login_hint(const Kubeconfig& config) {
  const std::string context = excerpt(config.context);
  if (config.user.fields.children().empty()) {
    return fmt::format("Give the context '{}' a user: the kubeconfig has none for it", context);
  }
  if (config.user.fields["auth-provider"].is_map()) {
    return "Run `kubectl get pods` to renew the id-token, and try again";
  }
  return fmt::format("The login of the context '{}' may have expired: log in again", context);
}

std::string proxy_of(const ConfigEntry& cluster) {
  const std::string& proxy = cluster.text("proxy-url");
  if (!proxy.empty() &&
      !is_one_of(proxy.substr(0, proxy.find("://")), {"http", "https", "socks5"})) {
    throw cluster.error("has a proxy-url of an unknown kind",
                        "Start it with http://, https:// or socks5://");
  }
  return proxy;
}

}  // namespace

Endpoint api_endpoint(const Kubeconfig& config, Seconds request_timeout) {
  const ConfigEntry& cluster = config.cluster;
  const auto url = parse_url(cluster.text("server"), "https");
  if (!url) throw cluster.error("has no valid server", "Write it as https://HOST:PORT");
  Endpoint endpoint{
      .name = "the API server",
      .url = *url,
      .headers = impersonation_headers(config.user),
      .proxy_url = proxy_of(cluster),
      .reach_hint = fmt::format("Check the network or VPN, and that '{}' is the right context",
                                excerpt(config.context)),
      .login_hint = "Use an https:// server: like kubectl, snug sends no login over plain HTTP"};
  if (request_timeout > 0) endpoint.stall_timeout = request_timeout;
  if (url->scheme != "https") return endpoint;

  endpoint.ca_pem = cluster.content("certificate-authority");
  endpoint.skip_tls_verify = cluster.fields["insecure-skip-tls-verify"].is_true();
  if (endpoint.skip_tls_verify && !endpoint.ca_pem.empty()) {
    throw cluster.error("has both a certificate authority and insecure-skip-tls-verify",
                        "Remove insecure-skip-tls-verify");
  }
  endpoint.tls_server_name = cluster.text("tls-server-name");
  endpoint.login = login_of(config, endpoint);
  endpoint.login_hint = login_hint(config);
  return endpoint;
}

}  // namespace snug
