#include "report/views/doctor.h"

#include "cli/live_flags.h"
#include "cli/login_flags.h"
#include "cli/shared_flags.h"
#include "cluster/api/api_server.h"
#include "cluster/api/permissions.h"
#include "history/prometheus/metric_checks.h"

namespace snug {
namespace {

// A part that fails is noted, and the others go on.
class Doctor {
 public:
  Doctor(Sources sources, Warnings& warnings) : sources_(std::move(sources)), warnings_(warnings) {
    checkup_.window = sources_.prometheus_options.window;
  }

  Checkup examine(bool names_cluster) {
    try {
      check_cluster();
    } catch (const Error& error) {
      if (!sources_.prometheus) throw;
      checkup_.cluster_problem = error.what();
      warnings_.add("the cluster was not checked: " + checkup_.cluster_problem);
      // With --prometheus alone, there need be no cluster to log in to.
      if (cluster_ || names_cluster) warnings_.incomplete = true;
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
  void check_cluster() {
    Cluster& cluster = cluster_.emplace(*sources_.cluster);
    checkup_.context = cluster.context();
    checkup_.api_server = cluster.server().endpoint().url.text();
    std::vector<std::string>& namespaces = sources_.scope.namespaces;
    if (sources_.in_default_namespace) namespaces = {cluster.default_namespace()};
    checkup_.permissions = check_permissions(cluster.server(), checked_namespaces(namespaces));
  }

  void check_history() {
    if (!sources_.prometheus) {
      discovered_ = cluster_->find_prometheus(sources_.scope.namespaces, warnings_);
    }
    check_metrics(sources_.prometheus ? std::vector{*sources_.prometheus} : discovered_,
                  sources_.prometheus_options, checkup_.history);
  }

  Sources sources_;
  Warnings& warnings_;
  std::optional<Cluster> cluster_;
  std::vector<Endpoint> discovered_;
  Checkup checkup_;
};

Report run_doctor(Session& session) {
  const Flags& flags = session.flags();
  Sources sources = live_sources(session, "doctor");
  checked_namespaces(sources.scope.namespaces);
  const Checkup checkup = Doctor(std::move(sources), session.warnings())
                              .examine(flags.has(flag::kKubeconfig) || flags.has(flag::kContext));
  return doctor_report(checkup, session.warnings());
}

}  // namespace

Command doctor_command() {
  return {
      .name = "doctor",
      .summary = "List the permissions and metrics that are there, and what is lost without",
      .description =
          "Tries each permission and metric that snug uses, and says how far back the history "
          "goes, what is lost without the rest and how to get it. It exits with 3 if recommend "
          "would lack something that it needs.",
      .examples = {{"The whole cluster and its Prometheus", "-A"},
                   {"A login for one namespace", "-n shop"},
                   {"A given Prometheus", "--prometheus http://localhost:9090"}},
      .flags = {flags_without(scope_flags(), "Namespaces", {flag::kSelector, flag::kPool}),
                cluster_flags(), flags_without(history_flags(), "Metrics", {flag::kUsage}),
                login_flags(), output_flags()},
      .run = run_doctor,
  };
}

}  // namespace snug
