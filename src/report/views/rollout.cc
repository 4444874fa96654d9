#include "report/views/rollout.h"

#include <fmt/format.h>

#include "report/views/findings.h"
#include "report/views/rollout_data.h"

namespace snug {
namespace {

using Kind = Column::Kind;

// "a → b", or one dim value if both read the same.
Cell change_cell(const Cell& before, Cell after) {
  if (before.text == after.text) return toned(after, Tone::kDim);
  after.before = before.text;
  return after;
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

// `field` picks the requests or the limits.
Cell resource_cell(const ContainerChange& container, Amounts Resources::*field, Resource which) {
  const auto side = [&](const std::optional<Resources>& resources, const char* otherwise) {
    return resources ? quantity_cell(which, ((*resources).*field)[which]) : text_cell(otherwise);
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
      resource_cell(container, &Resources::requests, Resource::kCpu),
      resource_cell(container, &Resources::limits, Resource::kCpu),
      resource_cell(container, &Resources::requests, Resource::kMemory),
      resource_cell(container, &Resources::limits, Resource::kMemory),
      used(Resource::kCpu),
      used(Resource::kMemory),
      may_be_throttled ? measured_cell(throttled, share_cell) : Cell{},
      trouble_cell(container.oom_kills),
      trouble_cell(container.restarts),
      workload.pending.before + workload.pending.after > 0 ? counts_cell(workload.pending) : Cell{},
      toned(text_cell(format_duration(workload.history_after)), Tone::kDim)};
}

bool is_worth_a_row(const Rollout& rollout, const WorkloadChange& workload) {
  return workload.rolled_out || workload.replicas.differs() || workload.pending.differs() ||
         std::ranges::count(rollout.findings, workload.key, &Finding::workload) > 0;
}

Section workloads_section(const Rollout& rollout) {
  Table table{.columns = {{"Workload", Kind::kName},
                          {"Container", Kind::kName},
                          {"Pods", Kind::kNumber},
                          {"CPU request", Kind::kNumber},
                          {"CPU limit", Kind::kNumber},
                          {"Mem request", Kind::kNumber},
                          {"Mem limit", Kind::kNumber},
                          {"CPU used", Kind::kNumber, 5, true},
                          {"Mem used", Kind::kNumber, 5, true},
                          {"Throttled", Kind::kNumber, 1},
                          {"OOM kills", Kind::kNumber, 2},
                          {"Restarts", Kind::kNumber, 3},
                          {"Pending", Kind::kNumber, 4},
                          {"History after", Kind::kNumber, 6, true}}};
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
  Table table{.columns = {{"Pool", Kind::kName},
                          {"Nodes", Kind::kNumber},
                          {"CPU requested", Kind::kNumber},
                          {"CPU used", Kind::kNumber},
                          {"Mem requested", Kind::kNumber},
                          {"Mem used", Kind::kNumber}}};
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
  if (!rollout.whole_cluster) {
    section.blocks.emplace_back(Paragraph{"Only the workloads in scope are counted.", Tone::kDim});
  }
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
  add_findings(report, rollout.findings, fail_on);
  report.sections.push_back({.blocks = {verdict_of(rollout)}});
  report.document.set("rollout", rollout_document(rollout));
  return report;
}

}  // namespace snug
