#pragma once

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "shop_fixture.h"

namespace snug::testbed {

// A repository that snug is run at the root of.
class RepositoryTest : public ShopTest {
 protected:
  void SetUp() override {
    SKIP_WITHOUT("kustomize");
    SKIP_WITHOUT("helm");
  }

  static constexpr const char* kLimited = "{requests: {cpu: 2, memory: 4Gi}, limits: {cpu: 3}}";

  Doc checked(const std::string& arguments = "-f .") const {
    return snug("check -o json " + arguments).json();
  }

  // "NAMESPACE CPU_REQUEST CPU_LIMIT" of each container, with 0 for no limit.
  std::vector<std::string> sizes(const std::string& arguments = "-f .") const {
    const Doc result = checked(arguments);
    std::vector<std::string> all;
    for (const Doc& one : result["containers"]) {
      all.push_back(fmt::format("{} {} {}", one["namespace"].text(),
                                one["current"]["cpu_request_millicores"].integer().value_or(0),
                                one["current"]["cpu_limit_millicores"].integer().value_or(0)));
    }
    return all;
  }

  // "STATUS: REASON" of the input with this name.
  std::string status_of(const std::string& name, const std::string& arguments = "-f .") const {
    const Doc result = checked(arguments);
    for (const Doc& one : result["inputs"]) {
      if (one["name"].text() == name) return one["status"].text() + ": " + one["reason"].text();
    }
    return "not listed";
  }

  // Writes the fixes, and gives the files that changed.
  std::vector<std::string> written(const std::string& arguments) const {
    const Doc result = snug("fix --write -o json " + arguments).json();
    std::vector<std::string> paths;
    for (const Doc& one : result["files"]) paths.push_back(one["path"].text());
    return paths;
  }
  std::vector<std::string> sized(const std::string& arguments = "-f .") const {
    return written("--usage usage.csv " + arguments);
  }
  std::vector<std::string> unlimited(const std::string& arguments = "-f .") const {
    return written("--only cpu-limit-set " + arguments);
  }
};

}  // namespace snug::testbed
