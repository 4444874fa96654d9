#include "sources/text/lines.h"

#include <gmock/gmock.h>

#include <string>

namespace snug::lines_test {

TEST(LineChanges, OfALongFileAreOnlyThoseThatWereMade) {
  std::string before;
  std::string after;
  constexpr int kBlocks = 1000;
  for (int block = 0; block < kBlocks; ++block) {
    const std::string start = "name: " + std::to_string(block) + "\nrequests:\n";
    // The first block's amount turns up in the last one.
    before += start + (block == 0 ? "cpu: 7\n" : "cpu: 2\n");
    after += start + (block == kBlocks - 1 ? "cpu: 7\n" : "cpu: 1\n") + "memory: 1Gi\n";
  }
  const std::vector<LineChange> changes = changes_between(lines_of(before), lines_of(after));
  ASSERT_EQ(changes.size(), kBlocks);
  for (std::size_t block = 0; block < kBlocks; ++block) {
    const LineChange& one = changes[block];
    ASSERT_THAT((std::vector{one.old_begin, one.old_end, one.new_begin, one.new_end}),
                testing::ElementsAre(3 * block + 2, 3 * block + 3, 4 * block + 2, 4 * block + 4));
  }
}

}  // namespace snug::lines_test
