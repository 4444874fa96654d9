#include "report/html/headline.h"

#include <fmt/format.h>

#include <algorithm>

#include "report/html/markup.h"
#include "report/html/tiles.h"
#include "report/views/summary.h"

namespace snug::html {
namespace {

constexpr std::size_t kMostListed = 5;

std::string link_to(const Doc& container, std::span<const Entry> entries) {
  const ContainerKey key{
      {container["namespace"].text(), container["workload"].text(), container["kind"].text()},
      container["container"].text()};
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
    return entry.advice().key == key && entry.cluster == container["cluster"].text();
  });
  std::string name = text_element("b", "", workload_named(container)) + " " +
                     text_element("span", "dim", key.container);
  if (found == entries.end()) return element("span", "", name);
  return fmt::format("<a href='#recommend' data-opens='{}'>{}</a>", found->id, name);
}

std::string danger_item(const Doc& container, std::span<const Entry> entries) {
  const std::vector<std::string> reasons = container["reasons"].texts();
  return link_to(container, entries) +
         text_element("p", "why", reasons.empty() ? "" : reasons.front());
}

std::string saving_item(const Doc& change, const Doc& summary, std::span<const Entry> entries) {
  const auto saving = change["monthly_change_within_reach"].number();
  const Cell money =
      saving ? toned(money_cell(saving, summary["currency"].text()), Tone::kGood) : Cell{};
  return element("div", "spread",
                 link_to(change, entries) + " " + element("b", "", value_of(money))) +
         element("p", "why",
                 fmt::format("CPU {} · memory {} · <span>{}</span>",
                             value_of(request_change(change, Resource::kCpu)),
                             value_of(request_change(change, Resource::kMemory)),
                             counted(change["replicas"].integer().value_or(0), "pod")));
}

template <typename Item>
std::string list_of(std::string_view title, const Doc& containers, std::string_view after,
                    Item item) {
  std::string items;
  for (const Doc& container : std::span(containers.children())
                                  .first(std::min(containers.children().size(), kMostListed))) {
    items += element("li", "", item(container));
  }
  if (items.empty()) return "";
  return element("div", "card list",
                 text_element("h2", "label", title) + element("ol", "", items) +
                     (after.empty() ? "" : text_element("p", "dim", after)));
}

}  // namespace

std::string headline_of(const Doc& document, std::span<const Entry> entries) {
  const Doc summary = summary_of(document);
  const std::size_t in_danger = summary["in_danger"].children().size();
  const std::string lists =
      list_of("In danger: change these first", summary["in_danger"],
              in_danger > kMostListed
                  ? fmt::format("And {} more.", fmt::group_digits(in_danger - kMostListed))
                  : "",
              [&](const Doc& one) { return danger_item(one, entries); }) +
      list_of(
          summary["monthly_change_within_reach"].is_null() ? "Top changes" : "Top changes, a month",
          summary["top_changes"], "",
          [&](const Doc& one) { return saving_item(one, summary, entries); });

  std::string markup = answer_tiles(document, summary);
  if (!lists.empty()) markup += element("div", "pair", lists);
  if (document.find("summary") != nullptr) markup += chapter_tiles(document, summary);
  for (const std::string& sentence : parts_left_out(document))
    markup += text_element("p", "dim", sentence);
  return markup;
}

}  // namespace snug::html
