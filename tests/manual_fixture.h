#pragma once

#include <map>
#include <mutex>
#include <string>

#include "support/cluster.h"
#include "support/markdown.h"
#include "support/prometheus.h"
#include "support/stand_in.h"

namespace snug::testbed {

// What the manual takes its reader to have: a cluster with a Prometheus in it, the contexts prod,
// eu and us, a store that holds all three, and the files of tests/data/manual.
class ReadersWorld {
 public:
  ReadersWorld();

  // Puts every file back as it was.
  void start_page();
  void write(const std::string& name, const std::string& content) const;

  // Runs snug in the reader's folder, with the changes that docs/testing.md lists. `feeder` is the
  // command before it in a pipe.
  ProgramResult run(Arguments arguments, const Arguments& feeder = {}) const;

 private:
  StandInReply answer(SeenRequest request);
  void start_workloads();
  void make_programs() const;
  Arguments kept_on_loopback(Arguments arguments) const;
  ProgramResult serve_until_ready(const Arguments& arguments) const;
  ProgramResult run_in_folder(const Arguments& command, const std::string& input) const;

  TempFolder root_;
  Cluster cluster_;
  Prometheus prometheus_;
  Prometheus shared_store_;
  Doc pod_metrics_ = Doc::list();
  std::mutex mutex_;
  std::map<std::string, StandInReply> replies_;  // The API server's, by what was asked.
  StandIn front_;
};

}  // namespace snug::testbed
