#include "engine/doctor.h"
#include "cluster/api/api_server.h"

namespace snug {
namespace {

// A part that fails is noted, and the others go on.
class Doctor {
 public:
  Doctor(Request request, Warnings& warnings) : request_(std::move(request)), warnings_(warnings) {
    checkup_.window = request_.prometheus_options.window;
  }

  Checkup run(DoctorOptions options) {
    try {
      check_cluster(options.for_service);
    } catch (const Error& error) {
      if (!request_.prometheus) throw;
      checkup_.cluster_problem = error.what();
      warnings_.add("the cluster was not checked: " + checkup_.cluster_problem);
      // With --prometheus alone, there need be no cluster to log in to.
      if (cluster_ || options.names_cluster) warnings_.incomplete = true;
    }
    try {
      check_history();
    } catch (const Error& error) {
      if (checkup_.permissions.empty() && checkup_.history.metrics.empty()) throw;
      checkup_.history_problem = error.what();
      warnings_.add_failure("there is no history: " + checkup_.history_problem);
    }
    if (!discovered_.empty()) {
      const auto proxy = check_service_proxy(discovered_[checkup_.history.candidate]);
      checkup_.permissions.insert(checkup_.permissions.end(), proxy.begin(), proxy.end());
    }
    return std::move(checkup_);
  }

 private:
  void check_cluster(bool for_service) {
    Cluster& cluster = cluster_.emplace(*request_.cluster);
    checkup_.context = cluster.context();
    checkup_.api_server = cluster.server().endpoint().url.text();
    std::vector<std::string>& namespaces = request_.scope.namespaces;
    if (request_.in_default_namespace) namespaces = {cluster.default_namespace()};
    checkup_.permissions = check_permissions(cluster.server(), checked_namespaces(namespaces));
    if (!for_service) return;
    const auto watches = check_watches(cluster.server().endpoint(), checkup_.permissions);
    checkup_.permissions.insert(checkup_.permissions.end(), watches.begin(), watches.end());
  }

  void check_history() {
    if (!request_.prometheus) {
      discovered_ = cluster_->find_prometheus(request_.scope.namespaces, warnings_);
    }
    check_metrics(request_.prometheus ? std::vector{*request_.prometheus} : discovered_,
                  request_.prometheus_options, checkup_.history);
  }

  Request request_;
  Warnings& warnings_;
  std::optional<Cluster> cluster_;
  std::vector<Endpoint> discovered_;
  Checkup checkup_;
};

}  // namespace

Checkup examine(const Request& request, DoctorOptions options, const Env& env, Warnings& warnings) {
  checked_namespaces(request.scope.namespaces);
  return Doctor(request.bound_to(env), warnings).run(options);
}

}  // namespace snug
