#pragma once

#include <map>
#include <string>

namespace snug {

class Cluster;
struct Endpoint;

// What a history is of. A part that is unknown is empty.
struct Provenance {
  std::string cluster_uid;  // That of the namespace kube-system.
  std::string authority;    // A checksum of the API server's certificate authority.
  std::string api_server;
  std::string prometheus;
  std::string tenant;  // A checksum, since some services take it for a login.
  std::string selector;

  // By the names that the store gives them.
  std::map<std::string, std::string*> parts();
};

// Either may be null. A cluster that does not answer is known by its kubeconfig alone.
Provenance provenance_of(Cluster* cluster, const Endpoint* prometheus, const std::string& selector);

// Why history of the one must not join the other's: "another cluster (…)". Empty if it may.
std::string clash_between(const Provenance& stored, const Provenance& asked);

}  // namespace snug
