#include "report/views/ledger.h"

#include <fmt/format.h>

#include "report/views/advice.h"
#include "report/views/jobs.h"
#include "resize/ledger.h"

namespace snug {
namespace {

// The newest first.
std::vector<std::pair<const Advice*, const LedgerEntry*>> ledger_of(AdviceRows rows,
                                                                    const ClusterState& state) {
  std::vector<std::pair<const Advice*, const LedgerEntry*>> all;
  for (const Advice* row : rows) {
    const auto found = state.ledger.find(row->key);
    if (found == state.ledger.end()) continue;
    for (const LedgerEntry& entry : found->second) all.emplace_back(row, &entry);
  }
  std::ranges::stable_sort(all, std::greater(), [](const auto& one) { return one.second->at; });
  return all;
}

Cell step_cell(ValueName value, const Resources& from, const Resources& to) {
  if (!from[value] && !to[value]) return {};
  return changed_from(quantity_cell(value.resource, from[value]),
                      quantity_cell(value.resource, to[value]));
}

Table drift_table(AdviceRows rows, const ClusterState& state) {
  Table table{{{"Workload", Column::kName},
               {"Container", Column::kName},
               {"Pods", Column::kNumber},
               {"CPU request", Column::kNumber},
               {"CPU limit", Column::kNumber},
               {"Mem request", Column::kNumber},
               {"Mem limit", Column::kNumber}}};
  for (const Advice* row : rows) {
    for (const Drift& drift : drift_of(*row, state)) {
      Row cells{text_cell(row->key.workload.text()), text_cell(row->key.container),
                count_cell(drift.pods)};
      for (const ValueName value : kValueColumns)
        cells.push_back(step_cell(value, row->current, drift.size));
      table.add_row(row->key, std::move(cells));
    }
  }
  return table;
}

std::string reservation_in_words(const Total& change) {
  const auto part = [&](Resource which) {
    return (change[which] < 0 ? "-" : "+") + format_amount(which, std::abs(change[which]));
  };
  return part(Resource::kCpu) + ", " + part(Resource::kMemory);
}

Table ledger_table(AdviceRows rows, const ClusterState& state, const std::string& currency) {
  Table table{{{"Workload", Column::kName},
               {"Container", Column::kName},
               {"When"},
               {"By"},
               {"CPU request", Column::kNumber},
               {"Mem request", Column::kNumber},
               {"Predicted", Column::kNumber},
               {"Followed", Column::kNumber},
               {"Kills", Column::kNumber},
               {"Throttled", Column::kNumber},
               {"Verdict", Column::kNote}}};
  for (const auto& [row, entry] : ledger_of(rows, state)) {
    const auto worth = [&, &one = *entry](const Total& change) {
      const Money money = monthly_value(change, one);
      return text_cell(reservation_in_words(change) +
                       (money ? ", " + with_sign(money_cell(money, currency)).text : ""));
    };
    const auto share = [](std::optional<double> part) {
      return share_cell(part ? std::optional(100 * *part) : std::nullopt);
    };
    const std::string miss = miss_of(*entry);
    table.add_row(
        row->key,
        {text_cell(row->key.workload.text()), text_cell(row->key.container),
         text_cell(format_time(entry->at)), text_cell(entry->is_resize ? "resize" : "rollout"),
         step_cell({Resource::kCpu, false}, entry->before, entry->after),
         step_cell({Resource::kMemory, false}, entry->before, entry->after),
         worth(predicted_change(*entry)), worth(observed_change(*entry)), count_cell(entry->kills),
         changed_from(share(entry->throttled_before), share(entry->throttled_after)),
         !miss.empty() ? text_cell("Missed: " + miss, Tone::kDanger)
         : entry->was_advised
             ? text_cell("As predicted, over " + format_duration(entry->until - entry->at),
                         Tone::kGood)
             : text_cell("Not what snug advised", Tone::kCaution)});
  }
  return table;
}

Doc outcome_document(const Total& change, const LedgerEntry& entry) {
  return Doc::map({{"cpu_millicores", change.cpu},
                   {"memory_bytes", change.memory},
                   {"monthly_change", monthly_value(change, entry)}});
}

}  // namespace

bool has_resizes(const ClusterState& state) {
  return !state.ledger.empty() || std::ranges::any_of(state.workloads(), [](const Workload* one) {
    return has_resized_pods(*one);
  });
}

std::vector<Section> resizes_sections(AdviceRows rows, const ClusterState& state,
                                      const std::string& currency) {
  std::vector<Section> sections;
  const auto add = [&](const char* title, const char* text, Table table) {
    if (table.rows.empty()) return;
    sections.push_back({.title = title, .blocks = {Paragraph{text, Tone::kDim}, std::move(table)}});
  };
  add("Pods that differ from their template",
      "From the template to what runs. A new pod starts as its template says, and 'snug fix' "
      "writes "
      "the lasting number there.",
      drift_table(rows, state));
  add("The ledger",
      "Each change, the reservation and the money a month that snug predicted, and what followed "
      "for a week or until the next change.",
      ledger_table(rows, state, currency));
  return sections;
}

Doc drift_document(AdviceRows rows, const ClusterState& state) {
  Doc all = Doc::list();
  for (const Advice* row : rows) {
    for (const Drift& drift : drift_of(*row, state)) {
      all.push(with(about(row->key.workload), {{"container", row->key.container},
                                               {"pods", drift.pods},
                                               {"template", resources_document(row->current)},
                                               {"running", resources_document(drift.size)}}));
    }
  }
  return all;
}

Doc ledger_document(AdviceRows rows, const ClusterState& state) {
  return list_of(ledger_of(rows, state), [](const auto& one) {
    const LedgerEntry& entry = *one.second;
    return with(about(one.first->key.workload),
                {{"container", one.first->key.container},
                 {"at", format_rfc3339(entry.at)},
                 {"by", entry.is_resize ? "resize" : "rollout"},
                 {"before", resources_document(entry.before)},
                 {"after", resources_document(entry.after)},
                 {"advised", entry.was_advised},
                 {"predicted", outcome_document(predicted_change(entry), entry)},
                 {"followed", with(outcome_document(observed_change(entry), entry),
                                   {{"until", format_rfc3339(entry.until)},
                                    {"kills", entry.kills},
                                    {"throttled_before", rounded(entry.throttled_before, 4)},
                                    {"throttled", rounded(entry.throttled_after, 4)},
                                    {"reverts", entry.reverts}})},
                 {"miss", text_or_null(miss_of(entry))}});
  });
}

}  // namespace snug
