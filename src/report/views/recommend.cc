#include <fmt/format.h>

#include <set>

#include <algorithm>
#include <vector>
#include "base/text.h"
#include "base/time.h"
#include "report/views/advice.h"
#include "report/views/inputs.h"
#include "report/views/jobs.h"
#include "report/views/money.h"

namespace snug {
namespace {

Doc window_document(Window window) {
  return Doc::map({{"start", format_rfc3339(window.start)}, {"end", format_rfc3339(window.end)}});
}

struct GroupWords {
  const char* title;
  const char* status;  // For one row.
  Tone tone;           // Of the status.
};

// In the order of AdviceGroup.
constexpr GroupWords kGroupWords[] = {
    {"In danger: being killed, crashing or throttled", "Being hurt", Tone::kDanger},
    {"In danger: not hurt yet", "At risk", Tone::kCaution},
    {"Requesting more than they need", "Oversized", Tone::kGood},
    {"Requesting too little, or nothing", "Undersized", Tone::kCaution},
    {"Filling the Fargate size that is paid for", "Fills its size", Tone::kPlain},
    {"Changes that are held back", "Held", Tone::kPlain},
    {"Only the limits change", "Limits only", Tone::kPlain},
    {"Suggested", "Suggested", Tone::kPlain},
    {"No change needed", "No change", Tone::kDim},
    {"No suggestion", "No suggestion", Tone::kDim},
};

Section opening(AdviceRows rows, const std::string& history) {
  std::set<WorkloadKey> workloads;
  for (const Advice* advice : rows) workloads.insert(advice->key.workload);
  std::string text = fmt::format("{} in {}. {}", count_of(std::ssize(rows), "container"),
                                 count_of(std::ssize(workloads), "workload"), history);
  if (std::ranges::none_of(rows, &Advice::current_known)) {
    text += " Current values are not known: add --context, or files with -f, to compare with them.";
  }
  return {.blocks = {Paragraph{text, Tone::kDim}}};
}

void add_group(std::vector<Section>& sections, AdviceRows rows, const Pricing& pricing) {
  const AdviceGroup group = group_of(*rows.front());
  const GroupWords& words = kGroupWords[static_cast<int>(group)];
  Section section{.title = fmt::format("{} ({})", words.title, rows.size()),
                  .tone = group <= AdviceGroup::kAtRisk ? words.tone : Tone::kStrong,
                  .is_listed = true};
  if (group != AdviceGroup::kNoNumber) {
    section.blocks.emplace_back(advice_table(rows, pricing));
    if (group == AdviceGroup::kHeld) {
      section.say("'snug explain' and -o wide say when each can be made.", Tone::kDim);
    }
    sections.push_back(std::move(section));
    return;
  }
  section.length = Section::Length::kBrief;
  section.blocks = grouped_by_reason(rows);
  sections.push_back(section);
  section.length = Section::Length::kDetailed;
  section.blocks = {reasons_table(rows)};
  sections.push_back(std::move(section));
}

}  // namespace

void add_history_keys(Doc& document, const History& history, std::optional<Window> span) {
  document.set("source", history.source);
  document.set("window", window_document(history.window));
  document.set("data_span", span ? window_document(*span) : Doc());
}

std::string history_in_words(const History& history, std::optional<Window> span) {
  const Window asked = history.window;
  if (!span) {
    return fmt::format("No history of these containers from {} to {} was read from {}.",
                       format_time(asked.start), format_time(asked.end), history.source);
  }
  const std::string found = format_duration(span->end - span->start);
  const std::string whole = format_duration(asked.end - asked.start);
  return fmt::format("History from {} to {}{}, read from {}.", format_time(span->start),
                     format_time(span->end), found == whole ? "" : fmt::format(" ({})", found),
                     history.source);
}

Cell status_cell(const Advice& advice) {
  const GroupWords& words = kGroupWords[static_cast<int>(group_of(advice))];
  return text_cell(words.status, words.tone);
}

std::vector<Section> recommend_frame_sections(const Analysis& analysis) {
  const auto& [rows, totals, money] = *analysis.ranking;
  const History& history = analysis.state->history;
  std::vector sections{opening(rows, history.is_absent()
                                         ? "No history was read."
                                         : history_in_words(history, analysis.advice.data_span))};
  if (!analysis.is_overview) say_inputs(sections.front(), analysis.state->inputs);
  sections.push_back(totals_section(totals));
  add_money_section(sections, money, analysis.advice.pricing);
  return sections;
}

std::vector<Section> recommend_sections(const Analysis& analysis) {
  const std::vector<const Advice*>& rows = analysis.ranking->rows;
  std::vector<Section> frame = recommend_frame_sections(analysis);
  std::vector sections{std::move(frame.front())};
  for (auto first = rows.begin(); first != rows.end();) {
    const AdviceGroup group = group_of(**first);
    const auto last = std::find_if(
        first, rows.end(), [&](const Advice* advice) { return group_of(*advice) != group; });
    add_group(sections, {first, last}, analysis.advice.pricing);
    first = last;
  }
  if (Table evidence = evidence_table(rows); !evidence.rows.empty()) {
    sections.push_back(
        {.title = "Evidence", .length = Section::Length::kDetailed, .is_listed = true});
    sections.back().blocks.emplace_back(std::move(evidence));
  }
  std::move(frame.begin() + 1, frame.end(), std::back_inserter(sections));
  return sections;
}

}  // namespace snug
