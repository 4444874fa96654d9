// Ctrl-C leaves files as they were, and nothing temporary behind.

#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "base/os/files.h"
#include "base/os/interrupt.h"
#include "base/os/staged_file.h"
#include "base/text.h"
#include "live_fixture.h"
#include "support/stand_in.h"

namespace snug::testbed::interrupt_test {

using testing::ElementsAre;

constexpr int kInterrupted = 128 + SIGINT;

std::vector<std::string> names_in(const TempFolder& folder) {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder.path())) {
    names.push_back(entry.path().filename());
  }
  return names;
}

// A shell's background job ignores SIGINT, and hands that down.
ProgramResult run_interruptible(const Arguments& command, const Arguments& environment = {}) {
  return run_program({Arguments{"env", "--default-signal=INT"} + command, environment}).value();
}

TEST(Interrupt, DuringAReadLeavesTheOldFile) {
  const TempFolder inputs;
  const std::string pod = inputs.write(
      "pod.yaml", std::string("{apiVersion: v1, kind: Pod, metadata: {name: api}, spec: {") +
                      kOneContainer + "}}");
  const StandIn server([&](const SeenRequest&) {
    kill(std::stoi(read_file(inputs.path("pid"))), SIGINT);
    return StandInReply{.delivery = Delivery::kSilence};
  });
  for (const char* command : {"recommend", "snapshot"}) {
    const TempFolder folder;
    const std::string out = folder.write("out", "old");
    const ProgramResult result = run_interruptible(
        {"sh", "-c", R"(echo $$ >"$0"; exec "$@")", inputs.path("pid"), built_path("snug"), command,
         "-f", pod, "--prometheus", server.url(), "--out", out});
    EXPECT_EQ(result.status, kInterrupted) << result.errors;
    EXPECT_EQ(read_file(out), "old");
    EXPECT_THAT(names_in(folder), ElementsAre("out"));
  }
}

TEST(Interrupt, WhileAToolRunsLeavesNoTemporaryFolder) {
  const TempFolder inputs;
  const TempFolder temporary;
  inputs.write("app/kustomization.yaml", "resources: []\n");
  inputs.write_script("bin/kustomize", "ls \"$TMPDIR\" >" + inputs.path("seen") +
                                           "; kill -INT $PPID; while echo; do sleep 0.1; done");
  const ProgramResult result = run_interruptible(
      {built_path("snug"), "check", "-f", inputs.path("app")},
      {"TMPDIR=" + temporary.path(), "PATH=" + inputs.path("bin") + ":" + environment("PATH")});
  EXPECT_EQ(result.status, kInterrupted) << result.errors;
  EXPECT_THAT(read_file(inputs.path("seen")), testing::StartsWith("snug-"));
  EXPECT_THAT(names_in(temporary), testing::IsEmpty());
}

TEST(Interrupt, DuringAWriteWaitsUntilTheFileIsWhole) {
  const TempFolder folder;
  const std::string path = folder.write("out", "old");
  const auto write_under_fire = [&] {
    const SignalsHeld held;
    StagedFile staged(path, "new");
    std::raise(SIGTERM);
    staged.commit();
  };
  EXPECT_EXIT(write_under_fire(), testing::KilledBySignal(SIGTERM), "");
  EXPECT_EQ(read_file(path), "new");
  EXPECT_THAT(names_in(folder), ElementsAre("out"));
}

}  // namespace snug::testbed::interrupt_test
