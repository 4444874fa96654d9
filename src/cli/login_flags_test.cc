#include <gmock/gmock.h>

#include "base/os/files.h"
#include "cli/parse.h"
#include "cli/request_flags.h"
#include "history/login/aws.h"
#include "history/login/tokens.h"
#include "history/prometheus/matchers.h"
#include "support/error_of.h"
#include "support/programs.h"
#include "support/temp_folder.h"

// Nothing here contacts a server.
namespace snug::cli_login_flags_test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

Request request_for(const std::string& url, const Arguments& flags = {}) {
  Warnings warnings;
  return request_from(
      parse_arguments("snug", Arguments{"recommend", "--prometheus", url} + flags).flags, warnings);
}

std::vector<std::string> warnings_for(const std::string& url, const Arguments& flags = {}) {
  Warnings warnings;
  request_from(parse_arguments("snug", Arguments{"recommend", "--prometheus", url} + flags).flags,
               warnings);
  return warnings.messages;
}

TEST(LoginFlags, MistakesAreNamedAndSecretsAreNot) {
  const TempFolder folder;
  const std::vector<std::pair<Arguments, std::string>> cases = {
      {{"--prometheus-header", "A: s3cret\r\nB: c"}, "line break"},
      {{"--prometheus-header", "s3cret"}, "is not a header"},
      {{"--prometheus-header", "@" + folder.write("headers", "A: b\ns3cret\n")}, "line 2 of"},
      {{"--prometheus-tenant", "a\nB: s3cret"}, "line break"},
      {{"--prometheus-token-file", folder.write("two", "s3cret\ns3cret")}, "line break"},
      {{"--prometheus-token-file", folder.write("none", "\n")}, "is empty"},
      {{"--prometheus-token", "s3cret", "--prometheus-header", "authorization: s3cret"},
       "two logins"},
      {{"--prometheus-user", "me:s3cret"}, "a name alone"},
      {{"--prometheus-token-command", "get s3cret | cut"}, "only a shell"},
      {{"--prometheus-sigv4-region", "eu:s3"}, "valid AWS region"},
      {{"--prometheus-ca", folder.write("ca", "s3cret")}, "holds no certificate"},
      {{"--prometheus-key", folder.write("key", "-----BEGIN PRIVATE KEY-----s3cret")},
       "go together"},
  };
  for (const auto& one : cases) {
    EXPECT_THAT(error_of([&] { request_for("https://store.invalid", one.first); }),
                AllOf(HasSubstr(one.second), Not(HasSubstr("s3cret"))));
  }
}

TEST(LoginFlags, ParametersThatCouldChooseSeriesAreNotDroppedInSilence) {
  EXPECT_THAT(warnings_for("https://store.invalid/?extra_label=s3cret"),
              testing::ElementsAre(AllOf(HasSubstr("are not sent"), Not(HasSubstr("s3cret")))));
  EXPECT_THAT(warnings_for("https://store.invalid/graph?g0.expr=up&g0.tab=1"), testing::IsEmpty());
}

TEST(LoginFlags, PlainHttpBringsAWarningUnlessItIsLoopback) {
  const Arguments token = {"--prometheus-token", "t"};
  const auto unencrypted = ElementsAre(HasSubstr("unencrypted"));
  EXPECT_THAT(warnings_for("http://store.invalid", token), unencrypted);
  EXPECT_THAT(warnings_for("http://me:word@store.invalid"), unencrypted);
  EXPECT_THAT(warnings_for("http://localhost:9090", token), IsEmpty());
  EXPECT_THAT(warnings_for("https://store.invalid", token), IsEmpty());
}

TEST(TokenCommand, IsSplitAsAShellWouldWithNothingExpanded) {
  EXPECT_THAT(command_words(R"( az  "a b"'c;' d\ e '' "\"\n" $X*)"),
              ElementsAre("az", "a bc;", "d e", "", R"("\n)", "$X*"));
  EXPECT_THAT(error_of([] { command_words("az 'open"); }), HasSubstr("not closed"));
}

TEST(TokenCommand, ReadsWhatTheClisPrint) {
  const TempFolder folder;
  const auto token_in = [&](const std::string& output) {
    return login_from_command("cat '" + folder.write("output", output) + "'", kMinute)(nullptr)
        .bearer_token;
  };
  for (const char* output :
       {"t0k\n", "\"t0k\"\r\n",
        R"({"accessToken": "t0k", "expiresOn": "2020-01-01 10:00:00.000000"})",
        R"({"access_token": "t0k", "expires_in": 3599})", R"({"token": "t0k"})",
        R"({"credential": {"access_token": "t0k"}})", R"({"status": {"token": "t0k"}})"}) {
    EXPECT_EQ(token_in(output), "t0k") << output;
  }
  for (const char* output : {"", R"({"other": "s3cret"})", "{s3cret", "Hello\ns3cret"}) {
    EXPECT_THAT(error_of([&] { token_in(output); }),
                AllOf(HasSubstr("'cat'"), Not(HasSubstr("s3cret"))));
  }
}

TEST(TokenCommand, RunsAgainOnlyWhenTheTokenIsDue) {
  const TempFolder folder;
  const std::string path =
      folder.write("output", R"({"accessToken": "a", "expires_on": 1700000000})");
  const Login login = login_from_command("cat '" + path + "'", kMinute);
  EXPECT_EQ(login(nullptr).bearer_token, "a");
  write_file(path, R"({"accessToken": "b", "expires_on": 4000000000})");
  const Credentials second = login(nullptr);
  EXPECT_EQ(second.bearer_token, "b");
  write_file(path, "c");
  EXPECT_EQ(login(nullptr).bearer_token, "b");
  EXPECT_EQ(login(&second).bearer_token, "c");
}

TEST(AwsLogin, FindsTheRegionOnlyInAmazonsHosts) {
  EXPECT_EQ(aws_region_in("aps-workspaces.eu-west-1.amazonaws.com"), "eu-west-1");
  EXPECT_EQ(aws_region_in("vpce-1a.aps-workspaces.us-east-2.vpce.amazonaws.com"), "us-east-2");
  EXPECT_EQ(aws_region_in("aps-workspaces.eu-west-1.example.com"), "");
  EXPECT_EQ(aws_region_in("lb-1.eu-west-1.elb.amazonaws.com"), "");
}

TEST(Selector, IsPromqlWithOrWithoutQuotes) {
  const auto promql = [](const char* text) {
    return SeriesSelector{"m", parse_matchers(text)}.promql();
  };
  EXPECT_EQ(promql("a=arn:x/y, b != 'c,d'"), R"(m{a="arn:x/y",b!="c,d"})");
  EXPECT_EQ(promql(R"({a=~"x\\.y|z",b!~c.*,d="",})"), R"(m{a=~"x\\.y|z",b!~"c.*",d=""})");
  EXPECT_EQ(promql(R"(a=x"} or up{)"), R"(m{a="x\"} or up{"})");
  for (const char* bad : {"prod", "a=", "=b", "a=\"b", "a=\"b\" c=d", "{}", "__name__=up"}) {
    EXPECT_THAT(error_of([&] { promql(bad); }), HasSubstr("--prometheus-selector")) << bad;
  }
}

}  // namespace snug::cli_login_flags_test
