#include "report/formats/listed_findings.h"

#include <fmt/format.h>

#include "base/csv.h"
#include "base/error.h"

namespace snug {

const Doc& listed_findings(const Report& report, std::string_view format) {
  if (const Doc* findings = report.document.find("findings")) return *findings;
  throw Error(fmt::format("-o {} lists findings, and this command has none", format),
              "Use it with check, or choose another format");
}

bool is_complete(const Report& report) { return report.document["complete"].text() != "false"; }

std::string object_name(const Doc& finding) {
  const std::string& ns = finding["namespace"].text();
  const std::string& container = finding["container"].text();
  const std::string& cluster = finding["cluster"].text();
  return std::string(trim(fmt::format("{} {}{}{}{}", finding["kind"].text(),
                                      ns.empty() ? "" : ns + "/", finding["workload"].text(),
                                      container.empty() ? "" : ", container " + container,
                                      cluster.empty() ? "" : ", in " + cluster)));
}

std::string whole_text(const Doc& finding) {
  std::string text = object_name(finding);
  if (!text.empty()) text += ':';
  for (const std::string_view key : {"message", "why", "fix"}) {
    if (!finding[key].text().empty()) text += " " + finding[key].text();
  }
  return std::string(trim(text));
}

std::string file_of(const Doc& finding) {
  std::string_view file = finding["file"].text();
  while (file.starts_with("./")) file.remove_prefix(2);
  return file == "-" || file == name_of_file("-") ? "" : std::string(file);
}

}  // namespace snug
