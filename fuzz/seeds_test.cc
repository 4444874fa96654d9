#include <gtest/gtest.h>

#include <filesystem>

#include "base/os/files.h"
#include "support/programs.h"
#include "targets.h"

namespace snug::fuzz {
namespace {

TEST(Fuzz, EveryTargetPassesItsSeedsAndPastFindings) {
  for (const Target& target : kTargets) {
    const std::filesystem::path folder = source_path("fuzz/seeds/" + std::string(target.name));
    EXPECT_FALSE(std::filesystem::is_empty(folder)) << folder;
    for (const auto& seed : std::filesystem::directory_iterator(folder)) {
      EXPECT_NO_THROW(target.run(read_file(seed.path()))) << seed.path();
    }
  }
}

}  // namespace
}  // namespace snug::fuzz
