#pragma once

#include <gmock/gmock.h>

#include "live_fixture.h"
#include "support/temp_folder.h"

namespace snug::testbed {

// A test of the real binary against a metrics store, with the Deployment shop/api in a file.
class StoreTest : public testing::Test {
 protected:
  static constexpr Window kWindow = {kEnd - 8 * kHour, kEnd};
  static constexpr const char* kPod = "api-7d9f8b6c5d-x2k4p";

  void SetUp() override { SKIP_WITHOUT("prometheus"); }

  static History usage(double millicores, double mebibytes, const Labels& labels = {}) {
    return cadvisor_series({.space = "shop",
                            .pod = kPod,
                            .container = "app",
                            .window = kWindow,
                            .cores = steady(millicores / 1000),
                            .bytes = steady(mebibytes * kMi),
                            .labels = labels});
  }

  SnugResult run(const std::string& url, const Arguments& flags = {},
                 const std::vector<std::string>& environment = {},
                 const std::string& command = "recommend") const {
    return run_snug(Arguments{command, "-o", "json", "-f", manifest_, "--history", "1d", "--end",
                              std::to_string(kEnd), "--prometheus", url} +
                        flags,
                    environment);
  }

  static void expect_usage(const SnugResult& result, double millicores, double mebibytes) {
    ASSERT_EQ(result.status, 0) << result.errors;
    expect_sized_for(row(result.json(), "api/app"), millicores, mebibytes);
  }

  // For a Prometheus with settings of its own, at `address`. Its data outlasts it.
  Arguments prometheus_with(const std::string& config) const {
    return {"prometheus",
            "--config.file=" + folder.write("prometheus.yml", config),
            "--storage.tsdb.path=" + folder.path("data"),
            "--storage.tsdb.min-block-duration=1d",
            "--web.listen-address=" + address,
            "--web.enable-remote-write-receiver"};
  }

  void fill(const ServerProcess& prometheus, const History& history) const {
    prometheus.wait_until_ready([&] { return answers("http://" + address, "/-/ready"); });
    remote_write("http://" + address, history);
  }

  TempFolder folder;
  std::string address = "127.0.0.1:" + std::to_string(free_port());

 private:
  std::string manifest_ =
      folder.write("api.yaml",
                   "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: api, namespace: shop}\n"
                   "spec: {" +
                       pod_selector("api") + ", " + pod_template("api") + "}\n");
};

}  // namespace snug::testbed
