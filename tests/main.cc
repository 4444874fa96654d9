#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>

#include "base/text.h"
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

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleMock(&argc, argv);
  const snug::TempFolder home;
  isolate_environment(home.path());
  setenv("RC_PARAMS", "seed=1", 0);
  std::signal(SIGPIPE, SIG_IGN);

  const int status = RUN_ALL_TESTS();
  const int skipped = testing::UnitTest::GetInstance()->skipped_test_count();
  if (status != 0 || skipped == 0) return status;
  std::fprintf(stderr, "\nSKIPPED %d tests whose programs are missing: see docs/testing.md\n",
               skipped);
  return snug::environment("CI").empty() ? EXIT_SUCCESS : EXIT_FAILURE;
}
