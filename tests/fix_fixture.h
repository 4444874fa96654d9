#pragma once

#include <gtest/gtest.h>

#include <string>

#include "base/os/files.h"
#include "result_fixture.h"
#include "support/temp_folder.h"

namespace snug::testbed {

class FixTest : public testing::Test {
 protected:
  // `command` is for a shell in the folder, where `fix` removes CPU limits.
  SnugResult shell(const std::string& command) const {
    const std::string script =
        R"(cd "$1"; snug=$2; PATH=$3:$PATH; fix() { "$snug" fix --only cpu-limit-set "$@"; }; )" +
        command;
    return {*run_program({{"sh", "-ec", script, "sh", folder.path(), built_path("snug"),
                           source_path(".tools/bin")}})};
  }
  std::string file(const std::string& name) const { return read_file(folder.path(name)); }

  TempFolder folder;
};

}  // namespace snug::testbed
