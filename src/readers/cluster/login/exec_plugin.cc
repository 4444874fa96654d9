#include "cluster/login/exec_plugin.h"

#include <fmt/format.h>
#include <unistd.h>

#include "base/http/renewing_login.h"
#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"
#include "cluster/login/kuberc.h"

namespace snug {
namespace {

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
  program.environment.push_back("KUBERNETES_EXEC_INFO=" + to_json(info, JsonStyle::kCompact));
  return program;
}

class ExecPlugin {
 public:
  ExecPlugin(const Kubeconfig& config, const std::string& ca_pem, Seconds time_limit)
      : exec_(config.user.fields["exec"]),
        program_(program_of(config, ca_pem)),
        time_limit_(time_limit) {}

  LeasedCredentials fetch() const { return read_answer(run()); }

 private:
  std::string name() const {
    return "the login program '" + excerpt(exec_["command"].text()) + "'";
  }

  // Neither the arguments nor the output are ever quoted: both can hold secrets.
  Error error(const std::string& problem,
              const std::string& next_step = "Log in again, until `kubectl get pods` works") const {
    return {name() + " " + problem, next_step};
  }

  Doc run() const {
    if (const auto why = why_plugin_is_forbidden(program_.arguments.front())) {
      throw error("may not run: " + *why, "Allow it there, or use a context with another login");
    }
    const auto result = run_login_program(program_, name(), time_limit_);
    if (!result) {
      std::string hint = excerpt(trim(exec_["installHint"].text()), 600);
      while (hint.ends_with('.')) hint.pop_back();
      throw error("was not found", hint.empty() ? "Install it, or add it to the PATH" : hint);
    }
    if (result->status != 0) throw error(fmt::format("failed with exit code {}", result->status));
    try {
      return parse_yaml(result->output, "");
    } catch (const Error&) {
      return {};
    }
  }

  LeasedCredentials read_answer(const Doc& answer) const {
    const std::string& version = exec_["apiVersion"].text();
    if (answer["kind"].text() != "ExecCredential" || answer["apiVersion"].text() != version) {
      throw error("printed no ExecCredential of version " + version,
                  "Update the program, or match exec.apiVersion in the kubeconfig to it");
    }
    const Doc& status = answer["status"];
    Credentials credentials{.bearer_token = status["token"].text(),
                            .certificate_pem = status["clientCertificateData"].text(),
                            .key_pem = status["clientKeyData"].text()};
    if (credentials == Credentials{} ||
        credentials.certificate_pem.empty() != credentials.key_pem.empty()) {
      throw error("gave neither a token nor a certificate with its key");
    }
    const auto expiry = parse_time(status["expirationTimestamp"].text());
    return {credentials, expiry ? std::optional(*expiry + 1) : std::nullopt};
  }

  const Doc exec_;
  const Program program_;
  const Seconds time_limit_;
};

}  // namespace

Login exec_plugin_login(const Kubeconfig& config, const std::string& ca_pem, Seconds time_limit) {
  return renewing_login(
      [plugin = ExecPlugin(config, ca_pem, time_limit)] { return plugin.fetch(); });
}

}  // namespace snug
