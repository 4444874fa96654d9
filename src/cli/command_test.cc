#include "cli/command.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <set>

#include "base/os/files.h"
#include "cli/parse.h"
#include "cli/request_flags.h"
#include "support/error_of.h"
#include "support/programs.h"

namespace snug::cli_command_test {

Request request_of(const Flags& flags) {
  Warnings warnings;
  return request_from(flags, warnings);
}

std::string command_table() {
  std::string text = "| Command | What it does | Flags |\n| --- | --- | --- |\n";
  for (const Command& command : commands()) {
    std::vector<std::string> groups;
    for (const FlagGroup& group : command.flags) groups.push_back(group.title);
    text += fmt::format("| `{}` | {} | {} |\n",
                        trim(command.name + " " + join(split(command.operands, '|'), "\\|")),
                        command.description, join(groups, ", "));
  }
  return text;
}

// A flag that an earlier group has described is only named.
std::string flag_tables() {
  std::string text;
  std::set<std::string> written;
  for (const Command& command : commands()) {
    for (const FlagGroup& group : command.all_flags()) {
      if (!written.insert(group.title).second) continue;
      std::string rows;
      std::vector<std::string> known;
      for (const Flag& flag : group.flags) {
        const std::string row = fmt::format("| `{}` | {} |\n", flag.synopsis(), flag.description());
        if (written.insert(row).second) {
          rows += row;
        } else {
          known.push_back("`" + flag.spelling() + "`");
        }
      }
      text += "\n### " + group.title + "\n";
      if (!known.empty()) text += "\n" + join(known, ", ") + ": as above.\n";
      if (!rows.empty()) text += "\n| Flag | Meaning |\n| --- | --- |\n" + rows;
    }
  }
  return text;
}

TEST(Commands, ReferenceIsCurrent) {
  const std::string marker =
      "<!-- The rest is generated: SNUG_UPDATE_DOCS=1 build/unit_tests "
      "--gtest_filter='Commands.*' -->\n";
  const std::string path = source_path("docs/reference/commands.md");
  const std::string page = read_file(path);
  const std::string current = page.substr(0, page.find(marker)) + marker + "\n## Commands\n\n" +
                              command_table() + "\n## Flags\n" + flag_tables();
  if (!environment("SNUG_UPDATE_DOCS").empty()) write_file(path, current);
  EXPECT_EQ(read_file(path), current);
}

TEST(Commands, EachHasExamplesThatParse) {
  for (const Command& command : commands()) {
    EXPECT_FALSE(command.examples.empty()) << command.name;
    for (const Example& example : command.examples) {
      const std::string line = command.name + " " + example.arguments;
      const std::string before_any_pipe = line.substr(0, line.find_first_of("|>"));
      const auto words = split(trim(before_any_pipe), ' ');
      const auto check = [&] {
        request_of(parse_arguments("snug", {words.begin(), words.end()}).flags);
      };
      EXPECT_EQ(error_of(check), "no error") << line;
    }
  }
}

// All commands' flags go through one parser, which finds the command among them.
TEST(Commands, AgreeOnEachFlagsSpelling) {
  std::map<std::string, std::pair<char, bool>> shapes;
  std::map<char, std::string> letters;
  for (const Command& command : commands()) {
    for (const FlagGroup& group : command.all_flags()) {
      for (const Flag& flag : group.flags) {
        const std::pair shape(flag.letter, flag.value.empty());
        EXPECT_EQ(shapes.emplace(flag.name, shape).first->second, shape) << flag.name;
        if (flag.letter == 0) continue;
        EXPECT_EQ(letters.emplace(flag.letter, flag.name).first->second, flag.name);
      }
    }
  }
}

}  // namespace snug::cli_command_test
