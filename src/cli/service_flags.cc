#include "cli/service_flags.h"

#include <fmt/format.h>

#include "base/text.h"
#include "cli/shared_flags.h"
#include "serve/log_lines.h"

namespace snug {
namespace {

const Flag kListen{"listen", 0, "HOST:PORT",
                   "Where to listen. Any address but loopback needs --auth. With no host, it is "
                   "every address",
                   "127.0.0.1:8080"};
const Flag kRefresh{"refresh", 0, "LENGTH", "The time between refreshes", "5m"};
const Flag kLogFormat{"log-format", 0, "FORMAT", "The format of the log on standard error", "text"};

const Flag kResize{"resize", 0, "",
                   "Keep resizing the running pods of the workloads that are opted in"};
const Flag kVpaRecommender{"vpa-recommender", 0, "",
                           "Write the advice to each VPA that names snug as its recommender"};
const Flag kLease{
    "lease", 0, "NAME",
    "The Lease that those two write under, as NAME in the context's namespace or as NAMESPACE/NAME",
    "snug"};

const Flag kAuth{"auth", 0, "METHOD",
                 "Ask for a login, and show each viewer only the namespaces whose pods they may "
                 "list"};
const Flag kAuthUserHeader{"auth-user-header", 0, "NAME",
                           "The header in which the login proxy names the user, such as "
                           "X-Forwarded-User"};
const Flag kAuthGroupHeader{"auth-group-header", 0, "NAME",
                            "The header in which it lists their groups, with commas between them"};
const Flag kTrustedProxy{"trusted-proxy", 0, "CIDR",
                         "The addresses that the login proxy connects from; repeat it for more. "
                         "Without it, loopback"};
const Flag kAllowedHost{"allowed-host", 0, "NAME",
                        "A host name to answer to besides localhost; repeat it for more"};
const Flag kTlsCert{"tls-cert", 0, "FILE",
                    "Serve HTTPS with this certificate, in PEM. A renewed one is picked up"};
const Flag kTlsKey{"tls-key", 0, "FILE", "Its key"};

// Each in the order of its enum.
const std::vector<std::string> kLogFormats = {"text", "json"};
const std::vector<std::string> kAuthMethods = {"kubernetes", "proxy"};

bool is_spelled_with(std::string_view text, std::string_view others) {
  return !text.empty() && std::ranges::all_of(text, [&](char c) {
    return (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || has(others, c);
  });
}

ServerOptions server_options_from(const Flags& flags) {
  const auto address = parse_listen_address(flags.value(kListen));
  if (!address) {
    throw bad_value(flags, kListen, "an address and a port",
                    "Write it like 127.0.0.1:8080, [::1]:8080 or :8080");
  }
  if (flags.has(kTlsCert) != flags.has(kTlsKey)) {
    throw Error("--tls-cert and --tls-key go together", "Give both, or neither");
  }
  return {*address, flags.value(kTlsCert), flags.value(kTlsKey)};
}

std::string header_name_from(const Flags& flags, const Flag& flag) {
  std::string name = lower(flags.value(flag));
  if (name.empty() || is_spelled_with(name, "-_")) return name;
  throw bad_value(flags, flag, "a header's name", "Write it like X-Forwarded-User");
}

void add_login_proxy(AccessOptions& access, const Flags& flags) {
  if (!flags.has(kAuthUserHeader)) {
    throw Error("--auth proxy needs the header that names the user",
                "Add --auth-user-header NAME, and make sure that the proxy always overwrites it");
  }
  access.user_header = header_name_from(flags, kAuthUserHeader);
  access.group_header = header_name_from(flags, kAuthGroupHeader);
  const std::vector<std::string> loopback = {"127.0.0.0/8", "::1"};
  for (const std::string& text :
       flags.has(kTrustedProxy) ? items_of(flags, kTrustedProxy) : loopback) {
    const auto subnet = parse_subnet(text);
    if (!subnet) {
      throw Error("--trusted-proxy takes addresses, not '" + excerpt(text) + "'",
                  "Write it like 10.0.3.7 or 10.0.3.0/24");
    }
    const IpAddress any_v4 = *parse_ip("0.0.0.0");
    if (subnet->contains(any_v4) && subnet->contains(*parse_ip("255.255.255.255"))) {
      throw Error("--trusted-proxy " + text + " would let anyone claim to be any user",
                  "Name only the proxy's own addresses");
    }
    access.trusted_proxies.push_back(*subnet);
  }
}

AccessOptions access_options_from(const Flags& flags, const ListenAddress& address) {
  AccessOptions access;
  if (flags.has(kAuth)) {
    access.authentication =
        static_cast<Authentication>(choice_from(flags, kAuth, "a method", kAuthMethods));
  } else if (!address.ip.is_loopback()) {
    throw Error(fmt::format("with no authentication, anyone who can reach {} would see every "
                            "namespace",
                            address.text()),
                "Add --auth kubernetes or --auth proxy, or listen on 127.0.0.1");
  }
  if (access.authentication == Authentication::kProxy) {
    add_login_proxy(access, flags);
  } else if (const auto given = given_among(
                 flags, {FlagGroup{"", {kAuthUserHeader, kAuthGroupHeader, kTrustedProxy}}});
             !given.empty()) {
    throw Error(given[0].spelling() + " is for a login proxy", "Add --auth proxy, or leave it out");
  }
  for (const std::string& name : items_of(flags, kAllowedHost)) {
    if (!is_spelled_with(lower(name), "-_.") && !parse_ip(name)) {
      throw Error("--allowed-host takes a host name, not '" + excerpt(name) + "'",
                  "Write it like snug.example.com, with no scheme, port or wildcard");
    }
    access.allowed_hosts->push_back(lower(name));
  }
  // A page of another site has no token, so there the name that it uses gains it nothing.
  if (access.authentication == Authentication::kKubernetes && !address.ip.is_loopback() &&
      !flags.has(kAllowedHost)) {
    access.allowed_hosts.reset();
  }
  return access;
}

Writes writes_from(const Flags& flags) {
  Writes writes{flags.has(kResize), flags.has(kVpaRecommender)};
  if (!writes.resizes && flags.has(flag::kSoak))
    throw Error("--soak is for --resize", "Add that, or leave it out");
  if (!writes.resizes && !writes.recommends && flags.has(kLease)) {
    throw Error("--lease is for --resize and --vpa-recommender", "Add one, or leave it out");
  }
  const std::string lease = flags.value(kLease);
  const auto parts = split(lease, '/');
  if (parts.size() > 2 ||
      !std::ranges::all_of(parts, [](auto part) { return is_spelled_with(part, "-."); })) {
    throw bad_value(flags, kLease, "a name", "Write it like snug or monitoring/snug");
  }
  writes.lease_name = parts.back();
  if (parts.size() == 2) writes.lease_namespace = parts.front();
  return writes;
}

}  // namespace

FlagGroup write_flags() {
  return {"Writing to the cluster", {kResize, flag::kSoak, kVpaRecommender, kLease}};
}

FlagGroup service_flags() {
  return {"Service", {kListen, kRefresh, with_choices(kLogFormat, kLogFormats)}};
}

FlagGroup access_flags() {
  return {"Who may look",
          {with_choices(kAuth, kAuthMethods), kAuthUserHeader, kAuthGroupHeader, kTrustedProxy,
           kAllowedHost, kTlsCert, kTlsKey}};
}

ServiceOptions service_options_from(const Flags& flags, Warnings& warnings) {
  const auto format =
      static_cast<LogFormat>(choice_from(flags, kLogFormat, "a format", kLogFormats));
  ServiceOptions options{.loop = {.refresh = *duration_of(flags, kRefresh),
                                  .log = standard_error_log(format),
                                  .writes = writes_from(flags)},
                         .server = server_options_from(flags),
                         .version = SNUG_VERSION};
  const ListenAddress& address = options.server.address;
  options.access = access_options_from(flags, address);
  if (options.access.authentication == Authentication::kKubernetes && !address.ip.is_loopback() &&
      !flags.has(kTlsCert)) {
    warnings.add(
        "tokens reach snug unencrypted. Add --tls-cert and --tls-key, unless a mesh or a "
        "port-forward encrypts them.");
  }
  return options;
}

}  // namespace snug
