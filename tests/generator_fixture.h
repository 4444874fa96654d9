#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

#include "base/text.h"
#include "fix_fixture.h"

namespace snug::testbed {

// Its repository is `repo` in the folder, so that a test has a place outside it too.
class GeneratorTest : public FixTest {
 protected:
  GeneratorTest() { put(".git/HEAD", ""); }

  void put(const std::string& name, std::string_view text) const {
    folder.write("repo/" + name, text);
  }
  std::string text_of(const std::string& name) const { return file("repo/" + name); }
  bool exists(const std::string& name) const { return std::filesystem::exists(folder.path(name)); }

  SnugResult snug(const std::string& arguments) const {
    return shell("cd repo; \"$snug\" " + arguments);
  }
  Doc check(const std::string& flags = "") const {
    return parsed(snug("check -f . -o json " + flags));
  }
  Doc check_with_no_programs() const {
    return parsed(shell("cd repo; PATH=/nowhere \"$snug\" check -f . -o json"));
  }

  // A week in which the container `app` of shop/api uses 200m and 300Mi. Gives the flags.
  std::string usage() const {
    constexpr int kLast = 1'700'000'000;
    std::string rows = "timestamp,namespace,workload,pod,container,cpu_cores,memory_bytes\n";
    for (int at = kLast - 8 * 86'400; at <= kLast; at += 300) {
      rows += std::to_string(at) + ",shop,api,api-1,app,0.2,314572800\n";
    }
    return " --usage " + folder.write("usage.csv", rows) + " --end " + std::to_string(kLast);
  }

  // "shop/api 500", with the CPU request in millicores.
  static std::vector<std::string> requests_in(const Doc& result) {
    std::vector<std::string> found;
    for (const Doc& one : result["containers"]) {
      found.push_back(one["namespace"].text() + "/" + one["workload"].text() + " " +
                      one["current"]["cpu_request_millicores"].text());
    }
    return found;
  }

  // "helmfile api unread: It is…"
  static std::vector<std::string> inputs_in(const Doc& result) {
    std::vector<std::string> found;
    for (const Doc& one : result["inputs"]) {
      const std::string& reason = one["reason"].text();
      found.push_back(one["type"].text() + " " + one["name"].text() + " " + one["status"].text() +
                      (reason.empty() ? "" : ": " + reason));
    }
    return found;
  }

 private:
  static Doc parsed(const SnugResult& result) {
    EXPECT_LE(result.status, 1) << result.errors << result.output;
    return result.json();
  }
};

}  // namespace snug::testbed
