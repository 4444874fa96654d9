#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/doc.h"

// Makes a Go template of an untrusted repository fit to hand to helmfile.
namespace snug {

// What a template prints in place of a secret, a program's output or a random text.
constexpr std::string_view kUnknownValue = "snug-unknown";
// Before the name of a function, in the error of a template that cannot do without it.
constexpr std::string_view kRefusalMark = "snug refuses ";

// A template reaches files and other templates only by asking snug, which answers in the variables
// SNUG_ANSWERS_0 to 9, a line each. One that finds no answer fails with this and its question.
constexpr std::string_view kQuestionMark = "snug asks ";
constexpr int kAnswerVariables = 10;

struct TemplateQuestion {
  std::string function;  // "readFile", "readDir", "isFile", "isDir" or "tpl"
  std::string folder;    // From which a path starts.
  std::string argument;

  std::string text() const;
  static std::optional<TemplateQuestion> parse(std::string_view text);
};

struct GuardedTemplate {
  std::string text;                // With as many lines as before.
  std::vector<std::string> files;  // Those that it reads by a literal name.
  bool uses_tpl = false;
  // It looks at a variable of the environment, which counts as unset, or keeps an unknown value.
  bool is_guessed = false;
};

// The result calls only functions that compute a value from their arguments. Throws Error.
GuardedTemplate guard_template(std::string_view text, const std::string& folder);

// What a template gives that only prints fields and literals. Nothing for any other.
std::optional<std::string> fill_in_fields(std::string_view text, const Doc& data,
                                          const Doc& values);

}  // namespace snug
