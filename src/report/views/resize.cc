#include "engine/resize.h"

#include <fmt/format.h>

#include "report/reports.h"
#include "report/views/advice.h"

namespace snug {
namespace {

void for_each_planned(const WorkloadResize& workload, const auto& visit) {
  for (const PlannedPod& pod : workload.plan) {
    for (const auto& [container, next] : pod.next) {
      if (next != pod.now.at(container)) visit(pod, container, pod.now.at(container), next);
    }
  }
}

// Pods with the same change share a row.
Table plan_table(const ResizeRun& run) {
  Table table{{{"Workload", Column::kName},
               {"Container", Column::kName},
               {"Pods", Column::kNumber},
               {"CPU request", Column::kNumber},
               {"CPU limit", Column::kNumber},
               {"Mem request", Column::kNumber},
               {"Mem limit", Column::kNumber},
               {"Refused", Column::kNote}}};
  for (const WorkloadResize& workload : run.workloads) {
    std::map<std::string, std::pair<std::size_t, int>> rows;
    for_each_planned(workload, [&](const PlannedPod& pod, const std::string& container,
                                   const Resources& now, const Resources& next) {
      const std::string change = describe_change({{container, now}}, {{container, next}});
      auto& [index, count] = rows.try_emplace(change, table.rows.size(), 0).first->second;
      if (count++ == 0) {
        Row row{text_cell(workload.handle.key.text()), text_cell(container), {}};
        for (const ValueName value : kValueColumns) {
          const Cell after = quantity_cell(value.resource, next[value]);
          row.push_back(next[value] ? changed_from(quantity_cell(value.resource, now[value]), after)
                                    : Cell{});
        }
        row.emplace_back();
        table.rows.push_back(std::move(row));
      }
      table.rows[index][2] = count_cell(count);
      if (!pod.refusal.empty()) table.rows[index].back() = text_cell(pod.refusal, Tone::kDanger);
    });
  }
  return table;
}

Table left_table(const ResizeRun& run) {
  Table table{{{"Workload", Column::kName},
               {"Container", Column::kName},
               {"Resource"},
               {"Why", Column::kNote}}};
  for (const WorkloadResize& workload : run.workloads) {
    for (const LeftAlone& one : workload.left) {
      table.rows.push_back({text_cell(workload.handle.key.text()), text_cell(one.container),
                            text_cell(one.resource ? std::string(name_of(*one.resource)) : ""),
                            text_cell(one.reason)});
    }
  }
  return table;
}

std::string resize_verdict(const ResizeRun& run) {
  std::int64_t planned = 0;
  for (const WorkloadResize& workload : run.workloads) planned += std::ssize(workload.plan);
  if (run.workloads.empty()) {
    return run.undoes
               ? "snug has resized no pod in scope."
               : "No workload in scope may be resized. To opt one in, give it the annotation "
                 "snug/resize: \"on\", or name it under resize.workloads in the policy.";
  }
  if (!run.is_applied) {
    return planned == 0 ? "No pod would change."
                        : fmt::format("{} would change, and nothing has. Add --apply to do it.",
                                      count_of(planned, "pod"));
  }
  std::map<std::pair<std::string, std::string>, bool> is_changed;
  for (const ResizeEntry& entry : run.entries) {
    is_changed[{entry.workload.ns, entry.pod}] = !entry.is_trouble;
  }
  const auto done = std::ranges::count_if(is_changed, [](const auto& one) { return one.second; });
  if (run.undoes) return fmt::format("Put back {} of {}.", done, count_of(planned, "pod"));
  return fmt::format(
      "Resized {} of {}. New pods start as their template says, so make it last "
      "with 'snug fix'.",
      done, count_of(std::max<std::int64_t>(planned, done), "pod"));
}

Fields planned_fields(const WorkloadKey& key, const PlannedPod& pod, const std::string& container) {
  return {{"namespace", text_cell(key.ns)},    {"kind", text_cell(key.kind)},
          {"workload", text_cell(key.name)},   {"pod", text_cell(pod.pod)},
          {"container", text_cell(container)}, {"refused", text_cell(pod.refusal)}};
}

Doc resize_document(const ResizeRun& run, Table& flat) {
  Doc changes = Doc::list();
  Doc left = Doc::list();
  for (const WorkloadResize& workload : run.workloads) {
    const WorkloadKey& key = workload.handle.key;
    for_each_planned(workload, [&](const PlannedPod& pod, const std::string& container,
                                   const Resources& now, const Resources& next) {
      Fields fields = planned_fields(key, pod, container);
      Doc entry = document_of(fields);
      entry.set("current", resources_document(now));
      entry.set("next", resources_document(next));
      changes.push(std::move(entry));
      fields.emplace_back("change",
                          text_cell(describe_change({{container, now}}, {{container, next}})));
      add_flat_row(flat, std::move(fields));
    });
    for (const LeftAlone& one : workload.left) {
      left.push(Doc::map({{"namespace", key.ns},
                          {"kind", key.kind},
                          {"workload", key.name},
                          {"container", text_or_null(one.container)},
                          {"resource", one.resource ? Doc(key_of(*one.resource)) : Doc()},
                          {"reason", one.reason}}));
    }
  }
  const auto entry_document = [](const ResizeEntry& one) {
    return Doc::map({{"at", format_rfc3339(one.at)},
                     {"namespace", one.workload.ns},
                     {"kind", one.workload.kind},
                     {"workload", one.workload.name},
                     {"pod", one.pod},
                     {"reason", one.what},
                     {"note", one.text}});
  };
  return Doc::map({{"applied", run.is_applied},
                   {"undo", run.undoes},
                   {"workloads_not_opted_in", run.not_opted_in},
                   {"changes", std::move(changes)},
                   {"left_alone", std::move(left)},
                   {"actions", list_of(run.entries, entry_document)}});
}

}  // namespace

Report resize_report(const ResizeRun& run) {
  Report report{.title = "Resize", .fails = run.had_trouble()};
  const auto add = [&](const char* title, Table table) {
    if (!table.rows.empty()) report.sections.push_back({title, Tone::kStrong, {std::move(table)}});
  };
  add("The plan", plan_table(run));
  add("Left alone", left_table(run));
  Section& end = report.sections.emplace_back();
  for (const ResizeEntry& entry : run.entries) {
    if (!entry.is_trouble) continue;
    end.say(fmt::format("{} {}/{}. {}.", entry.what, entry.workload.ns, entry.pod, entry.text),
            Tone::kDanger);
  }
  end.say(resize_verdict(run));
  if (run.not_opted_in > 0 && !run.workloads.empty()) {
    end.say(fmt::format("Not opted in: {}.", count_of(run.not_opted_in, "workload")), Tone::kDim);
  }
  report.document.set("resize", resize_document(run, report.flat));
  return report;
}

}  // namespace snug
