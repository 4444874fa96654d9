#include "serve/log_lines.h"

#include <fmt/format.h>

#include <cstdio>

#include "base/json.h"
#include "base/os/clock.h"
#include "base/text.h"

namespace snug {
namespace {

constexpr std::string_view kLevelNames[] = {"info", "warning", "error"};

// As in logfmt: quoted only where it must be.
std::string logged_value(const Doc& value) {
  const std::string text = printable(value.is_scalar() ? value.text() : compact(value));
  const bool is_bare = !text.empty() && text.find_first_of(" \"=\\") == std::string::npos;
  return is_bare ? text : std::string(trim(compact(text)));
}

}  // namespace

std::string log_line(LogFormat format, Timestamp at, LogLevel level, std::string_view event,
                     const Doc& facts) {
  const std::string_view level_name = kLevelNames[static_cast<int>(level)];
  if (format == LogFormat::kJson) {
    Doc line = Doc::map({{"time", format_rfc3339(at)}, {"level", level_name}, {"event", event}});
    for (const Doc& fact : facts) {
      if (line.find(fact.key()) == nullptr) line.push(fact);
    }
    return fmt::format("{}\n", trim(compact(line)));
  }
  std::string line = fmt::format("{} {} {}", format_rfc3339(at), level_name, event);
  for (const Doc& fact : facts) line += fmt::format(" {}={}", fact.key(), logged_value(fact));
  return line + "\n";
}

Log standard_error_log(LogFormat format) {
  return [format](LogLevel level, std::string_view event, const Doc& facts) {
    // One call, which stdio keeps whole among threads.
    std::fputs(log_line(format, now(), level, event, facts).c_str(), stderr);
  };
}

}  // namespace snug
