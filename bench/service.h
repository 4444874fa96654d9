#pragma once

#include "fleet.h"
#include "support/server_process.h"

namespace snug::testbed {

// A line of /proc/PID/status, such as "VmHWM".
double mebibytes_of(pid_t pid, const std::string& line);

// `snug serve -A` with a store of its own.
class MeasuredService {
 public:
  MeasuredService(const Fleet& fleet, const std::string& kubeconfig, const std::string& prometheus,
                  Seconds refresh);

  // Throws if one has failed.
  int refreshes() const;
  void wait_for_refresh(int number) const;
  // Gets the page, the metrics and the document, and throws unless they are of the whole fleet.
  void visit() const;
  void print_figures(const std::string& title) const;
  double peak_mebibytes() const { return mebibytes_of(process_.pid(), "VmHWM"); }

 private:
  const Fleet& fleet_;
  TempFolder folder_;
  std::string address_ = "127.0.0.1:" + std::to_string(free_port());
  ServerProcess process_;
};

void print_service_heading(const std::string& title);

// Measures the service on real servers: its memory, and what a refresh reads from Prometheus.
void benchmark_service(int workloads, int days, Seconds refresh);

}  // namespace snug::testbed
