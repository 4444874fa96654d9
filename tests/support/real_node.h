#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/cluster.h"
#include "support/history.h"
#include "support/skips.h"

namespace snug::testbed {

// While this lives, the calling thread and all that it starts have a network with no way out.
class PrivateNetwork {
 public:
  PrivateNetwork();
  ~PrivateNetwork();
  PrivateNetwork(const PrivateNetwork&) = delete;
  PrivateNetwork& operator=(const PrivateNetwork&) = delete;

 private:
  int outer_ = -1;
};

// A cluster of one real node: a kubelet, containerd and runc, with a Prometheus that scrapes its
// cAdvisor. A pod and the test can reach each other's addresses, but there is no DNS, and no
// Service works but the API server's. Every failure throws.
class RealNode {
 public:
  static constexpr const char* kImage = "snug.test/load:1";  // Of node/load.cc.
  // Kubernetes refuses a node on loopback. This one, kept for documentation, is also in node/.
  static constexpr const char* kAddress = "192.0.2.1";

  // Why this machine cannot run one, whatever is installed; or nothing.
  static std::string obstacle();
  static std::string missing_program();

  // The node also gets the images in these archives.
  explicit RealNode(const std::vector<std::string>& archives = {});
  ~RealNode();
  RealNode(const RealNode&) = delete;
  RealNode& operator=(const RealNode&) = delete;

  Cluster& cluster() { return cluster_; }
  std::string prometheus_url() const { return "http://" + prometheus_address(); }
  int prometheus_port() const { return prometheus_port_; }

  // A namespace whose pods can log in to the API server.
  void add_namespace(const std::string& name);
  // A PersistentVolume of 10Gi, which only root may write to. Gives its folder.
  std::string add_volume();

  // The raw samples so far of the series that a PromQL selector matches.
  History scraped(const std::string& selector) const;

 private:
  std::string prometheus_address() const;
  Arguments api_server_flags() const;
  void start_kubelet(const std::vector<std::string>& archives);
  void start_prometheus();

  PrivateNetwork network_;
  TempFolder folder_;
  Certificate certificate_for_pods_ = make_certificate("/CN=api", std::string("IP:") + kAddress);
  Cluster cluster_;
  std::string node_folder_;
  int prometheus_port_ = free_port();
  std::unique_ptr<ServerProcess> node_;
  std::unique_ptr<ServerProcess> prometheus_;
};

// Repeats what was scraped in `watched` all through `window`, each second of it as one scrape.
// Gauges keep their values, and counters their mean rate.
History replayed(const History& scraped, Window watched, Window window);

}  // namespace snug::testbed

#define SKIP_WITHOUT_REAL_NODE()                                                           \
  if (const auto obstacle = ::snug::testbed::RealNode::obstacle(); !obstacle.empty())      \
    GTEST_SKIP() << ::snug::kMachineCannot << obstacle;                                    \
  if (const auto missing = ::snug::testbed::RealNode::missing_program(); !missing.empty()) \
  GTEST_SKIP() << "needs " << missing
