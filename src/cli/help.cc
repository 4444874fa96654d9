#include "cli/help.h"

#include <fmt/format.h>

#include "report/terminal/writer.h"

namespace snug {
namespace {

constexpr std::size_t kWidest = 100;
constexpr std::size_t kIndent = 2;
constexpr std::size_t kSummaryColumn = 14;
constexpr std::size_t kMeaningColumn = 33;

class HelpPage {
 public:
  explicit HelpPage(Terminal terminal) : pen_(narrowed(terminal)) {}

  void paragraph(const std::string& text, Tone tone = Tone::kPlain) {
    if (!pen_.text().empty()) pen_.end_line();
    pen_.flow(text, tone, 0);
    pen_.end_line();
  }

  void heading(const std::string& title) { paragraph(title + ":", Tone::kStrong); }

  // Never wrapped, so that it can be copied.
  void line(const std::string& text, Tone tone = Tone::kPlain) {
    pen_.move_to(kIndent);
    pen_.put(text, tone);
    pen_.end_line();
  }

  void entry(const std::string& term, const std::string& meaning, std::size_t column) {
    pen_.move_to(kIndent);
    pen_.put(term);
    pen_.skip(kIndent);
    pen_.move_to(column);
    if (!pen_.has_room_for(column)) {
      pen_.end_line();
      pen_.move_to(4 * kIndent);
    }
    pen_.flow(meaning, Tone::kPlain, pen_.column());
    pen_.end_line();
  }

  const std::string& text() const { return pen_.text(); }

 private:
  static Terminal narrowed(Terminal terminal) {
    if (terminal.width == 0 || terminal.width > kWidest) terminal.width = kWidest;
    return terminal;
  }

  TerminalWriter pen_;
};

}  // namespace

std::string program_help(const std::string& program, const Terminal& terminal) {
  HelpPage page(terminal);
  page.paragraph(kPurpose);
  page.heading("Usage");
  page.line(program + " COMMAND [flags]");
  page.heading("Commands");
  for (const Command& command : commands()) {
    page.entry(command.name, command.summary, kSummaryColumn);
  }
  page.heading("Start with");
  page.line(program + " demo");
  page.line(program + " recommend -A");
  page.paragraph(fmt::format(
      "'{0} COMMAND --help' gives a command's flags, and '{0} --version' the version.", program));
  return page.text();
}

std::string command_help(const std::string& program, const Command& command,
                         const Terminal& terminal) {
  const auto call = [&](const std::string& rest) {
    return program + " " + command.name + (rest.empty() ? "" : " " + rest);
  };
  HelpPage page(terminal);
  page.paragraph(command.description);
  page.heading("Usage");
  page.line(call(command.operands) + " [flags]");
  page.heading("Examples");
  for (const Example& example : command.examples) {
    page.line("# " + example.purpose, Tone::kDim);
    page.line(call(example.arguments));
  }
  for (const FlagGroup& group : command.all_flags()) {
    page.heading(group.title);
    for (const Flag& flag : group.flags) {
      page.entry((flag.letter == 0 ? "    " : "") + flag.synopsis(), flag.description(),
                 kMeaningColumn);
    }
  }
  return page.text();
}

}  // namespace snug
