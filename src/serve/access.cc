#include "serve/access.h"

#include "base/text.h"
#include "serve/logins.h"

namespace snug {
namespace {

WebError login_needed(const std::string& cause) {
  return {401, cause +
                   " Send a Kubernetes token as a bearer token. In a browser, give any user name, "
                   "and the token as the password."};
}

// Empty if there is none, or none that could be one.
std::string token_in(const WebRequest& request) {
  const std::vector<std::string> lines = request.header_lines("authorization");
  if (lines.size() != 1) return "";
  const std::string scheme = lower(lines[0].substr(0, lines[0].find(' ')));
  std::string token(trim(std::string_view(lines[0]).substr(scheme.size())));
  if (scheme == "basic") {
    const std::string login = decode_base64(token).value_or("");
    token = contains(login, ":") ? trim(std::string_view(login).substr(login.find(':') + 1)) : "";
  } else if (scheme != "bearer") {
    return "";
  }
  return std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }) ? token : "";
}

}  // namespace

Access::Access(AccessOptions options, const Log& log) : options_(std::move(options)) {
  if (options_.authentication) logins_ = std::make_unique<Logins>(options_.cluster, log);
}

Access::~Access() = default;

std::optional<Namespaces> Access::admit(const WebRequest& request, const Namespaces& candidates) {
  check_host(request);
  if (!logins_) return std::nullopt;
  const Doc user = user_of(request);
  if (logins_->may_list_all_pods(user)) return std::nullopt;
  if (request.path == "/metrics" && logins_->may_get_metrics(user)) return std::nullopt;
  return logins_->namespaces_for(user, candidates);
}

// Another site's page can point its own name at this address, and then read what comes back.
void Access::check_host(const WebRequest& request) const {
  if (!options_.allowed_hosts) return;
  const std::vector<std::string> lines = request.header_lines("host");
  const auto given = lines.size() == 1 ? split_host(trim(lines[0])) : std::nullopt;
  if (!given) throw WebError{400, "The request needs one Host header, such as localhost:8080."};
  // A scraper asks a pod by its address, and an address cannot be pointed elsewhere.
  const auto ip = parse_ip(given->host);
  if (ip && (ip->is_loopback() || logins_)) return;
  if (given->host == "localhost" || has(*options_.allowed_hosts, given->host)) return;
  throw WebError{403, "snug does not answer to this host name. Add it with --allowed-host."};
}

Doc Access::user_of(const WebRequest& request) {
  const std::string token = token_in(request);
  if (options_.authentication == Authentication::kProxy) {
    // A scraper does not come through the proxy.
    const bool is_scrape = request.path == "/metrics" && !token.empty() &&
                           request.header_lines(options_.user_header).empty();
    if (!is_scrape) return user_from_proxy(request);
  }
  if (token.empty()) throw login_needed("This needs a login.");
  if (auto user = logins_->user_with(token, request.peer)) return std::move(*user);
  throw login_needed("The cluster does not accept this token.");
}

Doc Access::user_from_proxy(const WebRequest& request) const {
  const auto peer = parse_ip(request.peer);
  const auto has_peer = [&](const Subnet& subnet) { return peer && subnet.contains(*peer); };
  if (std::ranges::none_of(options_.trusted_proxies, has_peer)) {
    throw WebError{403, "Come through the login proxy. " + request.peer +
                            " is not among the addresses of --trusted-proxy."};
  }
  // With two, the proxy has added its own to the client's.
  const std::vector<std::string> names = request.header_lines(options_.user_header);
  const std::string_view name = names.size() == 1 ? trim(names[0]) : "";
  if (name.empty() || printable(name) != name) {
    throw WebError{403, "Come through the login proxy, which must name one user."};
  }
  Doc groups = Doc::list({"system:authenticated"});
  for (const std::string& line : request.header_lines(options_.group_header)) {
    if (options_.group_header.empty()) break;
    for (const std::string_view part : split(line, ',')) {
      // Whoever can name a team at the identity provider must not become system:masters.
      const std::string_view group = trim(part);
      if (group.empty() || group.starts_with("system:") || printable(group) != group) continue;
      groups.push(group);
    }
  }
  return Doc::map({{"username", name}, {"groups", std::move(groups)}});
}

}  // namespace snug
