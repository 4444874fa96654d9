#include "support/real_node.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <stdexcept>

#include "base/json.h"
#include "base/text.h"
#include "support/prometheus.h"

namespace snug::testbed {
namespace {

namespace fs = std::filesystem;

constexpr const char* kNodePrograms[] = {"kubelet", "containerd", "containerd-shim-runc-v2",
                                         "ctr",     "runc",       "loopback",
                                         "ptp",     "host-local"};

std::string node_script() { return source_path("tests/support/node/run"); }

}  // namespace

PrivateNetwork::PrivateNetwork() : outer_(open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC)) {
  if (outer_ < 0 || unshare(CLONE_NEWNET) != 0) {
    throw std::runtime_error("cannot make a network namespace");
  }
  output_of({"ip", "link", "set", "lo", "up"});
  output_of({"ip", "address", "add", RealNode::kAddress, "dev", "lo"});
}

PrivateNetwork::~PrivateNetwork() {
  setns(outer_, CLONE_NEWNET);
  close(outer_);
}

std::string RealNode::obstacle() { return std::string(trim(output_of({node_script(), "check"}))); }

std::string RealNode::missing_program() {
  for (const char* name : kNodePrograms) {
    if (!find_program(name)) return name;
  }
  for (const char* name : {"ip", "prometheus"}) {
    if (!find_program(name)) return name;
  }
  return Cluster::missing_program();
}

// Its folder is beside the build, since /tmp may be memory, where a file is no page cache.
RealNode::RealNode(const std::vector<std::string>& archives)
    : cluster_(api_server_flags(),
               {.controllers = Tuning{}.controllers + ",persistentvolume-binder"}),
      node_folder_(built_path(fmt::format("node-{}", getpid()))) {
  // With no kube-proxy, that Service must have the server's own port.
  cluster_.kubectl(
      {"patch", "service", "kubernetes", "--type=json", "-p",
       fmt::format(R"([{{"op": "replace", "path": "/spec/ports/0/port", "value": {}}}])",
                   split(cluster_.url(), ':').back())});
  start_kubelet(archives);
  start_prometheus();
}

RealNode::~RealNode() {
  node_.reset();
  for (int tries = 0; tries < 600 && access(node_folder_.c_str(), F_OK) == 0; ++tries) {
    usleep(100'000);
  }
}

std::string RealNode::prometheus_address() const {
  return fmt::format("{}:{}", kAddress, prometheus_port_);
}

// The first address of the range, which is the node's, goes to the Service `kubernetes`.
Arguments RealNode::api_server_flags() const {
  return {"--kubelet-preferred-address-types=InternalIP", "--bind-address=0.0.0.0",
          "--service-cluster-ip-range=192.0.2.0/24",
          fmt::format("--tls-sni-cert-key={},{}:{}",
                      folder_.write("api.crt", certificate_for_pods_.pem),
                      folder_.write("api.key", certificate_for_pods_.key_pem), kAddress)};
}

void RealNode::add_namespace(const std::string& name) {
  cluster_.kubectl({"create", "namespace", name});
  cluster_.kubectl({"create", "configmap", "kube-root-ca.crt", "-n", name,
                    "--from-file=ca.crt=" + folder_.path("api.crt")});
}

std::string RealNode::add_volume() {
  cluster_.apply("default", R"(
apiVersion: v1
kind: PersistentVolume
metadata: {name: volume}
spec:
  capacity: {storage: 10Gi}
  accessModes: [ReadWriteOnce]
  local: {path: /var/lib/volume}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions:
    [{key: kubernetes.io/hostname, operator: In, values: [node]}]}]}}
)");
  return node_folder_ + "/lib/volume";
}

void RealNode::start_kubelet(const std::vector<std::string>& archives) {
  const fs::path bin = fs::path(node_folder_) / "bin";
  fs::create_directories(bin);
  for (const char* name : kNodePrograms) fs::create_symlink(program_path(name), bin / name);
  fs::create_symlink(built_path("node_load"), bin / "load");
  for (const std::string& archive : archives) fs::copy(archive, node_folder_);
  fs::copy(folder_.write("kubeconfig", cluster_.kubectl({"config", "view", "--flatten"})),
           node_folder_);
  node_ = std::make_unique<ServerProcess>(Arguments{node_script(), "start", node_folder_});
  node_->wait_until_ready([&] { return contains(cluster_.kubectl({"get", "nodes"}), " Ready "); });
}

void RealNode::start_prometheus() {
  const std::string config = fmt::format(R"(
scrape_configs:
- job_name: kubelet
  scrape_interval: 3s
  scheme: https
  metrics_path: /metrics/cadvisor
  honor_labels: true
  tls_config: {{insecure_skip_verify: true}}
  static_configs: [{{targets: ["{}:10250"]}}]
)",
                                         kAddress);
  prometheus_ = std::make_unique<ServerProcess>(
      Arguments{"prometheus", "--config.file=" + folder_.write("prometheus.yml", config),
                "--storage.tsdb.path=" + folder_.path("data"),
                "--web.listen-address=" + prometheus_address()});
  prometheus_->wait_until_ready([&] { return answers(prometheus_url(), "/-/ready"); });
}

History RealNode::scraped(const std::string& selector) const {
  const Doc reply =
      parse_json(download(prometheus_url(),
                          {.path = "/api/v1/query", .query = {{"query", selector + "[1h]"}}}),
                 "Prometheus's reply");
  History history;
  for (const Doc& found : reply.at_path("data.result")) {
    Series& series = history.emplace_back();
    for (const Doc& label : found["metric"]) series.labels[label.key()] = label.text();
    for (const Doc& sample : found["values"]) {
      const std::vector<std::string> pair = sample.texts();
      series.samples.push_back({std::llround(std::stod(pair.at(0)) * 1000), std::stod(pair.at(1))});
    }
  }
  return history;
}

History replayed(const History& scraped, Window watched, Window window) {
  constexpr Seconds kInterval = 4 * kMinute;
  constexpr std::int64_t kStaleMs = 10'000;
  History history;
  for (const Series& real : scraped) {
    const Sample& first = real.samples.front();
    const Sample& last = real.samples.back();
    const bool is_counter = real.labels.at("__name__").ends_with("_total");
    const double per_second =
        1000 * (last.value - first.value) / std::max<double>(last.time_ms - first.time_ms, 1);
    Series series{real.labels, {}};
    for (Timestamp at = window.start; at <= window.end; at += kInterval) {
      const Seconds second = (at - window.start) / kInterval % (watched.end - watched.start + 1);
      const std::int64_t ms = (watched.start + second) * 1000;
      if (ms < first.time_ms || ms > last.time_ms + kStaleMs) continue;
      const Sample& shown = *(std::ranges::upper_bound(real.samples, ms, {}, &Sample::time_ms) - 1);
      series.samples.push_back(
          {at * 1000, is_counter ? per_second * (at - window.start) : shown.value});
    }
    if (!series.samples.empty()) history.push_back(std::move(series));
  }
  return history;
}

}  // namespace snug::testbed
