#include "source/files/tool.h"

#include "base/error.h"
#include "base/process.h"
#include "base/text.h"

namespace snug {
namespace {

constexpr std::size_t kLongestMessage = 1500;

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
  std::string message = excerpt(join(lines, " "), kLongestMessage);
  if (message.ends_with('.')) message.pop_back();
  return message;
}

}  // namespace

std::optional<std::string> output_of_tool(std::vector<std::string> arguments,
                                          const std::string& failure,
                                          const std::string& next_step) {
  auto result = run_program({.arguments = std::move(arguments)});
  if (!result) return std::nullopt;
  if (result->status == 0) return std::move(result->output);
  const std::string message = message_in(result->errors);
  throw Error(failure + ": " +
                  (message.empty() ? "exit status " + std::to_string(result->status) : message),
              next_step);
}

}  // namespace snug
