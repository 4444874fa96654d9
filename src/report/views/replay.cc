#include "report/views/replay.h"

#include <fmt/format.h>

#include "report/views/advice.h"

namespace snug {
namespace {

constexpr std::size_t kMostReplayCharts = 50;

std::optional<double> percent_above(const ReplayScore& score, Resource which) {
  if (score.minutes[which] == 0) return std::nullopt;
  return 100.0 * static_cast<double>(score.minutes_above[which]) /
         static_cast<double>(score.minutes[which]);
}

Cell resizes_cell(const ReplayScore& score) {
  const double each = score.days > 0 ? score.resizes / score.days : 0;
  return {Cell::Type::kCount, fmt::format("{:.2f}", each), each};
}

Fields replay_fields(Sizer sizer, const ReplayScore& score, const std::string& currency) {
  return {{"sizer", text_cell(std::string(name_of(sizer)))},
          {"cpu_request_millicores", amount_cell(Resource::kCpu, score.reserved.cpu)},
          {"memory_request_bytes", amount_cell(Resource::kMemory, score.reserved.memory)},
          {"memory_limit_bytes", amount_cell(Resource::kMemory, score.memory_limits)},
          {"monthly_cost", score.monthly ? money_cell(score.monthly, currency) : Cell{}},
          {"cpu_time_above_percent", share_cell(percent_above(score, Resource::kCpu))},
          {"memory_time_above_percent", share_cell(percent_above(score, Resource::kMemory))},
          {"kills", count_cell(score.kills)},
          {"resizes_a_day", resizes_cell(score)}};
}

Chart steps_chart(const ContainerKey& key, const SizeSteps& timeline, const Summary& summary,
                  Resource which) {
  const bool is_cpu = which == Resource::kCpu;
  Chart chart{.title = fmt::format("{}: {}", key.text(), name_of(which)),
              .resource = which,
              .window = {timeline.front().at / kHour * kHour, timeline.front().at},
              .series = {{is_cpu ? "hourly mean" : "peak"}}};
  for (const Period& period : summary.periods) {
    if (period.start() < chart.window.start || period.start() > timeline.front().at + 7 * kDay)
      continue;
    chart.series[0].points.push_back(
        {period.start(), period.end(), is_cpu ? period.cpu_mean : period.memory_peak});
    chart.window.end = period.end();
  }
  for (const bool is_limit : {true, false}) {
    if (!(timeline.front().size[{which, is_limit}] > 0)) continue;
    Chart::Line& line = chart.lines.emplace_back(
        Chart::Line{is_limit ? "limit" : "request", *timeline.back().size[{which, is_limit}],
                    is_limit ? Tone::kCaution : Tone::kGood});
    for (const SizeStep& step : timeline)
      line.steps.emplace_back(step.at, *step.size[{which, is_limit}]);
  }
  return chart;
}

// Those with a kill first, and then the largest.
Section steps_section(const LoopReplay& replay, const History& history) {
  std::vector<const std::pair<const ContainerKey, ReplayedContainer>*> shown;
  for (const auto& entry : replay.containers) shown.push_back(&entry);
  std::ranges::stable_sort(shown, std::greater(), [](const auto* entry) {
    const ReplayScore& score = entry->second.scores.at(Sizer::kLoop);
    return std::pair(score.kills, score.reserved.memory);
  });
  Section section{.title = "The loop's steps"};
  if (shown.size() > kMostReplayCharts) {
    shown.resize(kMostReplayCharts);
    section.say(fmt::format("The {} with kills or the most memory. --workload shows any other.",
                            kMostReplayCharts),
                Tone::kDim);
  }
  for (const auto* entry : shown) {
    const SummaryPointer summary = history.find(entry->first);
    if (!summary) continue;
    for (const Resource which : kResources) {
      section.blocks.emplace_back(
          steps_chart(entry->first, entry->second.timeline, *summary, which));
    }
  }
  return section;
}

}  // namespace

std::vector<Section> replay_sections(const LoopReplay& replay, const History& history,
                                     bool with_charts) {
  Table table{{{"Sized by", Column::kName},
               {"CPU", Column::kNumber},
               {"Memory", Column::kNumber},
               {"Limits", Column::kNumber, 1},
               {"A month", Column::kNumber},
               {"CPU above", Column::kNumber},
               {"Memory above", Column::kNumber},
               {"Kills", Column::kNumber},
               {"Resizes a day", Column::kNumber}}};
  for (const auto& [sizer, score] : replay.totals) {
    table.rows.push_back(mapped(replay_fields(sizer, score, replay.currency),
                                [](const auto& field) { return field.second; }));
    if (sizer == Sizer::kLoop) table.rows.back()[0].tone = Tone::kStrong;
  }
  Section scores{.title = "Resized as it ran", .blocks = {table}};
  scores.say(
      "continuous is what 'snug serve --resize' would have done, knowing only the past at each "
      "minute. It heeds every hold, and adds no request that is unset. fixed is one size, learned "
      "from the earlier days, and vpa is the VPA's rule with limits equal to requests. Those two "
      "heed no hold. Requests are one replica's mean, and money is of all replicas on priced "
      "nodes. "
      "Above is the share of time over the request, a kill is a day over the limit, and resizes "
      "are "
      "for each container.",
      Tone::kDim);
  std::vector<Section> sections{std::move(scores)};

  std::vector<ContainerKey> killed;
  std::vector<ContainerKey> left;
  for (const auto& [key, container] : replay.containers) {
    if (container.scores.at(Sizer::kLoop).kills > 0) killed.push_back(key);
    if (!container.left_because.empty()) left.push_back(key);
  }
  for (const auto& [title, keys] : {std::pair("Passed the limit under the loop", &killed),
                                    std::pair("Left alone by the loop", &left)}) {
    if (keys->empty()) continue;
    sections.push_back({.title = fmt::format("{} ({})", title, keys->size()),
                        .blocks = {names_paragraph(*keys, "-o json")}});
  }
  if (with_charts) sections.push_back(steps_section(replay, history));
  return sections;
}

Table flat_replay(const LoopReplay& replay) {
  Table flat;
  for (const auto& [sizer, score] : replay.totals) {
    add_flat_row(flat, replay_fields(sizer, score, replay.currency));
  }
  return flat;
}

Doc replay_document(const LoopReplay& replay) {
  const auto entry = [&](const auto& one) {
    return document_of(replay_fields(one.first, one.second, replay.currency));
  };
  return Doc::map({{"currency", replay.currency}, {"sizers", list_of(replay.totals, entry)}});
}

void add_timeline(Doc& entry, const LoopReplay& replay, const ContainerKey& key) {
  static const ReplayedContainer kNone;
  const auto found = replay.containers.find(key);
  const ReplayedContainer& own = found == replay.containers.end() ? kNone : found->second;
  entry.set("timeline", list_of(own.timeline, [](const SizeStep& step) {
              Doc made = Doc::map({{"at", format_rfc3339(step.at)}});
              const Doc size = resources_document(step.size);
              for (const Doc& value : size) made.push(value);
              return made;
            }));
  const auto score = [&](const auto& one) {
    return document_of(replay_fields(one.first, one.second, replay.currency));
  };
  entry.set("continuous", Doc::map({{"sizers", list_of(own.scores, score)},
                                    {"left_alone_because", text_or_null(own.left_because)}}));
}

}  // namespace snug
