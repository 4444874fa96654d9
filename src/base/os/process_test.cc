#include "base/os/process.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <csignal>
#include <latch>

#include "base/http/renewing_login.h"
#include "base/parallel.h"
#include "base/warnings.h"
#include "support/error_of.h"
#include "support/scoped_variable.h"
#include "support/temp_folder.h"

namespace snug::base_process_test {

ProgramResult run(const Program& program) {
  return run_program(program).value_or(ProgramResult{-1});
}

TEST(Process, PassesArgumentsAsTheyAreAndAddsToTheEnvironment) {
  EXPECT_EQ(run({{"echo", "$HOME; *"}}).output, "$HOME; *\n");
  const ScopedVariable kept("KEPT", "1");
  const ScopedVariable replaced("REPLACED", "old");
  EXPECT_EQ(run({{"printenv", "KEPT", "REPLACED"}, {"REPLACED=new"}}).output, "1\nnew\n");
}

TEST(Process, CapturesBothStreamsHoweverLong) {
  const ProgramResult result =
      run({{"sh", "-c", "head -c 300000 /dev/zero >&2; head -c 200000 /dev/zero; cat; exit 3"}});
  EXPECT_EQ(result.errors.size(), 300'000U);
  EXPECT_EQ(result.output.size(), 200'000U);
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(run({{"sh", "-c", "kill -9 $$"}}).status, 137);
}

TEST(Process, AbsentAndUnstartableAreDifferentAnswers) {
  const TempFolder folder;
  EXPECT_FALSE(run_program({{folder.path("none")}}));
  EXPECT_THAT(error_of([&] { run_program({{folder.write("text", "")}}); }),
              testing::HasSubstr("Permission denied"));
}

TEST(Process, ALoginProgramThatHangsIsEnded) {
  for (const char* script : {"exec sleep 600", "exec sleep 600 >&- 2>&-"}) {
    EXPECT_THAT(error_of([&] {
                  run_login_program({{"sh", "-c", script}}, "the login", 1);
                }),
                testing::HasSubstr("the login did not end in 1 s"));
  }
}

TEST(Process, ADaemonThatKeepsThePipesOpenIsNotWaitedFor) {
  const auto result = run_login_program({{"sh", "-c", "sleep 600 & echo $!"}}, "it", kMinute);
  EXPECT_EQ(kill(std::stoi(result.value_or(ProgramResult{}).output), SIGKILL), 0);
}

TEST(Parallel, RunsEachTaskOnce) {
  std::vector<int> calls(1000);
  parallel_for(calls.size(), 4, [&](std::size_t index) { ++calls[index]; });
  EXPECT_THAT(calls, testing::Each(1));
}

TEST(Parallel, ThrowsTheFailureOfTheLowestIndexAndStartsNoMore) {
  std::latch all_started(3);
  std::atomic<int> calls = 0;
  const auto fail = [&](std::size_t index) {
    if (++calls <= 3) all_started.arrive_and_wait();
    throw Error(std::to_string(index), "Stop");
  };
  EXPECT_EQ(error_of([&] { parallel_for(100, 3, fail); }), "0. Stop.");
  EXPECT_EQ(calls, 3);
}

TEST(Warnings, SaysEachOnceAndRemembersAFailure) {
  Warnings warnings;
  warnings.add("a");
  EXPECT_FALSE(warnings.incomplete);
  warnings.add_failure("a");
  EXPECT_TRUE(warnings.incomplete);
  EXPECT_THAT(warnings.messages, testing::ElementsAre("a"));
}

}  // namespace snug::base_process_test
