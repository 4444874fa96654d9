#include "support/markdown.h"

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "base/text.h"

namespace snug::testbed {
namespace {

std::string anchor_of(std::string_view heading) {
  std::string anchor;
  for (const char c : lower(trim(heading.substr(heading.find(' '))))) {
    if (c == ' ') anchor += '-';
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_') anchor += c;
  }
  return anchor;
}

void add_links(std::string_view line, std::vector<std::string>& links) {
  for (auto at = line.find("]("); at != std::string_view::npos; at = line.find("](", at + 2)) {
    links.emplace_back(line.substr(at + 2, line.find(')', at) - at - 2));
  }
}

void split_commands(ShellLine& line) {
  const std::string text = line.text + " ";
  std::string word;
  bool redirected = false;
  line.commands.emplace_back();
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const std::string_view letter(&c, 1);
    if (c == '\'' || c == '"') {
      const std::size_t end = std::min(text.find(c, at + 1), text.size());
      word += text.substr(at + 1, end - at - 1);
      at = end;
    } else if (c == '#' && word.empty()) {
      line.comment = text.substr(at);
      return;
    } else if (!contains(" |&;()<>", letter)) {
      word += c;
    } else {
      const bool is_descriptor = c == '>' && word == "2";
      if (!word.empty() && !std::exchange(redirected, false) && !is_descriptor) {
        line.commands.back().push_back(word);
      }
      word.clear();
      if (c == '<' || c == '>') redirected = true;
      if (!contains("|&;()", letter)) continue;
      redirected = false;
      line.commands.emplace_back();
    }
  }
}

std::string_view without_end_blanks(std::string_view line) {
  return line.substr(0, line.find_last_not_of(" \n") + 1);
}

bool lines_match(std::span<const std::string_view> real, std::span<const std::string> shown) {
  for (; !shown.empty() && trim(shown[0]) != "..."; shown = shown.subspan(1)) {
    if (real.empty() || without_end_blanks(real[0]) != without_end_blanks(shown[0])) return false;
    real = real.subspan(1);
  }
  if (shown.empty()) return real.empty();
  for (std::size_t skipped = 0; skipped <= real.size(); ++skipped) {
    if (lines_match(real.subspan(skipped), shown.subspan(1))) return true;
  }
  return false;
}

}  // namespace

MarkdownPage parse_markdown(const std::string& text) {
  enum class In : std::uint8_t { kProse, kBlank, kFence, kIndented };
  MarkdownPage page;
  In in = In::kBlank;
  std::size_t margin = 0;  // Of a fence inside a list.
  int number = 0;
  for (const std::string_view line : split(text, '\n')) {
    ++number;
    if (trim(line).starts_with("```")) {
      in = in == In::kFence ? In::kProse : In::kFence;
      margin = line.find('`');
      if (in == In::kFence) page.blocks.push_back({number + 1, std::string(trim(line).substr(3))});
    } else if (in == In::kFence) {
      page.blocks.back().lines.emplace_back(line.substr(std::min(margin, line.size())));
    } else if (line.starts_with("    ") && in != In::kProse) {
      if (std::exchange(in, In::kIndented) == In::kBlank) page.blocks.push_back({number, "sh"});
      page.blocks.back().lines.emplace_back(line.substr(4));
    } else {
      in = line.empty() ? In::kBlank : In::kProse;
      if (line.starts_with('#') && contains(line, " ")) page.anchors.push_back(anchor_of(line));
      add_links(line, page.links);
    }
  }
  return page;
}

std::vector<ShellLine> shell_lines(const CodeBlock& block) {
  const bool has_prompts = block.language == "console";
  if (!has_prompts && !is_one_of(block.language, {"sh", "bash", "shell", "zsh", "fish", ""})) {
    return {};
  }
  std::vector<ShellLine> lines;
  int number = block.line;
  for (const std::string& text : block.lines) {
    if (!lines.empty() && lines.back().text.ends_with('\\')) {
      lines.back().text.pop_back();
      lines.back().text += text;
    } else if (text.starts_with("$ ")) {
      lines.push_back({number, text.substr(2)});
    } else if (has_prompts && !lines.empty()) {
      lines.back().shown.push_back(text);
    } else {
      lines.push_back({number, text});
    }
    ++number;
  }
  for (ShellLine& line : lines) split_commands(line);
  return lines;
}

bool reads_as(const std::string& text, const std::vector<std::string>& shown) {
  return lines_match(split(without_end_blanks(text), '\n'), shown);
}

}  // namespace snug::testbed
