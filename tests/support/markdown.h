#pragma once

#include <string>
#include <vector>

// Reads the manual's pages, for the tests that hold them to the program.
namespace snug::testbed {

struct CodeBlock {
  int line = 0;  // Of its first line of code.
  std::string language;
  std::vector<std::string> lines;
};

struct MarkdownPage {
  std::vector<CodeBlock> blocks;     // Fenced ones, and indented ones as "sh".
  std::vector<std::string> links;    // Their targets, those of pictures too.
  std::vector<std::string> anchors;  // As GitHub makes them from the headings.
};

MarkdownPage parse_markdown(const std::string& text);

// One line of a shell block, with its continuations.
struct ShellLine {
  int line = 0;
  std::string text;
  // The words of each command, without quotes and redirections.
  std::vector<std::vector<std::string>> commands;
  std::string comment;
  std::vector<std::string> shown;  // In a console block, the output under it.
};

// Nothing for a block of another language.
std::vector<ShellLine> shell_lines(const CodeBlock& block);

// Whether `text` is these lines, where "..." stands for any number of lines. Blanks at the end of
// a line do not count.
bool reads_as(const std::string& text, const std::vector<std::string>& shown);

}  // namespace snug::testbed
