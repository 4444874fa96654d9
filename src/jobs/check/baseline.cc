#include "check/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"

namespace snug {
namespace {

constexpr int kVersion = 1;
constexpr const char* kVersionKey = "snug_baseline";
constexpr const char* kWriteOne = "Write one with --write-baseline";

// A chart's test and hook pods can end in other random letters at each render.
std::string_view lasting_name(const Finding& finding) {
  const std::string_view name = finding.workload.name;
  const std::size_t dash = name.rfind('-');
  const bool may_be_random = is_one_of(finding.workload.kind, {"Pod", "Job"}) &&
                             contains(finding.origin.file, "templates/");
  return may_be_random ? name.substr(0, dash) : name;
}

std::array<std::string_view, 5> identity_of(const Finding& finding) {
  return {finding.workload.ns, lasting_name(finding), finding.workload.kind, finding.container,
          finding.rule};
}

}  // namespace

Baseline parse_baseline(const std::string& text, const std::string& path) {
  const Doc doc = parse_json(text, path);
  const auto version = doc[kVersionKey].integer();
  if (version > kVersion) {
    throw Error(fmt::format("the baseline {} is version {}, and this snug reads up to version {}",
                            path, *version, kVersion),
                "Upgrade snug");
  }
  if (version != kVersion || !doc["findings"].is_list()) {
    throw Error(path + " is not a baseline", kWriteOne);
  }
  Baseline baseline;
  for (const Doc& entry : doc["findings"]) {
    if (entry["rule"].text().empty()) {
      throw Error(fmt::format("{}: entry {} has no rule", path, baseline.size() + 1), kWriteOne);
    }
    baseline.push_back(
        {.rule = entry["rule"].text(),
         .workload = {entry["namespace"].text(), entry["workload"].text(), entry["kind"].text()},
         .container = entry["container"].text(),
         .origin = {entry["file"].text()}});
  }
  return baseline;
}

bool looks_like_baseline(std::string_view text) {
  return contains(text, fmt::format("\"{}\"", kVersionKey));
}

std::string baseline_text(Baseline findings) {
  // Sorted, and one a line, so that a change to it is a short diff.
  std::ranges::sort(findings, {}, [](const Finding& finding) {
    return std::pair(identity_of(finding), std::string_view(finding.origin.file));
  });
  std::vector<std::string> lines;
  for (const Finding& finding : findings) {
    lines.push_back("\n  " + to_json(Doc::map({{"namespace", finding.workload.ns},
                                               {"kind", finding.workload.kind},
                                               {"workload", finding.workload.name},
                                               {"container", finding.container},
                                               {"rule", finding.rule},
                                               {"file", finding.origin.file}}),
                                     JsonStyle::kCompact));
  }
  return fmt::format("{{\"{}\": {}, \"findings\": [{}\n]}}\n", kVersionKey, kVersion,
                     join(lines, ","));
}

void apply_baseline(const Baseline& baseline, RuleResults& results) {
  if (baseline.empty()) return;
  std::map<decltype(identity_of({})), std::vector<std::string_view>> unused;  // Their files.
  for (const Finding& entry : baseline) unused[identity_of(entry)].push_back(entry.origin.file);
  // Where two overlays hold the same workload, the one in the entry's own file is the old one.
  for (const bool needs_same_file : {true, false}) {
    std::vector<Finding> fresh;
    for (Finding& finding : results.findings) {
      bool known = false;
      if (const auto entry = unused.find(identity_of(finding)); entry != unused.end()) {
        auto& files = entry->second;
        const auto file =
            needs_same_file ? std::ranges::find(files, finding.origin.file) : files.begin();
        known = file != files.end();
        if (known) files.erase(file);
      }
      (known ? results.in_baseline : fresh).push_back(std::move(finding));
    }
    results.findings = std::move(fresh);
  }
}

}  // namespace snug
