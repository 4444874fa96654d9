#include "cli/service_flags.h"

#include <gmock/gmock.h>

#include "base/text.h"
#include "cli/parse.h"
#include "support/error_of.h"

namespace snug::service_flags_test {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Optional;

ServiceOptions options_of(const std::string& line, Warnings& warnings) {
  const std::string whole = "serve " + line;
  const auto words = split(trim(whole), ' ');
  return service_options_from(parse_arguments("snug", {words.begin(), words.end()}).flags,
                              warnings);
}

ServiceOptions options_of(const std::string& line) {
  Warnings warnings;
  return options_of(line, warnings);
}

TEST(ServiceFlags, WhatWouldBeOpenToAnyoneOrMakesNoSenseIsRefused) {
  const std::string proxy = "--auth proxy --auth-user-header X-User ";
  for (const auto& [line, words] : std::vector<std::pair<std::string, std::string>>{
           {"--listen :8080", "Add --auth kubernetes or --auth proxy"},
           {"--listen 0.0.0.0:8080", "anyone who can reach 0.0.0.0:8080"},
           {"--listen 192.0.2.1:8080 --allowed-host x --tls-cert a --tls-key b", "Add --auth"},
           {"--listen 8080", "--listen takes an address and a port"},
           {"--auth none", "Choose from kubernetes, proxy"},
           {"--auth proxy", "Add --auth-user-header"},
           {"--auth kubernetes --trusted-proxy 192.0.2.1", "is for a login proxy"},
           {"--auth-user-header X-User", "is for a login proxy"},
           {proxy + "--auth-group-header X:Y", "takes a header's name"},
           {proxy + "--trusted-proxy 0.0.0.0/0", "would let anyone claim to be any user"},
           {proxy + "--trusted-proxy ::/0", "would let anyone claim to be any user"},
           {proxy + "--trusted-proxy gateway", "takes addresses"},
           {"--allowed-host *", "takes a host name"},
           {"--allowed-host snug.test:80", "with no scheme, port or wildcard"},
           {"--tls-cert a", "go together"},
           {"--refresh 0s", "a length of time"},
           {"--log-format xml", "Choose from text, json"}}) {
    const std::string& flags = line;
    EXPECT_THAT(error_of([&] { options_of(flags); }), HasSubstr(words)) << line;
  }
}

TEST(ServiceFlags, AnyHostIsTakenOnlyWhereEachRequestNeedsAToken) {
  const auto hosts = [](const std::string& line) { return options_of(line).access.allowed_hosts; };
  EXPECT_EQ(options_of("").server.address.text(), "127.0.0.1:8080");
  EXPECT_THAT(hosts(""), Optional(ElementsAre()));
  EXPECT_THAT(hosts("--listen :80 --auth proxy --auth-user-header U"), Optional(ElementsAre()));
  EXPECT_THAT(hosts("--listen :80 --auth kubernetes --allowed-host A"), Optional(ElementsAre("a")));
  EXPECT_EQ(hosts("--listen :80 --auth kubernetes"), std::nullopt);
}

TEST(ServiceFlags, TokensInTheClearAreWarnedOf) {
  Warnings warnings;
  options_of("--auth kubernetes", warnings);
  options_of("--listen :80 --auth kubernetes --tls-cert a --tls-key b", warnings);
  EXPECT_THAT(warnings.messages, ElementsAre());
  options_of("--listen :80 --auth kubernetes", warnings);
  EXPECT_THAT(warnings.messages, ElementsAre(HasSubstr("unencrypted")));
}

}  // namespace snug::service_flags_test
