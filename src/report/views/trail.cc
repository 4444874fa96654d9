#include "report/views/trail.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>

#include "report/views/advice.h"

namespace snug {
namespace {

// Advice drifts with usage. Less than this is no news.
constexpr int kLeastNewsPercent = 10;

// The point that held a week before the last, or the first if the trail is younger.
TrailPoint week_before(std::span<const TrailPoint> trail) {
  const Timestamp at = std::max(trail.back().at - 7 * kDay, trail.front().at);
  TrailPoint point = *(std::ranges::upper_bound(trail, at, {}, &TrailPoint::at) - 1);
  point.at = at;
  return point;
}

Amount advised_request(const TrailPoint& point, Resource which) {
  return point.suggested ? point.suggested->requests[which] : std::nullopt;
}

Cell moved_cell(Resource which, Amount before, Amount after) {
  return changed_from(
      quantity_cell(which, before),
      toned(quantity_cell(which, after), before == after ? Tone::kDim : Tone::kPlain));
}

bool advice_moved(const TrailPoint& then, const TrailPoint& now, Resource which) {
  const Amount before = advised_request(then, which);
  const Amount after = advised_request(now, which);
  if (!before || !after || before == after) return before != after;
  return 100 * std::abs(static_cast<double>(*after - *before)) >=
         kLeastNewsPercent * static_cast<double>(*before);
}

// Empty if nothing is worth saying.
std::string news_between(const TrailPoint& then, const TrailPoint& now) {
  if (then.current.requests != now.current.requests) {
    const bool follows = std::ranges::all_of(kResources, [&](Resource which) {
      const Amount request = now.current.requests[which];
      return request &&
             (request == advised_request(then, which) || request == advised_request(now, which));
    });
    return follows ? "Advice taken" : "Requests changed";
  }
  const auto moved = [&](Resource which) { return advice_moved(then, now, which); };
  return std::ranges::any_of(kResources, moved) ? "Advice changed" : "";
}

Row change_row(const Advice& advice, const TrailPoint& then, const TrailPoint& now) {
  Row row = {text_cell(advice.key.workload.text()), text_cell(advice.key.container),
             text_cell(news_between(then, now))};
  for (const Resource which : kResources) {
    row.push_back(moved_cell(which, then.current.requests[which], now.current.requests[which]));
    row.push_back(moved_cell(which, advised_request(then, which), advised_request(now, which)));
  }
  return row;
}

Timestamp time_of(const ClusterState& state) {
  return std::max(state.read_at, state.history.window.end);
}

}  // namespace

std::vector<TrailPoint> trail_until_now(const Advice& advice, const ClusterState& state) {
  if (!state.trail_of) return {};
  std::vector<TrailPoint> trail = state.trail_of(advice.key);
  const Timestamp now = time_of(state);
  std::erase_if(trail, [&](const TrailPoint& point) { return point.at >= now; });
  if (!trail.empty()) trail.push_back({now, advice.current, advice.suggested});
  return trail;
}

std::string week_in_words(std::span<const TrailPoint> trail) {
  const TrailPoint then = week_before(trail);
  std::vector<std::string> moves;
  for (const Resource which : kResources) {
    const auto add = [&](std::string_view what, Amount before, Amount after) {
      if (before == after) return;
      moves.push_back(fmt::format("the {} {} went from {} to {}", name_of(which), what,
                                  quantity_cell(which, before).text,
                                  quantity_cell(which, after).text));
    };
    add("request", then.current.requests[which], trail.back().current.requests[which]);
    add("advice", advised_request(then, which), advised_request(trail.back(), which));
  }
  return fmt::format("Since {}, {}.", format_time(then.at),
                     moves.empty() ? "its requests and advice are the same" : join(moves, "; "));
}

Section changes_section(AdviceRows rows, const ClusterState& state) {
  struct Week {
    const Advice* advice;
    TrailPoint then;
  };
  const Timestamp now = time_of(state);
  Timestamp since = now;
  std::vector<Week> weeks;
  for (const Advice* advice : rows) {
    const std::vector<TrailPoint> trail = trail_until_now(*advice, state);
    weeks.push_back({advice, trail.empty() ? TrailPoint{now, advice->current, advice->suggested}
                                           : week_before(trail)});
    since = std::min(since, weeks.back().then.at);
  }
  Table table{.columns = {{"Workload", Column::kName},
                          {"Container", Column::kName},
                          {"What", Column::kText},
                          {"CPU request", Column::kNumber},
                          {"CPU advice", Column::kNumber},
                          {"Mem request", Column::kNumber},
                          {"Mem advice", Column::kNumber}}};
  for (const auto& [advice, then] : weeks) {
    const TrailPoint today{now, advice->current, advice->suggested};
    const bool is_new = then.at > since;
    if (!is_new && news_between(then, today).empty()) continue;
    Row row = change_row(*advice, then, today);
    if (is_new) row[2].text = "New";
    table.add_row(advice->key, std::move(row));
  }
  Section section;
  section.say(since == now
                  ? "Nothing older is known yet."
                  : fmt::format("{} since {}. Advice that moved by under {}% is left out.",
                                table.rows.empty() ? "Nothing has changed" : "What has changed",
                                format_time(since), kLeastNewsPercent),
              Tone::kDim);
  section.add_unless_empty(std::move(table));
  return section;
}

Section waiting_section(AdviceRows rows) {
  Table table{.columns = {{"Workload", Column::kName},
                          {"Container", Column::kName},
                          {"Value", Column::kText},
                          {"Stays at", Column::kNumber},
                          {"Provisional", Column::kNumber},
                          {"Why it waits", Column::kNote}}};
  for (const Advice* advice : rows) {
    for (const ValueName value : kValueColumns) {
      const Cell later = provisional_cell(*advice, value);
      if (later.text.empty()) continue;
      std::vector<std::string> reasons;
      for (const Hold& hold : advice->held) {
        if (hold.resource == value.resource && !has(reasons, hold.reason))
          reasons.push_back(hold.reason);
      }
      if (reasons.empty()) reasons = {"It goes with the container's other values."};
      table.add_row(
          advice->key,
          {text_cell(advice->key.workload.text()), text_cell(advice->key.container),
           text_cell(fmt::format("{} {}", heading_for(value.resource), value.noun())),
           quantity_cell(value.resource, advice->suggested.value_or(advice->current)[value]), later,
           text_cell(join(reasons, " "))});
    }
  }
  Section section;
  if (table.rows.empty()) return section;
  section.say(
      "A provisional value is what the history so far would give. It is not known to be safe, so "
      "do not apply it.",
      Tone::kCaution);
  section.blocks.emplace_back(std::move(table));
  return section;
}

}  // namespace snug
