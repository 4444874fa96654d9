#include "cluster/record/pod_metrics.h"

#include "base/text.h"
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

}  // namespace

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

}  // namespace snug
