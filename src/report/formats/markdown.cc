#include "base/text.h"
#include "report/format.h"
#include "report/terminal/plot.h"

namespace snug {
namespace {

std::string markdown_escaped(std::string_view raw) {
  std::string text;
  for (const char c : printable(trim(raw))) {
    const bool starts_link =
        (c == '/' && text.ends_with(':')) || (c == '.' && text.ends_with("www"));
    if (c == '<') {
      text += "&lt;";
      continue;
    }
    if (starts_link || contains("\\`*_[]>|&~$#@", {&c, 1})) text += '\\';
    text += c;
  }
  return text;
}

// As `markdown_escaped`, for text that begins a line, where it could also begin a list or a rule.
std::string escaped_line(std::string_view raw) {
  std::string text = markdown_escaped(raw);
  const std::size_t at = text.find_first_not_of("0123456789");
  if (at != std::string::npos && contains(at == 0 ? "-+=" : ".)", text.substr(at, 1))) {
    text.insert(at, "\\");
  }
  return text;
}

std::string markdown_of(const Cell& cell) {
  std::string text = markdown_escaped(cell.words(true));
  return cell.before.empty() ? text : markdown_escaped(cell.before) + " → **" + text + "**";
}

std::string markdown_of(const Paragraph& paragraph) { return escaped_line(paragraph.text) + "\n"; }

std::string markdown_of(const Table& table) {
  const auto shown = table.shown_columns(false);
  std::string text = "|";
  std::string rule = "|";
  for (const std::size_t index : shown) {
    text += " " + markdown_escaped(table.columns[index].header) + " |";
    rule += table.columns[index].kind == Column::kNumber ? " --: |" : " --- |";
  }
  text += "\n" + rule + "\n";
  for (const Row& row : table.rows) {
    text += "|";
    for (const std::size_t index : shown) text += " " + markdown_of(row[index]) + " |";
    text += "\n";
  }
  return text;
}

std::string markdown_of(const Code& code) {
  std::string fence = "```";
  while (contains(code.text, fence)) fence += '`';
  std::string text = fence + code.language + "\n";
  for (const auto line : code.lines()) text += printable(line) + "\n";
  return text + fence + "\n";
}

std::string markdown_of(const Chart& chart) {
  const Terminal page{.unicode = true};
  TerminalWriter writer(page);
  plot(chart, page, writer);
  return markdown_of(Code{"text", writer.text()});
}

}  // namespace

std::string render_markdown(const Report& report, const Terminal& /*terminal*/) {
  std::vector<std::string> parts = {"# " + markdown_escaped(report.title) + "\n"};
  // A page is passed on without standard error, so it carries its own warnings.
  for (const std::string& warning : report.warnings) {
    parts.push_back("> **Warning:** " + markdown_escaped(warning) + "\n");
  }
  std::string chapter;
  for (const Section& section : report.sections) {
    if (!section.is_shown(true)) continue;
    if (section.chapter != chapter && !section.chapter.empty()) {
      parts.push_back("## " + markdown_escaped(section.chapter) + "\n");
    }
    chapter = section.chapter;
    if (!section.title.empty()) {
      parts.push_back((chapter.empty() ? "## " : "### ") + markdown_escaped(section.title) + "\n");
    }
    for (const Block& block : section.blocks) {
      parts.push_back(std::visit([](const auto& held) { return markdown_of(held); }, block));
    }
  }
  return join(parts, "\n");
}

}  // namespace snug
