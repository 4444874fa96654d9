#include "report/views/doctor_data.h"

#include <cmath>

namespace snug {
namespace {

// Permissions and metrics have the same keys, so that they share one flat table.
Doc entry(const char* kind, const std::string& name, const Availability& found) {
  return Doc::map({{"kind", kind},
                   {"name", name},
                   {"verb", Doc()},
                   {"namespace", Doc()},
                   {"status", name_of(found.presence)},
                   {"required", found.required},
                   {"oldest", Doc()},
                   {"newest", Doc()},
                   {"days", Doc()},
                   {"without_it", found.loss},
                   {"next_step", text_or_null(found.next_step)},
                   {"failure", text_or_null(found.failure)}});
}

Doc entry(const PermissionCheck& check) {
  Doc made = entry("permission", check.name(), check.found);
  made.set("verb", check.verb);
  made.set("namespace", text_or_null(check.ns));
  return made;
}

Doc entry(const MetricCheck& check) {
  Doc made = entry("metric", check.name, check.found);
  if (!check.span) return made;
  made.set("oldest", format_rfc3339(check.span->start));
  made.set("newest", format_rfc3339(check.span->end));
  made.set("days",
           std::round(static_cast<double>(check.span->end - check.span->start) * 100 / kDay) / 100);
  return made;
}

template <typename Check>
Doc entries(const std::vector<Check>& checks, Doc& all) {
  Doc list = Doc::list();
  for (const Check& check : checks) list.push(entry(check));
  for (const Doc& one : list) all.push(one);
  return list;
}

}  // namespace

std::string_view name_of(Presence presence) {
  switch (presence) {
    case Presence::kThere:
      return "ok";
    case Presence::kAbsent:
      return "absent";
    case Presence::kForbidden:
      return "forbidden";
    case Presence::kFailed:
      break;
  }
  return "failed";
}

void add_doctor_data(Report& report, const Checkup& checkup) {
  const MetricsCheckup& history = checkup.history;
  Doc all = Doc::list();
  report.document.set("cluster", Doc::map({{"context", text_or_null(checkup.context)},
                                           {"server", text_or_null(checkup.api_server)},
                                           {"problem", text_or_null(checkup.cluster_problem)}}));
  report.document.set("permissions", entries(checkup.permissions, all));
  report.document.set("prometheus", Doc::map({{"server", text_or_null(history.server)},
                                              {"read_path", text_or_null(history.read_path)},
                                              {"labels", text_or_null(history.labels)},
                                              {"problem", text_or_null(checkup.history_problem)}}));
  report.document.set("metrics", entries(history.metrics, all));
  report.flat = table_of(entry("", "", {}), all);
}

}  // namespace snug
