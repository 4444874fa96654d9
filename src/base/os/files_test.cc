#include "base/os/files.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/error_of.h"
#include "support/programs.h"
#include "support/temp_folder.h"

namespace snug::base_files_test {

using namespace std::string_literals;
using testing::HasSubstr;

class Files : public testing::Test {
 protected:
  TempFolder folder;
};

TEST_F(Files, TextReadsTheSameHoweverItWasSaved) {
  for (const std::string& bytes :
       {"é\n"s, "\xEF\xBB\xBFé\n"s, "\xFF\xFE\xE9\0\n\0"s, "\xFE\xFF\0\xE9\0\n"s}) {
    EXPECT_EQ(read_text(folder.write("plain", bytes)), "é\n");
    EXPECT_EQ(read_text(folder.write_gzipped("packed", bytes)), "é\n");
    EXPECT_EQ(read_file(folder.path("plain")), bytes);
    EXPECT_EQ(decode_text(bytes, "plain"), "é\n");
    EXPECT_EQ(encode_like(bytes, "é\n", "plain"), bytes);
  }
  EXPECT_EQ(read_text(folder.write("empty", "")), "");
}

TEST_F(Files, AUtf16CharacterMaySpanTwoPieces) {
  std::string saved = "\xFF\xFE";
  std::string expected;
  for (int i = 0; i < 100'000; ++i) {
    saved += "\x3D\xD8\x42\xDE";
    expected += "🙂";
  }
  EXPECT_TRUE(read_text(folder.write("long", saved)) == expected);
}

TEST_F(Files, DamageIsAnErrorAndNeverShorterText) {
  const std::string packed = read_file(folder.write_gzipped("whole", std::string(5000, 'a')));
  const std::string cut = folder.write("cut", packed.substr(0, packed.size() - 3));
  EXPECT_EQ(error_of([&] { read_text(cut); }),
            cut + " is a damaged or cut gzip file. Copy or export it again.");
  EXPECT_THAT(error_of([&] { read_text(folder.write("odd", "\xFF\xFEz")); }),
              HasSubstr("is not valid UTF-16"));
}

TEST_F(Files, NamesAFileThatCannotBeRead) {
  for (const auto read : {read_file, read_text}) {
    EXPECT_THAT(error_of([&] { read(folder.path("none")); }),
                HasSubstr("cannot read " + folder.path("none") + ": No such file"));
    EXPECT_THAT(error_of([&] { read(folder.path()); }), HasSubstr("Is a directory"));
  }
}

TEST_F(Files, WritingKeepsTheModeAndTheLinkAndLeavesNothingElse) {
  const std::string file = folder.write("file", "old");
  output_of({"chmod", "640", file});
  output_of({"ln", "-s", "file", folder.path("link")});
  write_file(folder.path("link"), "new");
  EXPECT_EQ(read_file(file), "new");
  EXPECT_EQ(output_of({"stat", "-c", "%A", file, folder.path("link")}), "-rw-r-----\nlrwxrwxrwx\n");
  EXPECT_EQ(output_of({"ls", "-A", folder.path()}), "file\nlink\n");
}

TEST_F(Files, AFailedWriteIsAnError) {
  EXPECT_THAT(error_of([&] { write_file(folder.path("none/file"), "x"); }),
              HasSubstr("cannot write " + folder.path("none/file")));
  EXPECT_THAT(error_of([&] { write_file(folder.path(), "x"); }), HasSubstr("Is a directory"));
}

}  // namespace snug::base_files_test
