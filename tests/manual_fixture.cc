#include "manual_fixture.h"

#include <fmt/format.h>

#include <csignal>
#include <filesystem>

#include "base/json.h"
#include "base/os/clock.h"
#include "base/os/files.h"
#include "base/text.h"
#include "service_fixture.h"

namespace snug::testbed {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kScrapeInterval = 10 * kMinute;

constexpr const char* kKubeconfig = R"(
apiVersion: v1
kind: Config
current-context: prod
contexts:
  - {{name: prod, context: {{cluster: test, user: test, namespace: shop}}}}
  - {{name: eu, context: {{cluster: test, user: test, namespace: shop}}}}
  - {{name: us, context: {{cluster: test, user: test, namespace: shop}}}}
clusters: [{{name: test, cluster: {{server: "{}"}}}}]
users: [{{name: test, user: {{}}}}]
)";

constexpr const char* kPrometheusService = R"(
apiVersion: v1
kind: Service
metadata: {name: prometheus-operated, labels: {operated-prometheus: 'true'}}
spec: {selector: {app: prometheus}, ports: [{name: web, port: 9090}]}
)";

Node pool_node(const std::string& name) {
  return {name,
          {{"agentpool", "system"}, {"node.kubernetes.io/instance-type", "Standard_D4s_v3"}},
          "4",
          "16Gi"};
}

bool leaves_the_folder(const std::string& word) {
  return word.starts_with('/') || word.starts_with('~') || word.starts_with("..");
}

}  // namespace

ReadersWorld::ReadersWorld()
    : front_([this](const SeenRequest& request) { return answer(request); }) {
  fs::copy(source_path("tests/data/manual"), root_.path("files"), fs::copy_options::recursive);
  root_.write("kubeconfig", fmt::format(kKubeconfig, front_.url()));
  make_programs();
  start_workloads();

  start_page();
  const auto make = [&](const Arguments& arguments) {
    const ProgramResult result = run(arguments);
    if (result.status != 0) throw std::runtime_error(result.errors);
    fs::copy(root_.path("work/" + arguments.back()), root_.path("files"));
  };
  make({"check", "-f", "deploy", "--write-baseline", ".snug-baseline.json"});
  for (const char* name : {"before.snug", "after.snug", "prod.snug"}) {
    make({"snapshot", "-A", "--out", name});
  }
}

// Loopback can have neither the service proxy nor metrics-server, so both are played here.
StandInReply ReadersWorld::answer(SeenRequest request) {
  if (contains(request.path, "/metrics.k8s.io/")) {
    return {200, to_json(Doc::map({{"items", pod_metrics_}}))};
  }
  // Any watch but doctor's brief one would hold up the stand-in. Refused, the service lists
  // instead.
  if (!is_one_of(request.parameter("timeoutSeconds"), {"", "1"})) return {403};
  constexpr std::string_view kProxy = "/proxy";
  const std::size_t proxy = request.target.find(kProxy);
  if (proxy != std::string::npos) {
    request.target.erase(0, proxy + kProxy.size());
    return forward(request, prometheus_.url());
  }
  // Nothing changes the cluster, and a TLS handshake for each request would be most of the time.
  const std::lock_guard lock(mutex_);
  if (!replies_.contains(request.target)) {
    request.headers["authorization"] = std::string("Bearer ") + Cluster::kAdminToken;
    replies_[request.target] = forward(request, cluster_.url(), cluster_.certificate().pem);
  }
  return replies_[request.target];
}

