#include "history/login/tokens.h"

#include <fmt/format.h>

#include <cctype>

#include "base/http/renewing_login.h"
#include "base/json.h"
#include "base/os/clock.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "history/login/secrets.h"

namespace snug {
namespace {

// For a token that does not say when it expires: not every gateway answers an old one with 401.
constexpr Seconds kRenewalInterval = 5 * kMinute;

constexpr std::string_view kTokenKeys[] = {"accessToken", "access_token", "token",
                                           "credential.access_token", "status.token"};
// Not Azure's `expiresOn`, which is in local time and names no zone.
constexpr std::string_view kExpiryKeys[] = {"expires_on", "token_expiry", "credential.token_expiry",
                                            "status.expirationTimestamp"};

Credentials read_token_file(const std::string& path) {
  return {.bearer_token = bearer_token_in(read_text(path), "the token file " + excerpt(path))};
}

Timestamp renewal_of(const Doc& answer) {
  for (const std::string_view key : kExpiryKeys) {
    if (const auto expiry = parse_time(answer.at_path(key).text())) return renewal_before(*expiry);
  }
  const auto lifetime = parse_integer(answer["expires_in"].text());
  if (lifetime >= 0 && lifetime < kDay) return renewal_before(now() + *lifetime);
  return now() + kRenewalInterval;
}

// Neither the arguments nor the output are ever quoted: both can hold secrets.
LeasedCredentials run_token_command(const std::vector<std::string>& words, Seconds time_limit) {
  // NAME=value in front is a shell's way to pass one.
  const std::string name = "the token command '" + excerpt(split(words.front(), '=').front()) + "'";
  const auto result =
      run_login_program({.arguments = words, .share_errors = true}, name, time_limit);
  if (!result) {
    throw Error(name + " was not found", "Install it, or add it to the PATH. No shell is used");
  }
  if (result->status != 0) {
    throw Error(fmt::format("{} failed with exit code {}", name, result->status),
                "Log in again, until it prints a token when you run it");
  }
  std::string_view token = trim(result->output);
  Doc answer;
  if (token.size() > 1 && token.starts_with('"') && token.ends_with('"')) {
    // Azure's CLI with --query and no --output.
    token = token.substr(1, token.size() - 2);
  } else if (token.starts_with('{')) {
    answer = parse_json(std::string(std::exchange(token, "")), "the output of " + name);
    for (const std::string_view key : kTokenKeys) {
      if (token.empty()) token = answer.at_path(key).text();
    }
  }
  if (token.empty()) {
    throw Error(name + " printed no token",
                "Have it print the token alone, or JSON with accessToken, access_token or token");
  }
  return {{.bearer_token = bearer_token_in(token, "the output of " + name)}, renewal_of(answer)};
}

}  // namespace

Login login_from_token_file(const std::string& path) {
  return [path, first = read_token_file(path)](const Credentials* refused) {
    try {
      // A pipe can be read only once.
      if (path != "-" && is_file(path)) return read_token_file(path);
    } catch (const Error&) {
      // It may be half way through being replaced.
      if (refused != nullptr) throw;
    }
    return Credentials(first);
  };
}

Login login_from_command(std::string_view command, Seconds time_limit) {
  return renewing_login([words = command_words(command), time_limit] {
    return run_token_command(words, time_limit);
  });
}

std::vector<std::string> command_words(std::string_view command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (std::size_t at = 0; at < command.size(); ++at) {
    const char c = command[at];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c)) != 0) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    const std::string_view next = command.substr(at + 1, 1);
    if (c == '\\' && !next.empty() && (quote == 0 || (quote == '"' && contains("\"\\", next)))) {
      words.back() += command[++at];
    } else if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else if (quote == 0 && contains("|;&<>`", {&c, 1})) {
      throw Error("the token command has a pipe or another sign that only a shell knows",
                  "Put it in a script, or in quotes if it is part of an argument");
    } else {
      words.back() += c;
    }
  }
  if (quote != 0 || words.empty() || words.front().empty()) {
    throw Error("the token command is empty, or has a quote that is not closed",
                "Write it like 'gcloud auth print-access-token'");
  }
  return words;
}

}  // namespace snug
