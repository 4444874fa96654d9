#include "report/reports.h"

#include <fmt/format.h>

#include "report/views/advice.h"
#include "report/views/jobs.h"
#include "report/views/replay.h"

namespace snug {
namespace {

Cell ratio_cell(std::optional<double> ratio, Tone tone = Tone::kPlain) {
  return {Cell::Type::kCount, ratio ? fmt::format("{:.2f}x", *ratio) : "", ratio, tone};
}

Cell limits_cell(const Score& score) {
  return score.memory_limits ? amount_cell(Resource::kMemory, score.memory_limits)
                             : text_cell("not all", Tone::kDim);
}

Cell alarming(const Cell& cell) { return cell.number > 0 ? toned(cell, Tone::kCaution) : cell; }

std::vector<Section> score_sections(const Backtest& backtest) {
  Table cpu{{{"Strategy", Column::kName},
             {"Cores", Column::kNumber},
             {"vs krr", Column::kNumber, 2},
             {"Slack", Column::kNumber},
             {"Time above request", Column::kNumber},
             {"Demand above it", Column::kNumber, 1}}};
  Table memory{{{"Strategy", Column::kName},
                {"Requests", Column::kNumber},
                {"vs krr", Column::kNumber, 2},
                {"Slack", Column::kNumber},
                {"Over request", Column::kNumber},
                {"Limits", Column::kNumber},
                {"vs krr", Column::kNumber, 3},
                {"Over limit", Column::kNumber}}};
  Table nodes{{{"Strategy", Column::kName},
               {"Nodes", Column::kNumber},
               {"Hours out of memory", Column::kNumber},
               {"Too large to pack", Column::kNumber}}};
  for (const auto& [strategy, total, risk] : backtest.entrants) {
    const Cell name =
        text_cell(strategy, strategy == backtest.chosen ? Tone::kStrong : Tone::kPlain);
    const Shares shares = shares_of(total);
    const Ratios ratios = ratios_to_krr(backtest, total);
    cpu.rows.push_back({name, text_cell(fmt::format("{:.2f}", total.reserved.cpu / kCore)),
                        ratio_cell(ratios.cpu, Tone::kDim), share_cell(shares.slack.cpu),
                        share_cell(shares.cpu_time_above), share_cell(shares.cpu_demand_above)});
    Cell kills = alarming(share_cell(shares.days_above_limit));
    if (total.days_above_limit > 0) kills.text += fmt::format(" ({})", total.days_above_limit);
    memory.rows.push_back({name, amount_cell(Resource::kMemory, total.reserved.memory),
                           ratio_cell(ratios.memory, Tone::kDim), share_cell(shares.slack.memory),
                           share_cell(shares.days_above_request), limits_cell(total),
                           ratio_cell(ratios.memory_limits, Tone::kDim), kills});
    nodes.rows.push_back({name, count_cell(risk.nodes), alarming(share_cell(100 * risk.hours_out)),
                          risk.too_large > 0 ? count_cell(risk.too_large) : Cell{}});
  }
  const std::string days = fmt::format(
      "Over request and over limit are shares of {} container-days. A day over the limit is an OOM "
      "kill. vpa and mean have no rule for limits, so theirs equal the request.",
      backtest.entrants.front().total.days);
  const std::string packing = fmt::format(
      "Every replica is packed by its memory request onto nodes of {} ({}), in {} random orders. "
      "This errs high: the nodes are full, each replica counts as the busiest, and an hour's peaks "
      "count as simultaneous. It errs low if the containers fill less than a node.",
      format_memory(backtest.node_memory),
      backtest.node_from_cluster ? "the cluster's median" : "a default, as no nodes were read",
      backtest.arrangements);
  return {{.title = "CPU", .blocks = {cpu}},
          {.title = "Memory", .blocks = {memory, Paragraph{days, Tone::kDim}}},
          {.title = "Packed nodes", .blocks = {nodes, Paragraph{packing, Tone::kDim}}}};
}

// Where the chosen strategy would have brought a kill.
Section misses_section(const Backtest& backtest) {
  const std::vector<ContainerKey> keys = misses_of(backtest);
  if (keys.empty()) {
    return {
        .blocks = {Paragraph{"No container passed the limit that " + backtest.chosen + " gave it.",
                             Tone::kGood}}};
  }
  return {.title = fmt::format("Passed the limit that {} gave ({})", backtest.chosen, keys.size()),
          .blocks = {names_paragraph(keys, "-o json")}};
}

void add_left_out(Report& report, const std::string& title, const std::vector<ContainerKey>& keys) {
  if (keys.empty()) return;
  report.sections.push_back({.title = fmt::format("{} ({})", title, keys.size()),
                             .blocks = {names_paragraph(keys, "-o json")}});
}

Fields key_fields(const ContainerKey& key) {
  return {{"namespace", text_cell(key.workload.ns)},
          {"kind", text_cell(key.workload.kind)},
          {"workload", text_cell(key.workload.name)},
          {"container", text_cell(key.container)}};
}

Doc keys_document(const std::vector<ContainerKey>& keys) {
  return list_of(keys, [](const ContainerKey& key) { return document_of(key_fields(key)); });
}

Fields entrant_fields(const Backtest& backtest, const StrategyScore& entrant) {
  const Ratios ratios = ratios_to_krr(backtest, entrant.total);
  Fields fields = score_fields(entrant.total);
  fields.insert(fields.begin(), {"strategy", text_cell(entrant.name)});
  fields.insert(fields.end(), {{"cpu_request_ratio_to_krr", ratio_cell(ratios.cpu)},
                               {"memory_request_ratio_to_krr", ratio_cell(ratios.memory)},
                               {"memory_limit_ratio_to_krr", ratio_cell(ratios.memory_limits)},
                               {"nodes", count_cell(entrant.node_risk.nodes)},
                               {"node_hours_out_of_memory_percent",
                                share_cell(100 * entrant.node_risk.hours_out)},
                               {"too_large_to_pack", count_cell(entrant.node_risk.too_large)}});
  return fields;
}

Doc containers_document(const Backtest& backtest, const LoopReplay* replay) {
  Doc list = Doc::list();
  for (const ScoredContainer& container : backtest.containers) {
    Doc scores = Doc::map();
    for (std::size_t i = 0; i < container.scores.size(); ++i) {
      scores.set(backtest.entrants[i].name, document_of(score_fields(container.scores[i])));
    }
    Doc entry = with(
        document_of(key_fields(container.key)),
        {{"test_start", format_rfc3339(container.test.start)}, {"strategies", std::move(scores)}});
    if (replay != nullptr) add_timeline(entry, *replay, container.key);
    list.push(std::move(entry));
  }
  return list;
}

}  // namespace

Report backtest_report(const Backtest& backtest, const History& history, const LoopReplay* replay,
                       bool with_charts) {
  const std::optional<Window> span = data_span(history);
  const std::string opening = fmt::format(
      "{}, one replica of each. {} Each strategy learned from a container's first {} and "
      "is scored on the next {}. Slack is the share of the requests that went unused.",
      count_of(std::ssize(backtest.containers), "container"), history_in_words(history, span),
      count_of(backtest.learn_days, "day"), backtest.test_days);
  Report report{.title = "Backtest", .sections = score_sections(backtest)};
  report.sections.insert(report.sections.begin(), {.blocks = {Paragraph{opening, Tone::kDim}}});
  report.sections.push_back(misses_section(backtest));
  add_left_out(report, "Too short to score", backtest.too_short);
  add_left_out(report, "Not scored, because the read failed", backtest.unread);

  Doc strategies = Doc::list();
  for (const StrategyScore& entrant : backtest.entrants) {
    const Fields fields = entrant_fields(backtest, entrant);
    strategies.push(document_of(fields));
    add_flat_row(report.flat, fields);
  }
  Doc result = Doc::map({{"learn_days", backtest.learn_days},
                         {"test_days", backtest.test_days},
                         {"scored", backtest.containers.size()},
                         {"node_memory_bytes", backtest.node_memory},
                         {"node_from_cluster", backtest.node_from_cluster},
                         {"strategies", strategies},
                         {"too_short", keys_document(backtest.too_short)},
                         {"read_failed", keys_document(backtest.unread)},
                         {"containers", containers_document(backtest, replay)}});
  if (replay != nullptr) {
    result.set("continuous", replay_document(*replay));
    report.flat = flat_replay(*replay);
    std::ranges::move(replay_sections(*replay, history, with_charts),
                      std::back_inserter(report.sections));
  }
  report.history_notes = {history_in_words(history, span)};
  add_history_keys(report.document, history, span);
  report.document.set("backtest", std::move(result));
  return report;
}

}  // namespace snug
