#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

namespace snug {

// A flag, declared once and named wherever it is read.
struct Flag {
  std::string name;   // Without dashes. It takes the same kind of value in every command.
  char letter = 0;    // Its short form, if it has one.
  std::string value;  // For the help: "URL". Empty for a switch. "FILE" marks an input.
  std::string help;
  std::string fallback;
  std::vector<std::string> choices;  // For completion.

  std::string spelling() const { return "--" + name; }
  // "-n, --namespace NAME"
  std::string synopsis() const {
    return (letter != 0 ? std::string{'-', letter, ',', ' '} : "") + spelling() +
           (value.empty() ? "" : " " + value);
  }
  std::string description() const {
    return help + (fallback.empty() ? "" : " (default " + fallback + ")");
  }
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;

  // Its copy of a flag that it has, to reword.
  Flag& own(const Flag& flag) { return *std::ranges::find(flags, flag.name, &Flag::name); }
};

// The flags that were given. No value is empty.
struct Flags {
  std::map<std::string, std::vector<std::string>> given;  // By name.

  bool has(const Flag& flag) const { return given.contains(flag.name); }
  // The last one given, as in kubectl, or else the fallback.
  std::string value(const Flag& flag) const {
    return has(flag) ? given.at(flag.name).back() : flag.fallback;
  }
  std::vector<std::string> values(const Flag& flag) const {
    return has(flag) ? given.at(flag.name) : std::vector<std::string>();
  }
};

}  // namespace snug
