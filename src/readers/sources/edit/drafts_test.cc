#include <gtest/gtest.h>

#include "base/error.h"
#include "sources/edit/drafts.h"
#include "support/temp_folder.h"

namespace snug::sources_drafts_test {

using namespace std::string_literals;

void set_a(Doc& doc) {
  if (doc.is_null()) doc = Doc::map();
  if (doc.find("keep") == nullptr) doc.set("a", 2);
}

std::string after_edit(const std::string& bytes) {
  const TempFolder folder;
  Drafts drafts;
  drafts.edit_documents(folder.write("f.yaml", bytes), set_a);
  const auto changes = drafts.changes();
  return changes.empty() ? "unchanged" : changes[0].after;
}

TEST(Drafts, KeepTheEncoding) {
  EXPECT_EQ(after_edit("\xEF\xBB\xBF"s + "a: 1\n"), "\xEF\xBB\xBF"s + "a: 2\n");
  EXPECT_EQ(after_edit("\xFF\xFE"s + "a\0:\0 \0001\0"s), "\xFF\xFE"s + "a\0:\0 \0002\0"s);
}

TEST(Drafts, EditEachDocumentThatParses) {
  EXPECT_EQ(after_edit("# top\n---\na: 1\n---\n[\n---\nkeep: 1\n---\n"),
            "# top\n---\na: 2\n---\n[\n---\nkeep: 1\n---\n");
  EXPECT_EQ(after_edit("# nothing yet\n"), "# nothing yet\na: 2\n");
  EXPECT_EQ(after_edit("keep: 1\n"), "unchanged");
}

TEST(Drafts, RefuseWhatCannotBeWrittenBack) {
  EXPECT_THROW(after_edit("\x1F\x8B..."), Error);
  EXPECT_THROW(Drafts().text("-"), Error);
}

}  // namespace snug::sources_drafts_test
