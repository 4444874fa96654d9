#pragma once

#include <map>
#include <string>
#include <vector>

#include "fleet.h"
#include "support/stand_in.h"

// A generated cluster that is too large for real servers on one machine, and stand-ins for its API
// server and its Prometheus.
namespace snug::testbed {

constexpr int kGiantDays = 14;
constexpr int kGiantPodsEach = 10;
constexpr int kGiantPodsPerNode = 30;
// Live pods run on for this long after the window, which a service reads on into.
constexpr int kGiantMinutesAhead = 6 * 60;
constexpr double kSidecarPeakShare = 0.5;
constexpr int kThreadsForWatches = 48;
constexpr const char* kGiantTemplateHash = "7d9c5b6f48";

struct GiantPod {
  int workload = 0;
  int first_minute = 0;  // Of the window.
  int minutes = 0;
  int peak_minute = -1;  // When it reaches `peak`, if it does.
  double peak = 0;
  bool is_of_deleted_job = false;
};

struct Giant {
  // The dead pods are all in the last workload's namespace, and half of them were its own.
  Giant(int workloads, int dead_pods);

  Fleet fleet;
  std::map<std::string, std::map<std::string, GiantPod>> pods;  // By namespace and name.
};

// Five of Kubernetes' random characters, never the same for two numbers below 27^5.
std::string suffix_for(std::int64_t number);
// A key of an object's metadata, with a comma after it.
std::string owned_by(const char* kind, const std::string& name);
// A watch's event.
std::string bookmark(std::int64_t version);
// Returns its path.
std::string write_kubeconfig(const TempFolder& folder, const std::string& server);

// Discovery, lists in pages, and watches in which nothing changes.
StandIn::Handler api_server_of(const Giant& giant);
// Labels, series and streamed remote read.
StandIn::Handler prometheus_of(const Giant& giant);

// cpp-httplib would spend most of the benchmark compressing plain application/json.
inline StandInReply json_reply(std::string body) {
  return {200, std::move(body), "application/json; charset=utf-8"};
}

}  // namespace snug::testbed
