#include "history/login/aws.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/http/renewing_login.h"
#include "base/json.h"
#include "base/text.h"
#include "history/login/secrets.h"

namespace snug {
namespace {

struct AwsKeys {
  std::string id;
  std::string secret;
  std::string session_token;
};

Credentials signing_with(const AwsKeys& keys, const std::string& region) {
  Credentials credentials{.username = one_line_secret(keys.id, "the AWS access key's id"),
                          .password = one_line_secret(keys.secret, "the AWS secret access key"),
                          .aws_scope = region + ":aps"};
  if (!trim(keys.session_token).empty()) {
    credentials.headers = {"X-Amz-Security-Token: " +
                           one_line_secret(keys.session_token, "the AWS session token")};
  }
  return credentials;
}

LeasedCredentials ask_the_cli(const std::string& region, Seconds time_limit) {
  const auto result = run_login_program(
      {.arguments = {"aws", "configure", "export-credentials", "--format", "process"},
       .share_errors = true},
      "'aws configure export-credentials'", time_limit);
  if (!result) {
    throw Error("there are no AWS keys in the environment, and no 'aws' program to ask",
                "Install the AWS CLI, or set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
  }
  if (result->status != 0) {
    throw Error(
        fmt::format("'aws configure export-credentials' failed with exit code {}", result->status),
        "Log in, as with 'aws sso login', and check AWS_PROFILE. It needs the AWS CLI 2.9 or "
        "later");
  }
  const Doc answer = parse_json(result->output, "the output of 'aws configure export-credentials'");
  const auto expiry = parse_time(answer["Expiration"].text());
  return {signing_with({answer["AccessKeyId"].text(), answer["SecretAccessKey"].text(),
                        answer["SessionToken"].text()},
                       region),
          expiry ? std::optional(renewal_before(*expiry)) : std::nullopt};
}

}  // namespace

std::string aws_region_in(std::string_view host) {
  const std::string name = lower(host);
  if (!name.ends_with(".amazonaws.com") && !name.ends_with(".amazonaws.com.cn") &&
      !name.ends_with(".api.aws")) {
    return "";
  }
  // A VPC endpoint has its own id in front.
  const auto parts = split(name, '.');
  const auto service = std::ranges::find_if(parts, [](std::string_view part) {
    return is_one_of(part, {"aps-workspaces", "aps-workspaces-fips"});
  });
  return service != parts.end() && contains(service[1], "-") ? std::string(service[1]) : "";
}

Login aws_login(const std::string& region, Seconds time_limit) {
  return renewing_login([region, time_limit]() -> LeasedCredentials {
    const AwsKeys keys{environment("AWS_ACCESS_KEY_ID"), environment("AWS_SECRET_ACCESS_KEY"),
                       environment("AWS_SESSION_TOKEN")};
    if (keys.id.empty() && keys.secret.empty()) return ask_the_cli(region, time_limit);
    return {signing_with(keys, region)};
  });
}

}  // namespace snug
