// What make tells a newcomer, with stand-ins for the system's programs.

#include <gmock/gmock.h>

#include "base/os/files.h"
#include "base/text.h"
#include "support/programs.h"
#include "support/temp_folder.h"

namespace snug::make_test {

using testing::EndsWith;
using testing::HasSubstr;

class MakeTest : public testing::Test {
 protected:
  void stand_in(const std::string& name, const std::string& script) const {
    output_of({"chmod", "+x", folder.write("bin/" + name, "#!/bin/sh\n" + script + "\n")});
  }

  ProgramResult run(const Arguments& arguments) const {
    const std::string path = "PATH=" + folder.path("bin") + ":" + environment("PATH");
    return run_program({arguments, {path, "MAKEFLAGS="}}).value();
  }

  ProgramResult run_tests(const std::string& log) const {
    folder.write("Testing/Temporary/LastTest.log", log);
    return run({source_path("scripts/run-tests"), folder.path()});
  }

  TempFolder folder;
};

TEST_F(MakeTest, TheTestsEndWithEachReasonForSkippingAndItsNextStep) {
  stand_in("ctest", "exit 0");
  const ProgramResult result = run_tests(
      "[  PASSED  ] 10 tests.\n[  SKIPPED ] 5 tests.\nSkipped 2: needs zsh\nSkipped 3: needs etcd\n"
      "[  PASSED  ] 1 test.\n[  SKIPPED ] 9 tests.\nSkipped 8: needs etcd\n"
      "Skipped 1: this machine cannot run it: it has swap\n"
      "snug_bench: cannot find etcd. See docs/testing.md for how to install it.\n");
  EXPECT_EQ(result.status, 0);
  EXPECT_EQ(result.output, R"(
11 passed, 0 failed, 15 skipped
   12 skipped: needs etcd. Install micromamba, which gets it from conda-forge, and run make test again.
    2 skipped: needs zsh. Run make test with sudo at hand on Debian, or put zsh on the PATH.
    1 skipped: this machine cannot run it: it has swap. See docs/testing.md.
)");
}

TEST_F(MakeTest, AFailedRunIsCountedAndFails) {
  stand_in("ctest", "exit 8");
  const ProgramResult result = run_tests("[  PASSED  ] 3 tests.\n[  FAILED  ] Text.Trims (1 ms)\n");
  EXPECT_EQ(result.status, 8);
  EXPECT_THAT(result.output, HasSubstr("3 passed, 1 failed, 0 skipped\nThe tests failed."));
}

TEST_F(MakeTest, AnOptionalPackageThatCannotBeHadStopsNothing) {
  stand_in("id", "echo 0");
  stand_in("dpkg-query", "exit 1");
  stand_in("apt-get", "case $* in *absent*) exit 100 ;; esac; echo \"$*\" >>" + folder.path("log"));
  const std::string script = source_path("scripts/install-packages");
  const ProgramResult result = run({script, "--optional", "absent", "present"});
  EXPECT_EQ(result.status, 0);
  EXPECT_THAT(result.errors, EndsWith("Going on without absent.\n"));
  EXPECT_THAT(read_file(folder.path("log")), EndsWith(" present\n"));
  EXPECT_EQ(run({script, "absent", "present"}).status, 1);
}

TEST_F(MakeTest, OnAMacItNamesTheHomebrewPackagesAsTheManualDoes) {
  stand_in("uname", "echo Darwin");
  stand_in("brew", "exit 1");
  const std::string errors = run({"make", "-C", source_path(""), "build-packages"}).errors;
  const std::string line(trim(split(errors, '\n').at(1)));
  EXPECT_THAT(line, testing::StartsWith("brew install cmake "));
  EXPECT_THAT(read_file(source_path("docs/install.md")), HasSubstr("\n" + line + "\n"));
}

}  // namespace snug::make_test
