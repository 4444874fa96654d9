#include "yardsticks.h"

#include <fmt/format.h>

#include <array>
#include <protozero/pbf_writer.hpp>

#include "base/parallel.h"
#include "base/text.h"

namespace snug::testbed {
namespace {

constexpr const char* kCpu = "container_cpu_usage_seconds_total";
constexpr const char* kMemory = "container_memory_working_set_bytes";

// KRR's defaults.
constexpr std::size_t kKrrWorkers = 10;
constexpr const char* kKrrStep = "75s";

class Counter : public Receiver {
 public:
  void begin(std::string_view /*content_type*/) override { size_ = 0; }
  void receive(std::string_view bytes) override { size_ += bytes.size(); }
  void finish() override {
    if (size_ == 0) throw std::runtime_error("the download is empty");
  }

 private:
  std::size_t size_ = 0;
};

// Field numbers are those of ReadRequest in Prometheus's prompb/remote.proto.
std::string read_request(const char* metric, Window window) {
  constexpr int kStreamedChunks = 1;
  std::string message;
  protozero::pbf_writer request(message);
  request.add_enum(2, kStreamedChunks);
  {
    protozero::pbf_writer query(request, 1);
    query.add_int64(1, window.start * 1000);
    query.add_int64(2, window.end * 1000);
    protozero::pbf_writer matcher(query, 3);
    matcher.add_string(2, "__name__");
    matcher.add_string(3, metric);
  }
  return message;
}

class KrrQueries {
 public:
  KrrQueries(const FleetWorkload& workload, Window window)
      : workload_(workload),
        pods_(join(workload.pods, "|")),
        days_(fmt::format("{}d", (window.end - window.start) / kDay)) {}

  std::vector<std::string> percentile_and_peak() const {
    const std::string rate = fmt::format("rate({}[{}])", selector(kCpu), kKrrStep);
    return {fmt::format("quantile_over_time(0.95, {})", subquery(rate)),
            fmt::format("max_over_time({})", subquery(selector(kMemory)))};
  }

  std::vector<std::string> all() const {
    const std::string& pod = workload_.pods.at(0);
    const std::vector<std::string> others = {
        fmt::format(R"(kube_replicaset_owner{{owner_name="{}",owner_kind="Deployment",{}}}[{}])",
                    workload_.name, in_namespace(), days_),
        fmt::format(
            R"(last_over_time(kube_pod_owner{{owner_name=~"{}",owner_kind="ReplicaSet",{}}}[{}]))",
            pod.substr(0, pod.rfind('-')), in_namespace(), days_),
        fmt::format(R"(kube_pod_status_phase{{phase="Running",pod=~"{}",{}}} == 1)", pods_,
                    in_namespace()),
        fmt::format("count_over_time({})", subquery(selector(kCpu))),
        fmt::format("count_over_time({})", subquery(selector(kMemory)))};
    return others + percentile_and_peak();
  }

 private:
  std::string in_namespace() const { return fmt::format(R"(namespace="{}")", workload_.space); }

  std::string selector(const char* metric) const {
    return fmt::format(R"({}{{{},pod=~"{}",container="{}"}})", metric, in_namespace(), pods_,
                       kFleetContainer);
  }

  std::string subquery(const std::string& expression) const {
    return fmt::format("max by (container, pod, job) ({})[{}:{}]", expression, days_, kKrrStep);
  }

  const FleetWorkload& workload_;
  std::string pods_;
  std::string days_;
};

void ask(const std::string& url, const Fleet& fleet,
         std::vector<std::string> (KrrQueries::*queries)() const) {
  HttpClient client(endpoint_for(url));
  const std::string time = std::to_string(fleet.window.end);
  parallel_for(fleet.workloads.size(), kKrrWorkers, [&](std::size_t index) {
    for (const auto& query : (KrrQueries(fleet.workloads[index], fleet.window).*queries)()) {
      const HttpRequest request{"/api/v1/query", {{"query", query}, {"time", time}}};
      if (!contains(client.fetch_json(request), R"("metric")")) {
        throw std::runtime_error("no answer to " + query);
      }
    }
  });
}

}  // namespace

void download_usage(const std::string& url, const Fleet& fleet) {
  HttpClient client(endpoint_for(url));
  constexpr std::array kMetrics = {kCpu, kMemory};
  parallel_for(kMetrics.size(), kMetrics.size(), [&](std::size_t index) {
    Counter counter;
    client.stream(protobuf_request("/api/v1/read", read_request(kMetrics.at(index), fleet.window)),
                  counter);
  });
}

void download_objects_and_usage(const std::string& url, const Fleet& fleet) {
  Endpoint api_server = endpoint_for(environment(kApiServerVariable));
  api_server.ca_pem = environment(kApiCertificateVariable);
  api_server.login = [](const Credentials*) { return Credentials{Cluster::kAdminToken}; };
  HttpClient client(std::move(api_server));
  constexpr std::array kLists = {"/api/v1/pods", "/apis/apps/v1/replicasets",
                                 "/apis/apps/v1/deployments", "/api/v1/nodes"};
  parallel_for(kLists.size(), 2, [&](std::size_t index) {
    Counter counter;
    client.stream({.path = kLists.at(index)}, counter);
  });
  download_usage(url, fleet);
}

void ask_percentiles_and_peaks(const std::string& url, const Fleet& fleet) {
  ask(url, fleet, &KrrQueries::percentile_and_peak);
}

void ask_all_that_krr_asks(const std::string& url, const Fleet& fleet) {
  ask(url, fleet, &KrrQueries::all);
}

}  // namespace snug::testbed
