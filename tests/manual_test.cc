// Holds README.md, docs/ and the help to the program. docs/testing.md has the rules.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <filesystem>

#include "base/os/files.h"
#include "base/text.h"
#include "manual_fixture.h"

namespace snug::testbed::manual_test {

namespace fs = std::filesystem;

// By their paths.
std::map<std::string, MarkdownPage> manual_pages() {
  std::map<std::string, MarkdownPage> pages;
  const auto add = [&](const std::string& path) { pages[path] = parse_markdown(read_file(path)); };
  add(source_path("README.md"));
  for (const auto& entry : fs::recursive_directory_iterator(source_path("docs"))) {
    if (entry.path().extension() == ".md") add(entry.path());
  }
  return pages;
}

// The lines of a help text from a heading to the next blank one.
std::vector<std::string> help_section(const Arguments& command, const std::string& heading) {
  const std::string help = run_snug(command + Arguments{"--help"}).output;
  const std::size_t start = help.find("\n" + heading + ":\n") + heading.size() + 3;
  const auto lines =
      split(std::string_view(help).substr(start, help.find("\n\n", start) - start), '\n');
  return {lines.begin(), lines.end()};
}

// What follows the program's name, if the command is snug.
std::optional<Arguments> snug_arguments(const Arguments& words) {
  auto word = std::ranges::find_if(words, [](const std::string& each) {
    return !contains(each, "=") && !is_one_of(each, {"sudo", "kubectl"});
  });
  if (word == words.end() ||
      !is_one_of(fs::path(*word).filename().string(), {"snug", "kubectl-snug"})) {
    return std::nullopt;
  }
  return Arguments(word + 1, words.end());
}

// Gives what is wrong, or nothing.
std::string fault_in(const ProgramResult& result, const Arguments& arguments,
                     const ShellLine& line) {
  const bool judges = std::ranges::any_of(arguments, [](const std::string& word) {
    return is_one_of(word, {"check", "dns", "compare"});
  });
  const bool as_said = contains(line.comment, "# exits ")
                           ? contains(line.comment, fmt::format("# exits {}", result.status))
                           : result.status == 0 || (judges && result.status == 1);
  if (!as_said) return fmt::format("it exits with {}: {}", result.status, result.errors);
  const std::string printed = result.output + result.errors;
  if (!line.shown.empty() && !reads_as(printed, line.shown)) return "it prints:\n" + printed;
  return "";
}

struct Outcome {
  int commands = 0;
  std::vector<std::string> faults;
};

void follow(const std::string& name, const MarkdownPage& page, ReadersWorld& world,
            Outcome& outcome) {
  world.start_page();
  for (const CodeBlock& block : page.blocks) {
    std::vector<ShellLine> lines = shell_lines(block);
    if (block.language == "yaml" && has(block.lines, "# .snug.yaml")) {
      world.write(".snug.yaml", join(block.lines, "\n"));
      lines = {{block.line, "this policy", {{"snug", "check", "-f", "deploy"}}}};
    }
    for (const ShellLine& line : lines) {
      Arguments feeder;
      for (const Arguments& words : line.commands) {
        if (const auto arguments = snug_arguments(words)) {
          ++outcome.commands;
          const std::string fault = fault_in(world.run(*arguments, feeder), *arguments, line);
          if (!fault.empty()) {
            outcome.faults.push_back(
                fmt::format("{}:{}: {}\n{}", name, line.line, trim(line.text), fault));
          }
        }
        feeder = words;
      }
    }
  }
}

// One test, because the servers take longer to start than the commands to run.
TEST(Manual, EveryCommandRunsAndPrintsWhatIsShown) {
  SKIP_WITHOUT_CLUSTER();
  SKIP_WITHOUT("prometheus");
  SKIP_WITHOUT("helm");
  ReadersWorld world;

  Outcome manual;
  for (const auto& [path, page] : manual_pages()) follow(path, page, world, manual);
  EXPECT_GT(manual.commands, 50);
  for (const std::string& fault : manual.faults) ADD_FAILURE() << fault;

  Outcome help;
  for (const std::string& entry : help_section({}, "Commands")) {
    if (entry.starts_with("   ")) continue;  // The rest of a long summary.
    const std::string command(split(trim(entry), ' ')[0]);
    const MarkdownPage examples{.blocks = {{1, "sh", help_section({command}, "Examples")}}};
    follow("the examples of " + command, examples, world, help);
  }
  EXPECT_GT(help.commands, 30);
  for (const std::string& fault : help.faults) ADD_FAILURE() << fault;

  Outcome wrong;
  follow("a wrong page", parse_markdown(R"(
```sh
cd x && build/snug recommend --prometheus https://store.invalid \
  --no-such-flag | jq .
snug check -f no-such-folder
snug demo -n data    # exits 1
snug report --out /report.html --no-such-flag
```
```console
$ snug --version
snug 0.0.0
```
```yaml
# .snug.yaml
version: 1
no-such-key: 1
```
)"),
         world, wrong);
  EXPECT_EQ(wrong.commands, 6);
  EXPECT_THAT(wrong.faults, testing::SizeIs(6));
}

TEST(Manual, EveryLinkResolvesAndEveryPageIsInTheIndex) {
  const auto pages = manual_pages();
  const std::string readme = source_path("README.md");
  std::vector<std::string> indexed = {readme};
  for (const auto& [path, page] : pages) {
    for (const std::string& link : page.links) {
      if (contains(link, "://")) continue;
      const auto parts = split(link, '#');
      const std::string target =
          parts[0].empty() ? path
                           : (fs::path(path).parent_path() / parts[0]).lexically_normal().string();
      if (path == readme) indexed.push_back(target);
      EXPECT_TRUE(fs::exists(target)) << path << " links to " << link;
      if (parts.size() == 1 || !pages.contains(target)) continue;
      EXPECT_TRUE(has(pages.at(target).anchors, parts[1])) << path << " links to " << link;
    }
  }
  for (const auto& [path, page] : pages) {
    EXPECT_TRUE(has(indexed, path)) << "README.md does not link to " << path;
  }
}

TEST(Manual, CodeThatNamesItsFileIsInThatFile) {
  int quotes = 0;
  for (const auto& [path, page] : manual_pages()) {
    for (CodeBlock block : page.blocks) {
      if (block.language != "cpp" || !block.lines.at(0).starts_with("// src/")) continue;
      ++quotes;
      const std::string file = std::exchange(block.lines[0], "...").substr(3);
      block.lines.emplace_back("...");
      EXPECT_TRUE(reads_as(read_file(source_path(file)), block.lines))
          << path << ":" << block.line << " is not in " << file;
    }
  }
  EXPECT_GT(quotes, 0);
}

}  // namespace snug::testbed::manual_test
