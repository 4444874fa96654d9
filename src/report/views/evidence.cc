#include "report/views/advice.h"

#include <fmt/format.h>

#include <cmath>

namespace snug {
namespace {

Cell measured_cell(Resource which, double amount, bool known) {
  const double shown = which == Resource::kCpu ? amount : std::round(amount);
  return amount_cell(which, known ? std::optional(shown) : std::nullopt);
}

// Those that are alike in JSON and CSV.
Fields plain_fields(const Advice& advice) {
  const Evidence& evidence = advice.evidence;
  Fields fields = {{"confidence", confidence_cell(advice)},
                   {"cpu_request_set_by", text_cell(evidence.request_set_by.cpu.text)},
                   {"cpu_limit_set_by", text_cell(evidence.limit_set_by.cpu.text)},
                   {"memory_request_set_by", text_cell(evidence.request_set_by.memory.text)},
                   {"memory_limit_set_by", text_cell(evidence.limit_set_by.memory.text)},
                   {"pods_seen", count_cell(evidence.pods)}};
  for (const Resource which : kResources) {
    const auto add = [&](std::string_view name, double amount, bool known) {
      fields.emplace_back(fmt::format("{}_{}_{}", name, key_of(which), unit_of(which)),
                          measured_cell(which, amount, known));
    };
    add("quietest_pod", evidence.quietest[which], evidence.busiest[which] > 0);
    add("busiest_pod", evidence.busiest[which], evidence.busiest[which] > 0);
    add("startup_peak", evidence.startup_peak[which], evidence.startup_peak[which] > 0);
  }
  const auto& growth = evidence.memory_growth_per_day;
  fields.emplace_back("memory_growth_bytes_per_day",
                      measured_cell(Resource::kMemory, growth.value_or(0), growth.has_value()));
  fields.emplace_back(
      "throttled_percent",
      share_cell(evidence.throttled ? std::optional(100 * *evidence.throttled) : std::nullopt));
  return fields;
}

// "CPU 20m, memory 1Gi", without the parts that `words` leaves empty.
template <typename Words>
std::string for_both(Words words) {
  std::vector<std::string> parts;
  for (const Resource which : kResources) {
    const std::string text = words(which);
    if (!text.empty()) parts.push_back(fmt::format("{} {}", name_of(which), text));
  }
  return join(parts, ", ");
}

std::string spread_words(const Evidence& evidence) {
  if (evidence.pods < 2) return "";
  return for_both([&](Resource which) {
    if (evidence.busiest[which] <= 0) return std::string();
    return format_amount(which, evidence.quietest[which]) + " to " +
           format_amount(which, evidence.busiest[which]);
  });
}

std::string startup_words(const Evidence& evidence) {
  return for_both([&](Resource which) {
    const double peak = evidence.startup_peak[which];
    return peak > 0 ? format_amount(which, peak) : "";
  });
}

std::string holdout_words(const Score& score) {
  return fmt::format(
      "CPU above the request {} of the time; memory above the request on {} of {}, and above the "
      "limit on {}",
      share_cell(shares_of(score).cpu_time_above).text, score.days_above_request,
      count_of(score.days, "day"), score.days_above_limit);
}

std::string kill_words(const std::vector<Kill>& kills) {
  if (kills.empty()) return "";
  const Timestamp last = kills.back().at;
  return std::to_string(kills.size()) + (last == 0 ? "" : ", last at " + format_time(last));
}

}  // namespace

Doc evidence_document(const Advice& advice) {
  const Evidence& evidence = advice.evidence;
  Doc kills = Doc::list();
  for (const Kill& kill : evidence.kills) {
    kills.push(Doc::map({{"at", kill.at == 0 ? Doc() : format_rfc3339(kill.at)},
                         {"pod", kill.pod},
                         {"memory_limit_bytes", kill.limit}}));
  }
  Doc document = document_of(plain_fields(advice));
  document.set("confidence_reason", text_or_null(evidence.confidence_reason));
  document.set("oom_kills", std::move(kills));
  document.set("holdout", evidence.holdout ? document_of(score_fields(*evidence.holdout)) : Doc());
  return document;
}

Fields evidence_fields(const Advice& advice) {
  const Evidence& evidence = advice.evidence;
  const bool has_peak = advice.usage && advice.usage->memory_max;
  Fields fields = plain_fields(advice);
  fields.emplace_back("memory_max_at",
                      text_cell(has_peak ? format_rfc3339(advice.usage->memory_max_at) : ""));
  fields.emplace_back("oom_kills", count_cell(evidence.kills.size()));
  for (auto& [name, cell] : score_fields(evidence.holdout.value_or(Score{}))) {
    if (!is_one_of(name, {"cpu_time_above_request_percent", "days", "days_above_request",
                          "days_above_limit"})) {
      continue;
    }
    fields.emplace_back("holdout_" + name, evidence.holdout ? cell : Cell{.type = cell.type});
  }
  return fields;
}

Cell confidence_cell(const Advice& advice) {
  if (!advice.suggested) return {};
  const Confidence confidence = advice.evidence.confidence;
  return text_cell(std::string(name_of(confidence)),
                   confidence == Confidence::kLow ? Tone::kCaution : Tone::kDim);
}

std::vector<std::pair<std::string, std::string>> evidence_in_words(const Advice& advice) {
  const Evidence& evidence = advice.evidence;
  const Usage usage = advice.usage.value_or(Usage{});
  std::vector<std::pair<std::string, std::string>> topics = {
      {"Confidence", advice.suggested ? fmt::format("{} ({})", name_of(evidence.confidence),
                                                    evidence.confidence_reason)
                                      : ""},
      {"Memory peak", usage.memory_max ? fmt::format("{} at {}", format_memory(*usage.memory_max),
                                                     format_time(usage.memory_max_at))
                                       : ""},
      {"Among pods", spread_words(evidence)},
      {std::string(kHoldoutTopic), evidence.holdout ? holdout_words(*evidence.holdout)
                                   : advice.suggested
                                       ? "not tested, which takes over 2 days of history"
                                       : ""},
      {"Throttled",
       evidence.throttled ? share_cell(100 * *evidence.throttled).text + " of periods" : ""},
      {"Start-up peak", startup_words(evidence)},
      {"OOM kills", kill_words(evidence.kills)},
  };
  std::erase_if(topics, [](const auto& topic) { return topic.second.empty(); });
  return topics;
}

Table evidence_table(AdviceRows rows) {
  Table table{{{"Workload", Column::kName},
               {"Container", Column::kName},
               {"Days", Column::kNumber},
               {"Evidence", Column::kNote}}};
  for (const Advice* row : rows) {
    const Advice& advice = *row;
    if (!advice.usage && !advice.suggested) continue;
    std::vector<std::string> sentences;
    for (const auto& [topic, words] : evidence_in_words(advice)) {
      sentences.push_back(fmt::format("{}: {}.", topic, words));
    }
    const auto add_rules = [&](std::string_view side, const PerResource<SetBy>& set_by) {
      const std::string rules = for_both([&](Resource which) {
        return set_by[which].text.empty() ? "" : "(" + set_by[which].text + ")";
      });
      if (!rules.empty()) sentences.push_back(fmt::format("{}: {}.", side, rules));
    };
    add_rules("Requests", advice.evidence.request_set_by);
    add_rules("Limits", advice.evidence.limit_set_by);
    table.rows.push_back({text_cell(advice.key.workload.text()), text_cell(advice.key.container),
                          advice.usage ? count_cell(advice.usage->days) : Cell{},
                          text_cell(join(sentences, " "), Tone::kDim)});
  }
  return table;
}

}  // namespace snug
