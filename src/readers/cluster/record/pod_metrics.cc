#include "cluster/record/pod_metrics.h"

#include <fmt/format.h>

#include "base/text.h"
#include "cluster/api/listing.h"
#include "kube/quantity.h"

namespace snug {
namespace {

// No node has more. A counter that steps back has made metrics servers report far more.
constexpr double kMostCores = 10'000;

// The API gives nanocores, which `parse_thousandths` would round up to a millicore.
std::optional<double> cores_in(std::string_view text) {
  std::optional<double> cores;
  if (text.ends_with('n') || text.ends_with('u')) {
    cores = parse_number(text.substr(0, text.size() - 1));
    if (cores) *cores /= text.ends_with('n') ? 1e9 : 1e6;
  } else if (const auto millicores = parse_thousandths(text)) {
    cores = static_cast<double>(*millicores) / kCore;
  }
  return !text.starts_with('-') && cores <= kMostCores ? cores : std::nullopt;
}

std::optional<Bytes> bytes_in(std::string_view text) {
  const auto bytes = parse_units(text);
  return bytes >= 0 && bytes < kMaxAmount ? bytes : std::nullopt;
}

// Reads a PodMetrics object, all but its workloads. Nothing if it has no time or no value.
std::optional<PodReading> read_pod_metrics(const Doc& object) {
  PodReading reading{.ns = object.at_path("metadata.namespace").text(),
                     .pod = object.at_path("metadata.name").text(),
                     .at = parse_time(object["timestamp"].text()).value_or(0)};
  for (const Doc& container : object["containers"]) {
    ContainerReading one{container["name"].text(), cores_in(container.at_path("usage.cpu").text()),
                         bytes_in(container.at_path("usage.memory").text())};
    if ((one.cores || one.bytes) && is_plain_name(one.container) && one.container != "POD") {
      reading.containers.push_back(std::move(one));
    }
  }
  if (reading.at == 0 || reading.containers.empty() || !is_plain_name(reading.ns) ||
      !is_plain_name(reading.pod)) {
    return std::nullopt;
  }
  return reading;
}

}  // namespace

Error may_not_list(const ApiResource& resource, const std::string& ns) {
  return {fmt::format("this login may not list {} {}", resource.name(),
                      ns.empty() ? "cluster-wide" : "in namespace " + ns),
          "Name your own namespace with -n, or ask for the 'list' permission"};
}

PodReadings list_pod_metrics(ApiServer& server, const std::string& ns) {
  const ApiResource& resource = kPodMetrics.resource;
  PodReadings readings;
  const auto failure = server.list(resource, ns, readings, [](PodReadings& all, const Doc& object) {
    if (const auto pod = read_pod_metrics(object)) all[pod->ns].push_back(*pod);
  });
  if (!failure) return readings;
  ObjectSource source(server);
  if (is_absent(source, resource, *failure)) {
    throw Error("the cluster has no metrics API (metrics.k8s.io)",
                "Install metrics-server, until `kubectl top pods` works");
  }
  if (failure->denied()) throw may_not_list(resource, ns);
  throw Error("the metrics API failed: " + failure->error.cause(),
              "Check that `kubectl top pods` works");
}

}  // namespace snug
