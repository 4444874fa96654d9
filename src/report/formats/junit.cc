// JUnit XML, for a CI system's test report. A finding is a failed test, an exempted one is skipped,
// and a rule that found nothing passes.

#include <fmt/format.h>

#include <set>

#include "report/format.h"
#include "report/formats/listed_findings.h"

namespace snug {
namespace {

std::string xml_escaped(std::string_view text) {
  std::string safe;
  for (const char c : printable(text)) {
    if (std::string_view("&<>\"'").find(c) == std::string_view::npos) {
      safe += c;
    } else {
      safe += fmt::format("&#{};", static_cast<int>(c));
    }
    // XML has no way to write U+FFFE or U+FFFF.
    if (safe.ends_with("\xef\xbf\xbe") || safe.ends_with("\xef\xbf\xbf")) safe.back() = '\xbd';
  }
  return safe;
}

std::string place_of(const Doc& finding) {
  const std::string file = file_of(finding);
  return file.empty() || finding["line"].is_null() ? file : file + ":" + finding["line"].text();
}

std::string test_case(const std::string& rule, const std::string& name, const std::string& file,
                      const std::string& body) {
  return fmt::format("    <testcase classname=\"{}\" name=\"{}\"{}>{}</testcase>\n",
                     xml_escaped(rule), xml_escaped(name),
                     file.empty() ? "" : " file=\"" + xml_escaped(file) + "\"", body);
}

}  // namespace

std::string render_junit(const Report& report, const Terminal& /*terminal*/) {
  const Doc& findings = listed_findings(report, "junit");
  const Doc& exempted = report.document["exempted"];
  std::vector<std::string> cases;
  std::set<std::string> broken;
  for (const Doc& finding : findings) {
    broken.insert(finding["rule"].text());
    const std::string place = place_of(finding);
    cases.push_back(test_case(
        finding["rule"].text(), object_name(finding), file_of(finding),
        fmt::format(R"(<failure type="{}" message="{}">{}</failure>)", finding["severity"].text(),
                    xml_escaped(finding["message"].text()),
                    xml_escaped((place.empty() ? "" : place + ": ") + whole_text(finding)))));
  }
  for (const Doc& finding : exempted) {
    cases.push_back(test_case(
        finding["rule"].text(), object_name(finding), file_of(finding),
        fmt::format(R"(<skipped message="{}"/>)", xml_escaped(finding["reason"].text()))));
  }
  for (const Doc& rule : report.document["rules"]) {
    const std::string& id = rule["id"].text();
    if (!broken.contains(id)) cases.push_back(test_case(id, id, "", ""));
  }
  const std::string unread =
      fmt::format(R"(<error message="{}"/>)", xml_escaped(join(report.warnings, " ")));
  cases.push_back(test_case("snug", "all input is read", "", is_complete(report) ? "" : unread));
  return fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="{0}" failures="{1}" errors="{2}">
  <testsuite name="snug" tests="{0}" failures="{1}" errors="{2}" skipped="{3}">
{4}  </testsuite>
</testsuites>
)",
                     cases.size(), findings.children().size(), is_complete(report) ? 0 : 1,
                     exempted.children().size(), join(cases, ""));
}

}  // namespace snug
