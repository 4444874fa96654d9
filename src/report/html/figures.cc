#include "report/html/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/json.h"
#include "report/html/markup.h"
#include "report/views/jobs.h"

namespace snug::html {
namespace {

// The shape of `ChartData` in assets/chart.js. Times but `start` are seconds after it.
Doc chart_data(const PackedChart& chart) {
  const Chart& frame = chart.frame;
  Doc series = Doc::list();
  for (const PackedChart::Series& one : chart.series) {
    series.push(
        Doc::map({{"name", one.name},
                  {"peak", std::round(one.peak * 100) / 100},
                  {"levels", encode_base64(std::string(one.levels.begin(), one.levels.end()))}}));
  }
  Doc lines = Doc::list();
  for (const Chart::Line& line : frame.lines) {
    Doc entry = Doc::map({{"label", line.label + " " + quantity_of(frame.resource, line.value)},
                          {"value", line.value},
                          {"tone", class_of(line.tone)},
                          {"dashed", line.dashed}});
    const auto step = [](const auto& one) { return Doc::list({one.first, one.second}); };
    if (!line.steps.empty()) entry.set("steps", list_of(line.steps, step));
    lines.push(std::move(entry));
  }
  Doc runs = Doc::list();
  Timestamp last = chart.start;
  for (const Window& run : chart.runs) {
    runs.push(Doc::list({run.start - last, run.end - run.start}));
    last = run.end;
  }
  Doc marks = Doc::list();
  for (const Timestamp at : frame.marks) {
    // A container that keeps crashing has thousands, and one a minute is more than can be seen.
    const Seconds offset = (at - chart.start) / kMinute * kMinute;
    if (marks.children().empty() || marks.children().back().integer() != offset) marks.push(offset);
  }
  return Doc::map({{"resource", key_of(frame.resource)},
                   {"start", chart.start},
                   {"step", chart.step},
                   {"series", std::move(series)},
                   {"lines", std::move(lines)},
                   {"runs", std::move(runs)},
                   {"marks", std::move(marks)}});
}

int percent_of(double part, double whole) {
  return whole > 0 ? static_cast<int>(std::lround(std::clamp(100 * part / whole, 0.0, 999.0))) : 0;
}

int fill_of(const NodeLoad& node, Resource which) {
  return percent_of(node.requested[which], node.allocatable[which]);
}

std::string tile_of(const NodeLoad& node, double most_cpu) {
  const int cpu = fill_of(node, Resource::kCpu);
  const int memory = fill_of(node, Resource::kMemory);
  return fmt::format(
      "<i style='--size:{};--cpu-fill:{};--memory-fill:{}' title='CPU {}%, memory {}%, {}'></i>",
      percent_of(node.allocatable.cpu, most_cpu), std::min(cpu, 100), std::min(memory, 100), cpu,
      memory, count_of(node.pods, "pod"));
}

std::string node_figure(const NodePicture& picture, double most_cpu) {
  std::vector<NodeLoad> nodes = picture.nodes;
  std::ranges::stable_sort(nodes, std::greater(), [](const NodeLoad& node) {
    return std::max(fill_of(node, Resource::kCpu), fill_of(node, Resource::kMemory));
  });
  std::string tiles;
  PerResource<double> requested;
  PerResource<double> allocatable;
  for (const NodeLoad& node : nodes) {
    tiles += tile_of(node, most_cpu);
    for (const Resource which : kResources) {
      requested[which] += node.requested[which];
      allocatable[which] += node.allocatable[which];
    }
  }
  return fmt::format(
      "<figure class='card'><figcaption>{}{} {}</figcaption>"
      "<div class='nodes' role='img' aria-label='{}, each with its requested CPU and "
      "memory'>{}</div>"
      "<p class='keys'><span class='key cpu'>CPU {}% requested</span> "
      "<span class='key memory'>Memory {}% requested</span></p></figure>",
      text_element("span", "label", picture.title), text_element("b", "", picture.types),
      text_element("span", "dim", picture.cost), counted(std::ssize(nodes), "node"), tiles,
      percent_of(requested.cpu, allocatable.cpu), percent_of(requested.memory, allocatable.memory));
}

}  // namespace

std::string figure_of(const PackedChart& chart) {
  const Chart& frame = chart.frame;
  std::string caption = text_element("b", "", frame.title);
  for (const PackedChart::Series& series : chart.series) {
    caption +=
        " " + text_element("span", &series == chart.series.data() ? "key front" : "key behind",
                           series.name);
  }
  if (!frame.marks.empty()) {
    caption +=
        " " + text_element("span", "key mark", counted(std::ssize(frame.marks), frame.mark_name));
  }
  return fmt::format(
      "<figure class='chart card {}' data-chart='{}'><figcaption "
      "class='keys'>{}</figcaption></figure>",
      key_of(frame.resource), escaped(to_json(chart_data(chart), JsonStyle::kCompact)), caption);
}

std::string figure_of(std::span<const TrailPoint> trail, Resource which) {
  // `TrailData` in assets/trail.js.
  Doc points = Doc::list();
  std::optional<std::pair<Amount, Amount>> last;
  bool has_value = false;
  for (const TrailPoint& point : trail) {
    const std::pair<Amount, Amount> values(point.current.requests[which],
                                           point.suggested.value_or(Resources{}).requests[which]);
    if (std::exchange(last, values) == values && &point != &trail.back()) continue;
    has_value = has_value || values.first > 0 || values.second > 0;
    points.push(
        Doc::list({point.at, values.first, values.second,
                   fmt::format("request {}, advice {}", quantity_cell(which, values.first).text,
                               quantity_cell(which, values.second).text)}));
  }
  if (!has_value) return "";
  const Doc data = Doc::map({{"resource", key_of(which)}, {"points", std::move(points)}});
  return fmt::format(
      "<figure class='chart card {}' data-trail='{}'><figcaption class='keys'><b>{}</b> <span "
      "class='key'>request</span> <span class='key advice'>advice</span></figcaption></figure>",
      key_of(which), escaped(to_json(data, JsonStyle::kCompact)), heading_for(which));
}

std::string figures_of(std::span<const std::shared_ptr<const NodePicture>> pictures) {
  constexpr std::size_t kMostLargeTiles = 24;
  constexpr std::size_t kMostMediumTiles = 150;
  double most_cpu = 0;
  std::size_t most_nodes = 0;
  for (const auto& picture : pictures) {
    most_nodes = std::max(most_nodes, picture->nodes.size());
    for (const NodeLoad& node : picture->nodes)
      most_cpu = std::max<double>(most_cpu, node.allocatable.cpu);
  }
  std::string figures;
  for (const auto& picture : pictures) figures += node_figure(*picture, most_cpu);
  return element("div",
                 most_nodes > kMostMediumTiles  ? "pair pool huge"
                 : most_nodes > kMostLargeTiles ? "pair pool large"
                                                : "pair pool",
                 figures);
}

}  // namespace snug::html
