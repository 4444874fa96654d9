#include "report/reports.h"

#include <fmt/format.h>

#include "compare/compare.h"
#include "report/views/advice.h"
#include "report/views/jobs.h"

namespace snug {
namespace {

template <typename Value, typename ToDoc>
Doc both_sides(const Sides<Value>& change, ToDoc to_doc) {
  return Doc::map({{"before", to_doc(change.before)}, {"after", to_doc(change.after)}});
}

template <typename Value>
Doc both_sides(const Sides<Value>& change) {
  return both_sides(change, [](const Value& value) { return Doc(value); });
}

// To two decimals.
Doc measured(const Measured& change, double scale = 1) {
  return both_sides(change, [&](std::optional<double> value) {
    return value ? rounded(*value * scale, 2) : Doc();
  });
}

Doc container_change(const ContainerChange& container) {
  return Doc::map({{"container", container.name},
                   {"resources", both_sides(container.resources, resources_document)},
                   {"cpu_used_millicores", measured(container.used.cpu)},
                   {"memory_used_bytes", measured(container.used.memory)},
                   {"throttled_percent", measured(container.throttled, 100)},
                   {"new_oom_kills", container.oom_kills},
                   {"new_child_oom_kills", container.child_kills},
                   {"new_restarts", container.restarts}});
}

Doc workload_change(const WorkloadChange& workload) {
  return with(about(workload.key),
              {{"rolled_out", workload.rolled_out},
               {"since", format_rfc3339(workload.since)},
               {"minutes_after", workload.history_after / kMinute},
               {"same_hours", workload.same_hours},
               {"replicas", both_sides(workload.replicas)},
               {"mean_replicas", measured(workload.mean_replicas)},
               {"pending", both_sides(workload.pending)},
               {"new_evictions", workload.evictions.size()},
               {"containers", list_of(workload.containers, container_change)}});
}

Doc pool_change(const PoolChange& pool) {
  return Doc::map({{"name", pool.name},
                   {"nodes", both_sides(pool.nodes)},
                   {"cpu_allocatable_millicores", both_sides(pool.allocatable.cpu)},
                   {"cpu_requested_millicores", both_sides(pool.requested.cpu)},
                   {"cpu_used_millicores", measured(pool.used.cpu)},
                   {"memory_allocatable_bytes", both_sides(pool.allocatable.memory)},
                   {"memory_requested_bytes", both_sides(pool.requested.memory)},
                   {"memory_used_bytes", measured(pool.used.memory)}});
}

Doc rollout_document(const Rollout& rollout) {
  return Doc::map({{"verdict", name_of(rollout.verdict)},
                   {"at", both_sides(rollout.at, format_rfc3339)},
                   {"pools", list_of(rollout.pools, pool_change)},
                   {"workloads", list_of(rollout.workloads, workload_change)}});
}

// "a → b", or one dim value if both read the same.
Cell change_cell(const Cell& before, const Cell& after) {
  return before.text == after.text ? toned(after, Tone::kDim) : changed_from(before, after);
}

Cell counts_cell(Sides<int> counts) {
  return change_cell(count_cell(counts.before), count_cell(counts.after));
}

template <typename ToCell>
Cell measured_cell(const Measured& values, ToCell to_cell) {
  const auto side = [&](std::optional<double> value) {
    return value ? to_cell(*value) : text_cell("unknown");
  };
  return change_cell(side(values.before), side(values.after));
}

Cell share_cell(double share) { return percent_cell(share * 100); }

Cell trouble_cell(int count) {
  return count > 0 ? toned(count_cell(count), Tone::kDanger) : Cell{};
}

Cell resource_cell(const ContainerChange& container, ValueName value) {
  const auto side = [&](const std::optional<Resources>& resources, const char* otherwise) {
    return resources ? quantity_cell(value.resource, (*resources)[value]) : text_cell(otherwise);
  };
  return change_cell(side(container.resources.before, "new"),
                     side(container.resources.after, "gone"));
}

Row container_row(const WorkloadChange& workload, const ContainerChange& container) {
  const auto used = [&](Resource which) {
    return measured_cell(container.used[which],
                         [&](double amount) { return amount_cell(which, amount); });
  };
  const Measured& throttled = container.throttled;
  const auto& now = container.resources.after;
  const bool may_be_throttled = now && (now->limits.cpu || throttled.before > 0);
  return {
      text_cell(workload.key.text()),
      text_cell(container.name),
      counts_cell(workload.replicas),
      resource_cell(container, {Resource::kCpu, false}),
      resource_cell(container, {Resource::kCpu, true}),
      resource_cell(container, {Resource::kMemory, false}),
      resource_cell(container, {Resource::kMemory, true}),
      used(Resource::kCpu),
      used(Resource::kMemory),
      may_be_throttled ? measured_cell(throttled, share_cell) : Cell{},
      trouble_cell(container.oom_kills),
      trouble_cell(container.restarts),
      workload.pending.before + workload.pending.after > 0 ? counts_cell(workload.pending) : Cell{},
      text_cell(format_duration(workload.history_after), Tone::kDim)};
}

bool is_worth_a_row(const Rollout& rollout, const WorkloadChange& workload) {
  return workload.rolled_out || workload.replicas.differs() || workload.pending.differs() ||
         std::ranges::count(rollout.findings, workload.key, &Finding::workload) > 0;
}

Section workloads_section(const Rollout& rollout) {
  Table table{.columns = {{"Workload", Column::kName},
                          {"Container", Column::kName},
                          {"Pods", Column::kNumber},
                          {"CPU request", Column::kNumber},
                          {"CPU limit", Column::kNumber},
                          {"Mem request", Column::kNumber},
                          {"Mem limit", Column::kNumber},
                          {"CPU used", Column::kNumber, 5, true},
                          {"Mem used", Column::kNumber, 5, true},
                          {"Throttled", Column::kNumber, 1},
                          {"OOM kills", Column::kNumber, 2},
                          {"Restarts", Column::kNumber, 3},
                          {"Pending", Column::kNumber, 4},
                          {"History after", Column::kNumber, 6, true}}};
  int shown = 0;
  for (const WorkloadChange& workload : rollout.workloads) {
    if (!is_worth_a_row(rollout, workload)) continue;
    ++shown;
    for (const ContainerChange& own : workload.containers) {
      table.rows.push_back(container_row(workload, own));
    }
  }
  Section section{.title = fmt::format("Changed ({} of {})", shown,
                                       count_of(std::ssize(rollout.workloads), "workload"))};
  if (shown > 0) section.blocks = {std::move(table)};
  return section;
}

Section pools_section(const Rollout& rollout) {
  Table table{.columns = {{"Pool", Column::kName},
                          {"Nodes", Column::kNumber},
                          {"CPU requested", Column::kNumber},
                          {"CPU used", Column::kNumber},
                          {"Mem requested", Column::kNumber},
                          {"Mem used", Column::kNumber}}};
  for (const PoolChange& pool : rollout.pools) {
    Row& row = table.rows.emplace_back(Row{text_cell(pool.name), counts_cell(pool.nodes)});
    for (const Resource which : kResources) {
      const auto& [before, after] = pool.requested[which];
      for (const Measured& amounts : {Measured{before, after}, pool.used[which]}) {
        Sides<Cell> cells;
        for (const Side side : kSides) {
          const std::int64_t room = pool.allocatable[which][side];
          cells[side] = room == 0        ? text_cell("no nodes")
                        : !amounts[side] ? text_cell("unknown")
                                         : share_cell(*amounts[side] / room);
        }
        row.push_back(change_cell(cells.before, cells.after));
      }
    }
  }
  Section section{.title = "Node pools, as shares of allocatable", .blocks = {std::move(table)}};
  if (!rollout.whole_cluster) section.say("Only the workloads in scope are counted.", Tone::kDim);
  return section;
}

Paragraph opening(const Rollout& rollout) {
  std::string text =
      fmt::format("From {} to {}.", format_time(rollout.at.before), format_time(rollout.at.after));
  if (std::ranges::any_of(rollout.workloads, &WorkloadChange::same_hours)) {
    text += " Usage is of all pods together, and is compared with the same hours of earlier days.";
  } else if (rollout.verdict != Verdict::kUndecided) {
    text +=
        " No earlier day covers these hours, so the usage of all pods is compared with the time "
        "just before.";
  }
  return {text, Tone::kDim};
}

Paragraph verdict_of(const Rollout& rollout) {
  if (rollout.verdict == Verdict::kRegression) return {"There is a regression.", Tone::kDanger};
  if (rollout.verdict == Verdict::kNoRegression) return {"No regression.", Tone::kGood};
  return {"Undecided: some of it could not be judged.", Tone::kCaution};
}

}  // namespace

Report rollout_report(const Rollout& rollout, std::optional<Severity> fail_on) {
  Report report{.title = "What the rollout changed",
                .sections = {{.blocks = {opening(rollout)}}, workloads_section(rollout)}};
  if (!rollout.pools.empty()) report.sections.push_back(pools_section(rollout));
  add_findings(report, rollout.findings);
  report.fails = fails(rollout.findings, fail_on);
  report.rollout = std::make_shared<Rollout>(rollout);
  report.sections.push_back({.blocks = {verdict_of(rollout)}});
  report.document.set("rollout", rollout_document(rollout));
  return report;
}

}  // namespace snug
