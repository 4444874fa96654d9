#include "support/cluster.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/json.h"
#include "base/os/clock.h"
#include "base/text.h"
#include "base/time.h"
#include "base/yaml.h"

namespace snug::testbed {
namespace {

Arguments rate_limit(std::optional<int> qps) {
  if (!qps) return {};
  return {fmt::format("--kube-api-qps={}", *qps), fmt::format("--kube-api-burst={}", *qps)};
}

std::string free_url() { return fmt::format("http://127.0.0.1:{}", free_port()); }

Doc list_object(Doc items) {
  return Doc::map({{"apiVersion", "v1"}, {"kind", "List"}, {"items", std::move(items)}});
}

Doc true_conditions(const char* type) {
  return Doc::list({Doc::map({{"type", type}, {"status", "True"}})});
}

Doc node_object(const Node& node) {
  Doc labels = Doc::map({{"kubernetes.io/hostname", node.name}, {"kubernetes.io/os", "linux"}});
  for (const auto& [key, value] : node.labels) labels.set(key, value);
  const Doc size = Doc::map({{"cpu", node.cpu}, {"memory", node.memory}, {"pods", node.pods}});
  return Doc::map({{"apiVersion", "v1"},
                   {"kind", "Node"},
                   {"metadata", Doc::map({{"name", node.name}, {"labels", labels}})},
                   {"status", Doc::map({{"capacity", size},
                                        {"allocatable", size},
                                        {"conditions", true_conditions("Ready")}})}});
}

Doc running_status(const std::string& pod) {
  return Doc::map({{"apiVersion", "v1"},
                   {"kind", "Pod"},
                   {"metadata", Doc::map({{"name", pod}})},
                   {"status", Doc::map({{"phase", "Running"},
                                        {"startTime", format_rfc3339(now())},
                                        {"conditions", true_conditions("Ready")}})}});
}

}  // namespace

std::string Cluster::missing_program() {
  for (const char* name :
       {"etcd", "kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubectl"}) {
    if (!find_program(name)) return name;
  }
  return "";
}

Cluster& Cluster::shared() {
  static Cluster cluster;
  return cluster;
}

Cluster::Cluster(const Arguments& api_server_flags, const Tuning& tuning)
    : etcd_url_(free_url()), api_server_flags_(api_server_flags) {
  folder_.write("server.crt", certificate_.pem);
  kubeconfig_ = kubeconfig_for(kAdminToken);
  start_etcd();
  start_api_server();

  const Arguments client = {"--kubeconfig=" + kubeconfig_, "--leader-elect=false",
                            "--secure-port=0"};
  servers_.push_back(std::make_unique<ServerProcess>(Arguments{"kube-scheduler"} + client +
                                                     rate_limit(tuning.scheduler_qps)));
  servers_.push_back(std::make_unique<ServerProcess>(
      Arguments{"kube-controller-manager", "--controllers", tuning.controllers} + client +
      rate_limit(1000)));
  servers_.back()->wait_until_ready([&] {
    return !kubectl({"get", "serviceaccounts", "-o", "name"}).empty();
  });
}

void Cluster::start_etcd() {
  etcd_ = std::make_unique<ServerProcess>(Arguments{
      "etcd", "--data-dir", folder_.path("etcd"), "--listen-client-urls", etcd_url_,
      "--advertise-client-urls", etcd_url_, "--listen-peer-urls", free_url(), "--unsafe-no-fsync"});
}

void Cluster::back_up_etcd() {
  etcd_.reset();
  std::filesystem::copy(folder_.path("etcd"), folder_.path("backup"),
                        std::filesystem::copy_options::recursive);
  start_etcd();
}

void Cluster::restore_etcd() {
  etcd_.reset();
  std::filesystem::remove_all(folder_.path("etcd"));
  std::filesystem::rename(folder_.path("backup"), folder_.path("etcd"));
  start_etcd();
}

void Cluster::stop_api_server() { api_server_.reset(); }

void Cluster::start_api_server() {
  const std::string key = folder_.write("server.key", certificate_.key_pem);
  const std::string tokens =
      folder_.write("tokens.csv", fmt::format("{},admin,1,system:masters\n", kAdminToken));
  api_server_ = std::make_unique<ServerProcess>(
      Arguments{"kube-apiserver", "--etcd-servers=" + etcd_url_, "--bind-address=127.0.0.1",
                "--advertise-address=127.0.0.1", fmt::format("--secure-port={}", port_),
                "--endpoint-reconciler-type=none", "--tls-cert-file=" + folder_.path("server.crt"),
                "--tls-private-key-file=" + key, "--token-auth-file=" + tokens,
                "--client-ca-file=" + folder_.write("client.crt", admin_certificate_.pem),
                "--authorization-mode=RBAC", "--service-cluster-ip-range=127.77.0.0/16",
                "--disable-admission-plugins=TaintNodesByCondition",
                "--service-account-issuer=" + url_,
                "--service-account-key-file=" + folder_.path("server.crt"),
                "--service-account-signing-key-file=" + key} +
      api_server_flags_);
  api_server_->wait_until_ready([&] {
    return succeeds({"kubectl", "--kubeconfig", kubeconfig_, "get", "--raw", "/readyz"});
  });
}

std::string Cluster::unique_name(const std::string& prefix) {
  return fmt::format("{}-{}", prefix, ++names_given_);
}

std::string Cluster::kubectl(const Arguments& arguments) const {
  return output_of(
      Arguments{"kubectl", "--kubeconfig", kubeconfig_, "--cache-dir", folder_.path("cache")} +
      arguments);
}

Doc Cluster::get(const Arguments& arguments) const {
  return parse_json(kubectl(Arguments{"get", "-o", "json"} + arguments), "kubectl's output");
}

void Cluster::apply(const std::string& space, const std::string& yaml) {
  kubectl({"apply", "-n", space, "-f", folder_.write(unique_name("objects"), yaml)});
}

std::string Cluster::new_namespace() {
  std::string space = unique_name("team");
  kubectl({"create", "namespace", space});
  // No pod is admitted before this account exists.
  wait_until("the default service account", [&] {
    return !kubectl({"get", "serviceaccounts", "-n", space, "-o", "name"}).empty();
  });
  return space;
}

void Cluster::add_nodes(const std::vector<Node>& nodes) {
  Doc items = Doc::list();
  for (const Node& node : nodes) items.push(node_object(node));
  apply("default", to_json(list_object(items)));
}

std::vector<std::string> Cluster::wait_for_pods(const std::string& space, std::size_t count) const {
  std::vector<std::string> bound;
  wait_until(fmt::format("{} scheduled pods in {}", count, space), [&] {
    bound.clear();
    const Doc pods = get({"pods", "-n", space});
    for (const Doc& pod : pods["items"]) {
      if (pod.at_path("spec.nodeName").is_null()) return false;
      bound.push_back(pod.at_path("metadata.name").text());
    }
    return bound.size() == count;
  });
  return bound;
}

void Cluster::finish_deleting(const std::string& space, const std::string& pod) const {
  wait_until("the old pod to go", [&] {
    return !get({"pod", pod, "-n", space}).at_path("metadata.deletionTimestamp").is_null();
  });
  kubectl({"delete", "pod", pod, "-n", space, "--force"});
}

std::vector<std::string> Cluster::run_pods(const std::string& space, std::size_t count) {
  std::vector<std::string> pods = wait_for_pods(space, count);
  Doc items = Doc::list();
  for (const auto& pod : pods) items.push(running_status(pod));
  kubectl({"apply", "--server-side", "--force-conflicts", "--subresource=status", "-n", space, "-f",
           folder_.write(unique_name("statuses"), to_json(list_object(items)))});
  return pods;
}

void Cluster::patch_pod_status(const std::string& space, const std::string& pod,
                               const std::string& status) const {
  kubectl({"patch", "pod", pod, "-n", space, "--subresource=status", "--type=merge", "-p",
           to_json(Doc::map({{"status", parse_yaml(status, "the status")}}))});
}

std::string Cluster::token_with_role(const std::string& space, const std::string& rules) {
  const std::string name = unique_name("user");
  apply(space, fmt::format(R"(
apiVersion: v1
kind: ServiceAccount
metadata: {{name: {0}}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{name: {0}}}
rules: {1}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{name: {0}}}
roleRef: {{apiGroup: rbac.authorization.k8s.io, kind: Role, name: {0}}}
subjects: [{{kind: ServiceAccount, name: {0}}}]
)",
                           name, rules));
  return std::string(trim(kubectl({"create", "token", name, "-n", space})));
}

std::string Cluster::kubeconfig_for(const std::string& token, const std::string& space,
                                    const std::string& server) {
  return folder_.write(unique_name("kubeconfig"),
                       fmt::format(R"(
apiVersion: v1
kind: Config
current-context: test
contexts: [{{name: test, context: {{cluster: test, user: test, namespace: {}}}}}]
clusters: [{{name: test, cluster: {{server: "{}", certificate-authority: server.crt}}}}]
users: [{{name: test, user: {{token: "{}"}}}}]
)",
                                   space, server.empty() ? url_ : server, token));
}

}  // namespace snug::testbed
