#include <cctype>

#include "base/error.h"
#include "base/os/process.h"
#include "base/text.h"
#include "sources/read/parsed_input.h"

namespace snug {
namespace {

constexpr std::size_t kLongestMessage = 1500;

// Go programs print whole objects between braces, a Secret's literals among them. And what seems
// to be an anchor may be a password that starts with *.
std::string without_values(std::string_view message) {
  std::string kept;
  int depth = 0;
  bool is_hidden = false;
  for (const char letter : message) {
    if (letter == '{' && depth++ == 0) {
      is_hidden = !kept.ends_with("ResId");  // Only an object's kind and name.
      if (is_hidden) kept += "{…}";
    }
    if (depth == 0 || !is_hidden) kept += letter;
    if (letter == '}' && depth > 0) --depth;
  }
  constexpr std::string_view kAnchor = "unknown anchor";
  const std::size_t anchor = kept.find(kAnchor);
  if (anchor != std::string::npos) kept.resize(anchor + kAnchor.size());
  return kept;
}

// From the error on, without the warnings before it, and on one line.
std::string message_in(std::string_view errors) {
  std::vector<std::string_view> lines;
  bool started = false;
  for (const std::string_view line : split(errors, '\n')) {
    if (!started && lower(line).starts_with("error:")) {
      started = true;
      lines.clear();
    }
    if (!trim(line).empty() && !line.starts_with("Use --debug")) lines.push_back(trim(line));
  }
  std::string message = excerpt(without_values(join(lines, " ")), kLongestMessage);
  if (message.ends_with('.')) message.pop_back();
  return message;
}

}  // namespace

std::optional<std::string> output_of_tool(const Program& program, const std::string& failure,
                                          const std::string& next_step) {
  auto result = run_program(program);
  if (!result) return std::nullopt;
  if (result->status == 0) return std::move(result->output);
  const std::string message = message_in(result->errors);
  throw Error(failure + ": " +
                  (message.empty() ? "exit status " + std::to_string(result->status) : message),
              next_step);
}

std::string sentence_of(std::string cause) {
  if (!cause.empty())
    cause[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(cause[0])));
  return cause + ".";
}

std::string next_step_of(const Error& error) {
  const std::string rest = std::string(error.what()).substr(error.cause().size() + 2);
  return rest.substr(0, rest.size() - 1);
}

}  // namespace snug
