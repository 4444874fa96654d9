#include "report/overview.h"

#include <map>

#include "report/views/summary.h"

namespace snug {
namespace {

// `check` says more of the containers that `recommend` has listed.
Doc joined_containers(const Doc& advised, const Doc& checked) {
  const auto name_of = [](const Doc& one) {
    return std::tie(one["namespace"].text(), one["kind"].text(), one["workload"].text(),
                    one["container"].text());
  };
  std::map<decltype(name_of(advised)), const Doc*> by_name;
  for (const Doc& one : checked) by_name.emplace(name_of(one), &one);
  Doc joined = Doc::list();
  for (Doc one : advised) {
    if (const auto found = by_name.find(name_of(one)); found != by_name.end()) {
      for (const Doc& field : *found->second) {
        if (one.find(field.key()) == nullptr) one.push(field);
      }
    }
    joined.push(std::move(one));
  }
  return joined;
}

// Of two parts with one key the first has it all: `check` runs the rules of `dns`, and `recommend`
// has the cost that `owners` repeats.
void add_keys(Doc& whole, const ReportPart& part) {
  for (const Doc& entry : part.report->document) {
    const Doc* earlier = whole.find(entry.key());
    if (earlier == nullptr) {
      whole.push(entry);
    } else if (entry.key() == "containers") {
      whole.set(entry.key(), joined_containers(*earlier, entry));
    }
  }
}

Doc scope_document(const ClusterState& state) {
  return Doc::map({{"context", text_or_null(state.context)},
                   {"namespaces", Doc::list_of(state.scope().namespaces)},
                   {"by_labels", state.scope().has_labels()},
                   {"pool", text_or_null(state.scope().pool)},
                   {"read_at", state.read_at > 0 ? Doc(format_rfc3339(state.read_at)) : Doc()}});
}

}  // namespace

Report overview_report(std::vector<ReportPart> parts, const ClusterState& state) {
  Report whole{.title = "Right-sizing report"};
  whole.document.set("scope", scope_document(state));
  Doc left_out = Doc::list();
  for (ReportPart& part : parts) {
    if (!part.absent_because.empty()) {
      left_out.push(Doc::map({{"part", part.command}, {"because", part.absent_because}}));
    }
    if (!part.report) continue;
    add_keys(whole.document, part);
    for (Section& section : part.report->sections) {
      if (part.command == "owners" && section.title == "Money") continue;
      section.chapter = chapter_of(part.command);
      whole.sections.push_back(std::move(section));
    }
    for (auto& list : part.report->containers) whole.containers.push_back(std::move(list));
    // A CSV file holds one table.
    const bool is_main = is_one_of(part.command, {"recommend", "check"});
    if (is_main && whole.flat.columns.empty()) whole.flat = std::move(part.report->flat);
    part.report.reset();
  }
  whole.document.set("left_out", std::move(left_out));
  add_summary(whole);
  return whole;
}

}  // namespace snug
