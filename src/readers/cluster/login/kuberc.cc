#include "cluster/login/kuberc.h"

#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"

namespace snug {
namespace {

constexpr const char* kPolicy = "credentialPluginPolicy";
constexpr const char* kAllowlist = "credentialPluginAllowlist";

// Empty if there is none, or it is turned off.
std::string kuberc_file() {
  std::string named = environment("KUBERC");
  if (named == "off" || lower(environment("KUBECTL_KUBERC")) == "false") return "";
  if (!named.empty()) return named;
  const std::string usual = environment("HOME") + "/.kube/kuberc";
  return is_file(usual) ? usual : "";
}

// Null if it says nothing of plugins. Its aliases and defaults are kubectl's own business.
Doc preference_in(const std::string& file) {
  const std::string text = read_text(file);
  Doc found;
  if (!contains(text, "credentialPlugin")) return found;
  parse_yaml_documents(text, file, [&](Doc one) {
    const bool has_policy = !one[kPolicy].is_null() || !one[kAllowlist].is_null();
    if (found.is_null() && has_policy) found = std::move(one);
  });
  return found;
}

// The path that a command runs. Like kubectl, it follows no links.
std::string program_behind(const std::string& command) {
  if (contains(command, "/")) return std::filesystem::absolute(command).lexically_normal();
  const std::string folders = environment("PATH");
  for (const std::string_view folder : split(folders, ':')) {
    const std::string path = std::filesystem::path(folder.empty() ? "." : folder) / command;
    if (is_file(path) && access(path.c_str(), X_OK) == 0) return program_behind(path);
  }
  return command;
}

}  // namespace

std::optional<std::string> why_plugin_is_forbidden(const std::string& command) {
  const std::string file = kuberc_file();
  const Doc preference = file.empty() ? Doc() : preference_in(file);
  const auto fault = [&](const Doc& at, const std::string& cause, const std::string& next_step) {
    return Error(fmt::format("{}:{}: {}", printable(file), at.line(), cause), next_step);
  };
  const Doc& policy = preference[kPolicy];
  const Doc& allowlist = preference[kAllowlist];
  if (!is_one_of(policy.text(), {"", "AllowAll", "DenyAll", "Allowlist"})) {
    throw fault(policy, fmt::format("'{}' is no {}", excerpt(policy.text()), kPolicy),
                "Write AllowAll, DenyAll or Allowlist");
  }
  if (policy.text() != "Allowlist") {
    if (!allowlist.is_null()) {
      throw fault(allowlist, fmt::format("{} needs the policy Allowlist", kAllowlist),
                  fmt::format("Set {} to Allowlist, or remove the list", kPolicy));
    }
    if (policy.text() != "DenyAll") return std::nullopt;
    return fmt::format("{} is DenyAll in {}", kPolicy, printable(file));
  }
  if (allowlist.children().empty()) {
    throw fault(policy, fmt::format("the policy Allowlist has no {}", kAllowlist),
                "List the programs, or write DenyAll");
  }
  bool is_listed = false;
  for (const Doc& entry : allowlist) {
    // kubectl 1.35 calls it `name`.
    const std::string& listed = entry[entry["command"].is_null() ? "name" : "command"].text();
    if (listed.empty()) throw fault(entry, "this entry names no program", "Add 'command: NAME'");
    is_listed = is_listed || program_behind(listed) == program_behind(command);
  }
  if (is_listed) return std::nullopt;
  return fmt::format("it is not in the {} of {}", kAllowlist, printable(file));
}

}  // namespace snug
