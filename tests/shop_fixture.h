#pragma once

#include <fmt/format.h>

#include <string>

#include "base/os/clock.h"
#include "base/time.h"
#include "fix_fixture.h"

namespace snug::testbed {

// A repository with the workload `api`, which asks for 2 CPUs and 4Gi and uses 200m and 300Mi.
class ShopTest : public FixTest {
 protected:
  static constexpr const char* kLarge = "{requests: {cpu: 2, memory: 4Gi}}";

  ShopTest() {
    folder.write(".git/HEAD", "");
    write_usage({"staging"});
  }

  static std::string api(const std::string& resources = kLarge, const std::string& metadata = "",
                         const std::string& image = "shop/api:1") {
    return fmt::format(R"(apiVersion: apps/v1
kind: Deployment
metadata: {{name: api{}}}
spec:
  template:
    spec:
      containers:
      - name: app
        image: {}
        resources: {}
)",
                       metadata, image, resources);
  }

  static std::string hpa(int percent = 50) {
    return fmt::format(R"(apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {{name: api}}
spec:
  scaleTargetRef: {{apiVersion: apps/v1, kind: Deployment, name: api}}
  maxReplicas: 9
  targetCPUUtilizationPercentage: {}
)",
                       percent);
  }

  // Generated: eight steady days up to now. In the namespace `heavy` it takes 1.5 cores.
  void write_usage(const std::vector<std::string>& namespaces,
                   const std::string& heavy = "") const {
    std::string rows = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
    for (const std::string& ns : namespaces) {
      for (Timestamp end = now(), at = end - 8 * kDay; at <= end; at += 20 * kMinute) {
        rows += fmt::format("{},{},api,api-1,app,{},314572800\n", at, ns, ns == heavy ? 1.5 : 0.2);
      }
    }
    folder.write("usage.csv", rows);
  }

  void write_chart(const std::string& path = "chart") const {
    folder.write(path + "/Chart.yaml", "{apiVersion: v2, name: api, version: 1.0.0}\n");
    folder.write(path + "/values.yaml", fmt::format("resources: {}\n", kLarge));
    folder.write(path + "/templates/api.yaml", api("{{ toJson .Values.resources }}"));
  }

  SnugResult snug(const std::string& arguments) const { return shell(R"("$snug" )" + arguments); }
  // Prints the diff.
  SnugResult fix(const std::string& arguments) const {
    return snug("fix --usage usage.csv " + arguments);
  }
};

}  // namespace snug::testbed
