#pragma once

#include <string>

#include "fleet.h"

// What snug is timed against. Each throws on an empty answer.
namespace snug::testbed {

// How a yardstick's process learns of the API server.
constexpr const char* kApiServerVariable = "SNUG_BENCH_API_SERVER";
constexpr const char* kApiCertificateVariable = "SNUG_BENCH_API_CERTIFICATE";

// Streams the fleet's CPU and memory chunks by remote read, both at once, and throws them away.
void download_usage(const std::string& url, const Fleet& fleet);

// The same, after the lists of objects that hold the pods' owners and resources.
void download_objects_and_usage(const std::string& url, const Fleet& fleet);

// KRR's percentile and peak subqueries for each workload, ten workloads at once.
void ask_percentiles_and_peaks(const std::string& url, const Fleet& fleet);

// As above, with the other five queries that KRR sends for a Deployment: three to find its pods
// and two to count their points.
void ask_all_that_krr_asks(const std::string& url, const Fleet& fleet);

}  // namespace snug::testbed
