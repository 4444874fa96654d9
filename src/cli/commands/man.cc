#include <set>

#include "base/text.h"
#include "cli/command.h"
#include "cli/help.h"
#include "cli/output.h"

namespace snug {
namespace {

using Terms = std::initializer_list<std::pair<const char*, const char*>>;

// One line of roff that prints as it reads. Dashes and quotes stay ASCII, so they can be copied.
std::string roff(std::string_view text) {
  std::string line = "\\&";
  for (const char letter : text) {
    const std::size_t special = std::string_view("\\-'~^`").find(letter);
    constexpr const char* kEscapes[] = {"\\e", "\\-", "\\(aq", "\\(ti", "\\(ha", "\\(ga"};
    line += special == std::string_view::npos ? std::string(1, letter) : kEscapes[special];
  }
  return line + "\n";
}

std::string entry(std::string_view term, std::string_view meaning) {
  return ".TP\n.B\n" + roff(term) + roff(meaning);
}

std::string section(const std::string& title, Terms terms) {
  std::string text = ".SH " + title + "\n";
  for (const auto& [term, meaning] : terms) text += entry(term, meaning);
  return text;
}

std::string command_section() {
  std::string text = ".SH COMMANDS\n";
  for (const Command& command : commands()) {
    std::vector<std::string> groups;
    for (const FlagGroup& group : command.all_flags()) groups.push_back(group.title);
    text += ".SS\n" + roff(trim(command.name + " " + command.operands)) + roff(command.description);
    text += ".PP\n" + roff("Options: " + join(groups, ", ") + ".") + ".PP\n.RS 4\n.nf\n";
    for (const Example& example : command.examples) {
      text += roff("# " + example.purpose) + ".B\n" +
              roff(trim("snug " + command.name + " " + example.arguments));
    }
    text += ".fi\n.RE\n";
  }
  return text;
}

std::string option_section() {
  std::string text = ".SH OPTIONS\n";
  std::set<std::string> written;
  for (const Command& command : commands()) {
    for (const FlagGroup& group : command.all_flags()) {
      if (!written.insert(group.title).second) continue;
      text += ".SS\n" + roff(group.title);
      for (const Flag& flag : group.flags) text += entry(flag.synopsis(), flag.description());
    }
  }
  return text;
}

std::string man_page() {
  return ".TH SNUG 1 \"\" \"snug " SNUG_VERSION
         "\"\n.nh\n.ad l\n"
         ".SH NAME\nsnug \\- size Kubernetes containers from their history\n"
         ".SH SYNOPSIS\n.B snug\n.I COMMAND\n[flags]\n.br\n.B kubectl snug\n.I COMMAND\n[flags]\n"
         ".SH DESCRIPTION\n" +
         roff(kPurpose) + command_section() + option_section() +
         section("EXIT STATUS", {{"0", "Done. There may be warnings"},
                                 {"1", "Findings at or above --fail-on"},
                                 {"2", "Bad flags or input, or no result"},
                                 {"3", "A result with parts missing because a read failed"}}) +
         section("ENVIRONMENT", {{"KUBECONFIG", "The kubeconfig files, as for kubectl"},
                                 {"NO_COLOR", "If set, the output has no colour"}}) +
         section("FILES", {{".snug.yaml", "The policy, in the working folder"},
                           {"~/.kube/config", "The kubeconfig, unless another is named"}}) +
         ".SH SEE ALSO\n.BR kubectl (1)\n";
}

Report run_man(Call& /*call*/) {
  print_result(man_page());
  return {};
}

}  // namespace

Command man_command() {
  return {
      .name = "man",
      .summary = "Print the man page",
      .description = "Prints the man page, in roff, with every command and flag.",
      .examples = {{"Read it where it is not installed", "| man -l -"}},
      .run = run_man,
  };
}

}  // namespace snug
