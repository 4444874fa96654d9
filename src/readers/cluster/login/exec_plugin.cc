#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <optional>
#include <string>

#include "base/error.h"
#include "base/http/renewing_login.h"
#include "base/json.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "cluster/login/connection.h"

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

// Why the user's kuberc forbids this credential plugin, as kubectl 1.35 and later would. Throws
// Error for a policy that kubectl would refuse too.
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

constexpr std::string_view kV1 = "client.authentication.k8s.io/v1";
constexpr std::string_view kV1Beta1 = "client.authentication.k8s.io/v1beta1";

bool is_interactive(const ConfigEntry& user) {
  const Doc& exec = user.fields["exec"];
  std::string mode = exec["interactiveMode"].text();
  if (mode.empty() && exec["apiVersion"].text() == kV1Beta1) mode = "IfAvailable";
  if (!is_one_of(mode, {"Never", "IfAvailable", "Always"})) {
    throw user.error("has no valid exec.interactiveMode", "Set it to Never, IfAvailable or Always");
  }
  const bool has_terminal = isatty(STDIN_FILENO) != 0;
  if (mode == "Always" && !has_terminal) {
    throw user.error("has a login program that needs a terminal",
                     "Run snug from one, or set exec.interactiveMode to IfAvailable");
  }
  return mode != "Never" && has_terminal;
}

Doc cluster_info(const ConfigEntry& cluster, const std::string& ca_pem) {
  Doc info = Doc::map();
  for (const char* key : {"server", "tls-server-name", "insecure-skip-tls-verify", "proxy-url",
                          "disable-compression"}) {
    if (!cluster.fields[key].is_null()) info.set(key, cluster.fields[key]);
  }
  if (!ca_pem.empty()) info.set("certificate-authority-data", encode_base64(ca_pem));
  for (const Doc& extension : cluster.fields["extensions"]) {
    if (extension["name"].text() == "client.authentication.k8s.io/exec") {
      info.set("config", extension["extension"]);
    }
  }
  return info;
}

Program program_of(const Kubeconfig& config, const std::string& ca_pem) {
  const ConfigEntry& user = config.user;
  const Doc& exec = user.fields["exec"];
  const std::string& command = exec["command"].text();
  if (command.empty()) throw user.error("has no exec.command", "Name the login program there");
  if (!is_one_of(exec["apiVersion"].text(), {kV1, kV1Beta1})) {
    throw user.error(
        fmt::format("has the exec.apiVersion '{}'", excerpt(exec["apiVersion"].text())),
        fmt::format("Fetch the kubeconfig again with a current tool, or use {}", kV1Beta1));
  }
  Program program{
      .arguments = exec["args"].texts(), .share_input = is_interactive(user), .share_errors = true};
  program.arguments.insert(program.arguments.begin(),
                           contains(command, "/") ? user.resolve(command) : command);
  for (const Doc& variable : exec["env"]) {
    program.environment.push_back(variable["name"].text() + "=" + variable["value"].text());
  }
  Doc spec = Doc::map({{"interactive", program.share_input}});
  if (exec["provideClusterInfo"].is_true()) {
    spec.set("cluster", cluster_info(config.cluster, ca_pem));
  }
  const Doc info =
      Doc::map({{"kind", "ExecCredential"}, {"apiVersion", exec["apiVersion"]}, {"spec", spec}});
  program.environment.push_back("KUBERNETES_EXEC_INFO=" + compact(info));
  return program;
}

Doc answer_in(const std::string& output) {
  try {
    return parse_yaml(output, "");
  } catch (const Error&) {
    return {};
  }
}

// Neither the arguments nor the output are ever quoted: both can hold secrets.
LeasedCredentials run_plugin(const Doc& exec, const Program& program, Seconds time_limit) {
  constexpr const char* kLogIn = "Log in again, until `kubectl get pods` works";
  const std::string name = "the login program '" + excerpt(exec["command"].text()) + "'";
  if (const auto why = why_plugin_is_forbidden(program.arguments.front())) {
    throw Error(name + " may not run: " + *why,
                "Allow it there, or use a context with another login");
  }
  const auto result = run_login_program(program, name, time_limit);
  if (!result) {
    std::string hint = excerpt(trim(exec["installHint"].text()), 600);
    while (hint.ends_with('.')) hint.pop_back();
    throw Error(name + " was not found", hint.empty() ? "Install it, or add it to the PATH" : hint);
  }
  if (result->status != 0) {
    throw Error(fmt::format("{} failed with exit code {}", name, result->status), kLogIn);
  }

  const Doc answer = answer_in(result->output);
  const std::string& version = exec["apiVersion"].text();
  if (answer["kind"].text() != "ExecCredential" || answer["apiVersion"].text() != version) {
    throw Error(name + " printed no ExecCredential of version " + version,
                "Update the program, or match exec.apiVersion in the kubeconfig to it");
  }
  const Doc& status = answer["status"];
  Credentials credentials{.bearer_token = status["token"].text(),
                          .certificate_pem = status["clientCertificateData"].text(),
                          .key_pem = status["clientKeyData"].text()};
  if (credentials == Credentials{} ||
      credentials.certificate_pem.empty() != credentials.key_pem.empty()) {
    throw Error(name + " gave neither a token nor a certificate with its key", kLogIn);
  }
  const auto expiry = parse_time(status["expirationTimestamp"].text());
  return {credentials, expiry ? std::optional(*expiry + 1) : std::nullopt};
}

}  // namespace

Login exec_plugin_login(const Kubeconfig& config, const std::string& ca_pem, Seconds time_limit) {
  return renewing_login(std::bind_front(run_plugin, config.user.fields["exec"],
                                        program_of(config, ca_pem), time_limit));
}

}  // namespace snug