// Every container gets the same three days of usage, in each place that history can come from.
void ReadersWorld::start_workloads() {
  cluster_.add_nodes({pool_node("system-1"),
                      pool_node("system-2"),
                      {"fargate-1", {{"eks.amazonaws.com/compute-type", "fargate"}}}});
  for (const char* space : {"shop", "partners"}) cluster_.kubectl({"create", "namespace", space});
  cluster_.kubectl(
      {"apply", "-f", root_.path("files/deploy"), "-f", root_.path("files/coredns.yaml")});
  cluster_.apply("default", kPrometheusService);
  cluster_.run_pods("shop", 2);
  cluster_.run_pods("partners", 1);
  cluster_.run_pods("kube-system", 2);

  const Window window{now() - 3 * kDay, now()};
  std::string csv = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
  History alone;
  History shared;
  const Doc pods = cluster_.get({"pods", "-A"});
  for (const Doc& pod : pods["items"]) {
    const std::string& space = pod["metadata"]["namespace"].text();
    const std::string& name = pod["metadata"]["name"].text();
    Doc measured = Doc::list();
    for (const Doc& container : pod["spec"]["containers"]) {
      ContainerRun run{space,          name,        container["name"].text(),
                       window,         steady(0.1), steady(200 * kMi),
                       kScrapeInterval};
      alone = alone + cadvisor_series(run);
      for (const char* cluster : {"prod", "eu", "us"}) {
        run.labels["cluster"] = cluster;
        shared = shared + cadvisor_series(run);
      }
      for (Timestamp at = window.start; at < window.end; at += kScrapeInterval) {
        csv += fmt::format("{},{},{},{},{},0.1,209715200\n", at, space, split(name, '-')[0], name,
                           run.container);
      }
      measured.push(Doc::map(
          {{"name", run.container}, {"usage", Doc::map({{"cpu", "100m"}, {"memory", "200Mi"}})}}));
    }
    pod_metrics_.push(Doc::map({{"metadata", pod["metadata"]},
                                {"timestamp", format_rfc3339(window.end)},
                                {"containers", measured}}));
  }
  prometheus_.load(alone);
  shared_store_.load(shared);
  root_.write("files/usage.csv", csv);
  root_.write_gzipped("files/usage.csv.gz", csv);
}

// They are all of the PATH, so no command can reach a cloud's real CLI.
void ReadersWorld::make_programs() const {
  for (const char* name : {"bin/az", "bin/gcloud"}) root_.write_script(name, "echo token");
  for (const std::string name : {"helm", "kubectl"}) {
    fs::create_symlink(program_path(name), root_.path("bin/" + name));
  }
  fs::create_symlink(built_path("snug"), root_.path("bin/snug"));
}

void ReadersWorld::start_page() {
  fs::remove_all(root_.path("work"));
  fs::copy(root_.path("files"), root_.path("work"), fs::copy_options::recursive);
}

void ReadersWorld::write(const std::string& name, const std::string& content) const {
  root_.write("work/" + name, content);
}

Arguments ReadersWorld::kept_on_loopback(Arguments arguments) const {
  const std::string store =
      has(arguments, "--prometheus-selector") ? shared_store_.url() : prometheus_.url();
  for (std::size_t at = 0; at < arguments.size(); ++at) {
    if (at > 0 && arguments[at - 1] == "--prometheus") arguments[at] = store;
    if (arguments[at].starts_with("--prometheus=")) arguments[at] = "--prometheus=" + store;
  }
  // With --help, snug parses the flags and does nothing.
  for (const std::string& word : arguments) {
    if (leaves_the_folder(word.substr(word.find('=') + 1))) return arguments + Arguments{"--help"};
  }
  return has(arguments, "record") ? arguments + Arguments{"--duration", "1s", "--interval", "1h"}
                                  : arguments;
}

ProgramResult ReadersWorld::run_in_folder(const Arguments& command,
                                          const std::string& input) const {
  root_.write("input", input);
  return run_program(
             {Arguments{"/bin/sh", "-c", R"(cd "$0" && exec "$@" <../input)", root_.path("work")} +
                  command,
              {"PATH=" + root_.path("bin"), "KUBECONFIG=" + root_.path("kubeconfig"),
               "LC_ALL=C.UTF-8", "COLUMNS=110"}})
      .value();
}

ProgramResult ReadersWorld::serve_until_ready(const Arguments& arguments) const try {
  Service service(arguments + Arguments{"--listen", "127.0.0.1:0"},
                  {"env", "-C", root_.path("work"), "PATH=" + root_.path("bin"),
                   "KUBECONFIG=" + root_.path("kubeconfig")});
  service.wait_until_ready();
  return {.status = service.stop(SIGTERM), .errors = service.log()};
} catch (const std::runtime_error& error) {
  return {.status = 2, .errors = error.what()};
}

ProgramResult ReadersWorld::run(Arguments arguments, const Arguments& feeder) const {
  std::string input;
  if (feeder.size() > 1 && feeder[0] == "kubectl" && feeder[1] == "get") {
    ProgramResult fed = run_in_folder(feeder, "");
    if (fed.status != 0) return fed;
    input = fed.output;
  }
  if (has(arguments, "init")) fs::remove(root_.path("work/.snug.yaml"));
  arguments = kept_on_loopback(std::move(arguments));
  if (has(arguments, "serve") && !has(arguments, "--help")) return serve_until_ready(arguments);
  return run_in_folder(Arguments{"snug"} + arguments, input);
}

}  // namespace snug::testbed
