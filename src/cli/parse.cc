#include "cli/parse.h"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "base/some_of.h"
#include "base/text.h"
#include "cli/krr_flags.h"
#include "cli/shared_flags.h"

namespace snug {
namespace {

using FlagsByName = std::map<std::string, Flag>;

FlagsByName flags_by_name(const Command* only) {
  FlagsByName flags;
  for (const Flag& flag : flags_of(only)) flags.emplace(flag.name, flag);
  return flags;
}

// A misplaced URL may hold a login.
std::string without_login(const std::string& word) {
  const std::size_t at = word.rfind('@');
  return at == std::string::npos ? word : "..." + word.substr(at);
}

Error missing_value(const Flag& flag) {
  return {flag.spelling() + " needs a value", "Write it as " + flag.spelling() + " " + flag.value};
}

// Mends what CLI11 would read otherwise than kubectl: `-o=json`, and a value that is missing, for
// which it would take the next flag.
std::vector<std::string> respelled(std::vector<std::string> words, const FlagsByName& known) {
  for (std::size_t at = 0; at < words.size(); ++at) {
    std::string& word = words[at];
    const std::string_view next = at + 1 < words.size() ? words[at + 1] : std::string_view();
    const bool value_follows = next == "-" || (!next.empty() && !next.starts_with('-'));
    for (const auto& [name, flag] : known) {
      const std::string letter{'-', flag.letter};
      if (word == letter || word.starts_with(letter + "=")) word.replace(0, 2, flag.spelling());
      if (flag.value.empty()) continue;
      if (word == flag.spelling() + "=" || (word == flag.spelling() && !value_follows)) {
        throw missing_value(flag);
      }
    }
  }
  return words;
}

bool is_switched_on(const Flag& flag, const std::string& value) {
  if (is_one_of(lower(value), {"true", "1"})) return true;
  if (is_one_of(lower(value), {"false", "0"})) return false;
  throw Error(flag.spelling() + " takes no value", "Give it alone");
}

// Fills `flags` with the known ones, and returns every other word.
std::vector<std::string> take_flags(const std::vector<std::string>& arguments, Flags& flags) {
  const FlagsByName known = flags_by_name(nullptr);
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  for (const auto& [name, flag] : known) {
    const std::string names =
        (flag.letter != 0 ? std::string{'-', flag.letter, ','} : "") + flag.spelling();
    (flag.value.empty() ? app.add_flag(names) : app.add_option(names))->take_all();
  }
  std::vector<std::string> words = respelled(arguments, known);
  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::Error& error) {
    throw Error(excerpt(error.what()), "Add --help to see the flags");
  }
  for (const auto& [name, flag] : known) {
    const auto& values = app.get_option(flag.spelling())->results();
    if (has(values, "")) throw missing_value(flag);
    if (!values.empty() && (!flag.value.empty() || is_switched_on(flag, values.back()))) {
      flags.given[name] = values;
    }
  }
  return app.remaining();
}

// What was probably meant by a flag that the command lacks.
std::optional<std::string> hint_for(const Command* command, const std::string& typed) {
  if (auto step = instead_of_krr_flag(typed)) return *step + ".";
  const std::string bare = typed.substr(std::min(typed.find_first_not_of('-'), typed.size()));
  if (command != nullptr && command->name == "fit" &&
      is_one_of(bare, {"region", "cpu-price", "memory-price"})) {
    return "Built-in node prices are of one region: for yours, set prices.nodes in the policy.";
  }
  std::set<std::string> takers;
  for (const Command& other : commands()) {
    if (other.takes(bare)) takers.insert(other.name);
  }
  if (!takers.empty() && typed.starts_with("--")) return "It is for " + some_of(takers) + ".";

  std::vector<std::string> names;
  for (const auto& [name, flag] : flags_by_name(command)) names.push_back(name);
  if (bare.size() < 2) return std::nullopt;
  const auto begun =
      std::ranges::find_if(names, [&](const std::string& name) { return name.starts_with(bare); });
  const auto guess = begun != names.end() ? *begun : closest(bare, names);
  return guess ? std::optional("Did you mean '--" + *guess + "'?") : std::nullopt;
}

Error unknown_flag(const std::string& program, const Command* command, const std::string& word) {
  const std::string typed = without_login(word.substr(0, word.find('=')));
  const std::string caller = command != nullptr ? program + " " + command->name : program;
  const auto hint = hint_for(command, typed);
  return {fmt::format("{} has no flag '{}'", caller, excerpt(typed)),
          fmt::format("{}'{} --help' lists them", hint ? *hint + " " : "", caller)};
}

Error stray_operand(const std::string& program, const Command& command, const std::string& word) {
  const std::string caller = program + " " + command.name;
  const bool reads_files = command.takes(flag::kFilename.name);
  return {fmt::format("{} takes only flags, not '{}'", caller, excerpt(without_login(word))),
          fmt::format("{}'{} --help' lists them",
                      reads_files ? "A namespace follows -n, and a file -f. " : "", caller)};
}

}  // namespace

Invocation parse_arguments(const std::string& program, const std::vector<std::string>& arguments) {
  Invocation invocation;
  const Command*& command = invocation.command;
  bool flags_ended = false;
  for (const std::string& word : take_flags(arguments, invocation.flags)) {
    if (word == "--") {
      flags_ended = true;
    } else if (!flags_ended && word.size() > 1 && word.starts_with('-')) {
      throw unknown_flag(program, command, word);
    } else if (command == nullptr && is_one_of(word, {flag::kHelp.name, flag::kVersion.name})) {
      invocation.flags.given[word] = {"true"};
    } else if (command == nullptr) {
      refuse_krr_strategy(word);
      command = &command_named(without_login(word));
    } else if (command->name == "demo") {
      command = &command_named(without_login(word));
      invocation.on_sample = command->name != "demo";
    } else if (command->operands.empty()) {
      throw stray_operand(program, *command, word);
    } else {
      invocation.operands.push_back(word);
    }
  }
  const FlagsByName allowed = flags_by_name(command);
  for (const auto& [name, values] : invocation.flags.given) {
    if (!allowed.contains(name)) throw unknown_flag(program, command, "--" + name);
  }
  refuse_krr_values(invocation.flags);
  return invocation;
}

}  // namespace snug
