// GitHub Actions' workflow commands, which show as annotations on a pull request.

#include <fmt/format.h>

#include "report/format.h"
#include "report/formats/listed_findings.h"

namespace snug {
namespace {

constexpr std::string_view kSpecialInText = "%";
constexpr std::string_view kSpecialInProperty = "%:,";

std::string command_escaped(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char c : printable(text)) {
    if (special.find(c) == std::string_view::npos) {
      safe += c;
    } else {
      safe += fmt::format("%{:02X}", static_cast<int>(c));
    }
  }
  return safe;
}

}  // namespace

std::string render_github(const Report& report, const Terminal& /*terminal*/) {
  std::string lines;
  for (const Doc& finding : listed_findings(report, "github")) {
    const std::string& severity = finding["severity"].text();
    std::string place;
    if (const std::string file = file_of(finding); !file.empty()) {
      place = "file=" + command_escaped(file, kSpecialInProperty) + ",";
      if (!finding["line"].is_null()) place += "line=" + finding["line"].text() + ",";
    }
    lines += fmt::format("::{} {}title={}::{}\n", severity == "info" ? "notice" : severity, place,
                         command_escaped(finding["rule"].text(), kSpecialInProperty),
                         command_escaped(whole_text(finding), kSpecialInText));
  }
  for (const std::string& warning : report.warnings) {
    lines += fmt::format("::warning title=snug::{}\n", command_escaped(warning, kSpecialInText));
  }
  return lines;
}

}  // namespace snug
