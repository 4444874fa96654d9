#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/doc.h"
#include "support/certificate.h"
#include "support/server_process.h"

namespace snug::testbed {

struct Node {
  std::string name;
  std::map<std::string, std::string> labels;
  std::string cpu = "64";
  std::string memory = "256Gi";
  int pods = 250;
};

struct Tuning {
  // Leaves out the node lifecycle controller, which would evict pods from nodes with no kubelet.
  std::string controllers =
      "deployment,replicaset,replicationcontroller,statefulset,daemonset,job,cronjob,"
      "serviceaccount,resourcequota";
  std::optional<int> scheduler_qps = 1000;  // Nothing leaves the scheduler's own limit.
};

// A real control plane on loopback: etcd, the API server, the controllers and the scheduler. There
// is no kubelet, so a pod's status changes only when a test says so. Every failure throws.
class Cluster {
 public:
  // The name of a program that it needs and that is not there, or nothing.
  static std::string missing_program();

  // Started on first use. Tests that share it each work in a namespace of their own.
  static Cluster& shared();

  explicit Cluster(const Arguments& api_server_flags = {}, const Tuning& tuning = {});

  const std::string& url() const { return url_; }
  const Certificate& certificate() const { return certificate_; }
  // An administrator's, as are all calls below.
  const std::string& kubeconfig() const { return kubeconfig_; }
  static constexpr const char* kAdminToken = "admin-token";
  const Certificate& admin_certificate() const { return admin_certificate_; }

  std::string kubectl(const Arguments& arguments) const;
  // `kubectl get ... -o json`.
  Doc get(const Arguments& arguments) const;
  void apply(const std::string& space, const std::string& yaml);

  // Makes a namespace with a name that no other test has.
  std::string new_namespace();
  // Adding a node again changes nothing.
  void add_nodes(const std::vector<Node>& nodes);

  // Waits until the namespace has `count` pods, all bound to nodes, and gives their names in order.
  std::vector<std::string> wait_for_pods(const std::string& space, std::size_t count) const;
  // As wait_for_pods, and reports them Running and Ready, as a kubelet would.
  std::vector<std::string> run_pods(const std::string& space, std::size_t count);
  // Waits until the pod is being deleted, and then removes it, as its kubelet would.
  void finish_deleting(const std::string& space, const std::string& pod) const;
  // `status` is JSON or YAML, merged into the pod's.
  void patch_pod_status(const std::string& space, const std::string& pod,
                        const std::string& status) const;

  // The token of a new service account that has only a Role with `rules` (a YAML list) in `space`.
  std::string token_with_role(const std::string& space, const std::string& rules);
  // The path of a kubeconfig for that token. `server` must show this cluster's certificate.
  std::string kubeconfig_for(const std::string& token, const std::string& space = "default",
                             const std::string& server = "");

  // These are for a cluster of the test's own. The first kills it, as a crash would.
  void stop_api_server();
  void start_api_server();
  // While the API server is stopped. A restore takes etcd's revision back too.
  void back_up_etcd();
  void restore_etcd();

 private:
  void start_etcd();
  std::string unique_name(const std::string& prefix);

  TempFolder folder_;
  Certificate certificate_ = make_certificate();
  Certificate admin_certificate_ = make_certificate("/CN=certified-admin/O=system:masters");
  int port_ = free_port();
  std::string url_ = "https://127.0.0.1:" + std::to_string(port_);
  int names_given_ = 0;
  std::string kubeconfig_;
  std::string etcd_url_;
  Arguments api_server_flags_;
  std::unique_ptr<ServerProcess> etcd_;
  std::unique_ptr<ServerProcess> api_server_;
  std::vector<std::unique_ptr<ServerProcess>> servers_;
};

}  // namespace snug::testbed

#define SKIP_WITHOUT_CLUSTER()                                                            \
  if (const auto missing = ::snug::testbed::Cluster::missing_program(); !missing.empty()) \
  GTEST_SKIP() << "needs " << missing
