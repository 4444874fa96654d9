#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/time.h"
#include "support/concatenate.h"

// Generated series, shaped like those of cAdvisor and kube-state-metrics.
namespace snug::testbed {

using Labels = std::map<std::string, std::string>;  // The metric's name is "__name__".

constexpr double kMi = 1 << 20;
constexpr double kStaleMarker = std::bit_cast<double>(0x7ff0000000000002ULL);

struct Sample {
  std::int64_t time_ms;
  double value;
};

struct Series {
  Labels labels;
  std::vector<Sample> samples;  // In order of time.
};

using History = std::vector<Series>;

using Curve = std::function<double(Timestamp)>;

inline Curve steady(double value) {
  return [value](Timestamp) { return value; };
}

// One container from its start to its end, as one scrape job sees it.
struct ContainerRun {
  std::string space;
  std::string pod;
  std::string container;
  Window window;  // The first scrape is at its start.
  Curve cores;    // The mean since the scrape before.
  Curve bytes;
  Seconds interval = kMinute;
  bool ends_stale = false;  // Adds the marker that Prometheus writes when a series goes away.
  Labels labels;            // Added to the usual ones, or in their place. An empty value drops one.
};

// The CPU counter, then the working set.
History cadvisor_series(const ContainerRun& run);

Series gauge_series(Labels labels, Window window, double value, Seconds interval = kMinute);

struct Named {
  std::string kind;
  std::string name;
};

// The owner series along a chain, such as {{"Pod", p}, {"ReplicaSet", r}, {"Deployment", d}}.
History owner_series(const std::string& space, const std::vector<Named>& chain, Window window);

History with_label_renamed(History history, const std::string& from, const std::string& to);
History without_samples_in(History history, Window gap);

}  // namespace snug::testbed
