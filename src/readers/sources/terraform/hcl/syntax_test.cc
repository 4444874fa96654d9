#include "sources/terraform/hcl/syntax.h"

#include <gmock/gmock.h>

#include "base/error.h"
#include "sources/terraform/hcl/layout.h"

namespace snug::hcl::syntax_test {

using testing::HasSubstr;
using testing::Not;

std::string refusal_of(const std::string& text) {
  try {
    parse(text, "main.tf");
  } catch (const Error& error) {
    return error.what();
  }
  return "";
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int at = 0; at < times; ++at) all += text;
  return all;
}

TEST(Hcl, EachPartKnowsItsBytesAndItsLine) {
  const auto file = parse(
      "\xEF\xBB\xBF# one\r\nresource \"a\" b { /* two\r\n*/\r\n  cpu = \"2\" // three\r\n}\r\n",
      "");
  const Node& block = file->root.parts.at(0);
  EXPECT_EQ(block.names, (std::vector<std::string>{"a", "b"}));
  const Node& value = *block.find("cpu");
  EXPECT_EQ(value.line, 4);
  EXPECT_EQ(file->text.substr(value.begin, value.end - value.begin), "\"2\"");
  EXPECT_EQ(file->comments.size(), 2);
}

TEST(Hcl, BracesAndCommentSignsInStringsEndNothing) {
  const auto file = parse("a = \"}#${f(\"}\")}\"\nb = <<E\n} # E\n  E\nc = 1\n", "");
  EXPECT_EQ(file->root.parts.size(), 3);
  EXPECT_TRUE(file->comments.empty());
}

TEST(Hcl, AMistakeIsNamedByItsLineAndNeverQuoted) {
  for (const char* text : {"a = 1\nb = \"hunter2\n", "a = 1\nb = <<E\nhunter2\n", "\nb {\n",
                           "a = 1\nb = hunter2 c\n", "\nb = [1 2]\n", "\n/* hunter2", "\n}",
                           "\nb = \"%{ if a }hunter2\"\n", "\nb = \"\\q\"\n", "\nb =\n1\n"}) {
    EXPECT_THAT(refusal_of(text), HasSubstr("main.tf:2: ")) << text;
    EXPECT_THAT(refusal_of(text), Not(HasSubstr("hunter2")));
  }
}

TEST(Hcl, NoNestingOrChainOverflowsTheStack) {
  for (const char* link : {"(", "[", "{a=", "\"${", "-", "a?b:", "a+", "f("}) {
    EXPECT_THAT(refusal_of("x = " + repeated(link, 100'000)), HasSubstr("too deeply")) << link;
  }
  for (const char* link : {".a", "[*]", "[0]"}) {
    EXPECT_THAT(refusal_of("x = a" + repeated(link, 100'000)), HasSubstr("too deeply")) << link;
  }
  const std::string chains = repeated("(", 50) + "a" + repeated(repeated(".a", 50) + ")", 50);
  EXPECT_THAT(refusal_of("x = " + chains), HasSubstr("too deeply"));
  EXPECT_EQ(refusal_of("x = [" + repeated("a.b.c,", 10'000) + "]"), "");
}

TEST(Hcl, AnEditLinesUpOnlyWhatWasLinedUp) {
  const auto with_memory = [](const std::string& text) {
    return spliced_and_aligned(*parse(text, ""), {{0, 0, "memory = \"1Gi\" # new\n"}});
  };
  EXPECT_EQ(with_memory("cpu = 1 # old\n\nb  = 2\n"),
            "memory = \"1Gi\" # new\ncpu    = 1     # old\n\nb  = 2\n");
  EXPECT_EQ(with_memory("cpu = 1\nb = 2\n"), "memory = \"1Gi\" # new\ncpu = 1\nb = 2\n");
  EXPECT_EQ(with_memory("a = {\n}\n"), "memory = \"1Gi\" # new\na = {\n}\n");
}

}  // namespace snug::hcl::syntax_test
