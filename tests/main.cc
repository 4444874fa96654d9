#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <map>

#include "base/text.h"
#include "support/skips.h"
#include "support/temp_folder.h"

namespace {

// No test may find the developer's own cluster, proxy or terminal settings.
void isolate_environment(const std::string& home) {
  setenv("HOME", home.c_str(), 1);
  for (const char* name : {"KUBECONFIG", "KUBERNETES_SERVICE_HOST", "KUBERNETES_SERVICE_PORT",
                           "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy",
                           "no_proxy", "NO_COLOR", "COLUMNS"}) {
    unsetenv(name);
  }
}

class Skips : public testing::EmptyTestEventListener {
 public:
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (result.skipped()) ++by_reason[std::string(snug::trim(result.message()))];
  }

  std::map<std::string, int> by_reason;
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  const snug::TempFolder home;
  isolate_environment(home.path());
  setenv("RC_PARAMS", "seed=1", 0);
  std::signal(SIGPIPE, SIG_IGN);

  auto* skips = new Skips;  // GoogleTest owns it.
  testing::UnitTest::GetInstance()->listeners().Append(skips);
  const int status = RUN_ALL_TESTS();
  bool lacks_programs = false;
  for (const auto& [reason, count] : skips->by_reason) {
    std::printf("Skipped %d: %s\n", count, reason.c_str());  // scripts/run-tests sums these.
    lacks_programs = lacks_programs || !reason.starts_with(snug::kMachineCannot);
  }
  return lacks_programs && !snug::environment("CI").empty() ? EXIT_FAILURE : status;
}
