#include "report/html/page.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "report/html/markup.h"
#include "report/views/inputs.h"
#include "report/views/money.h"
#include "report/views/summary.h"

namespace snug::html {
namespace {

// `figure` is text, and `rest` is markup.
std::string tile(std::string_view label, std::string_view figure, std::string_view unit, Tone tone,
                 std::string_view rest) {
  return element(
      "div", "card tile",
      text_element("h2", "label", label) +
          element("p", "figure", text_element("b", class_of(tone), figure) + " " + escaped(unit)) +
          std::string(rest));
}

std::string note(std::string_view text) { return text_element("p", "dim", text); }

std::string money_tile(const Overview& overview) {
  constexpr std::string_view kLabel = "Money within reach";
  const auto words = [&](Money amount) {
    return money_cell(settled(amount), overview.currency).text;
  };
  const Money within = overview.within_reach();
  if (!within) return tile(kLabel, "Unknown", "", Tone::kDim, note(why_money_is_unknown(overview)));
  const MoneyTotal& total = *overview.money;
  std::string text = fmt::format("With every change, requests go from {} to {} a month.",
                                 words(total.current), words(total.suggested));
  if (const double beyond = overview.out_of_reach().value_or(0); beyond != 0) {
    text += fmt::format(" A {} of {} is out of the team's reach.", beyond < 0 ? "saving" : "rise",
                        words(std::abs(beyond)));
  }
  if (total.left_out > 0) {
    text += fmt::format(" Left out: {} with no known price.", counted(total.left_out, "change"));
  }
  if (*within < 0) text += " Outside Fargate, the bill falls only once nodes go away.";
  return tile(kLabel, words(std::abs(*within)),
              *within < 0   ? "less a month"
              : *within > 0 ? "more a month"
                            : "a month",
              *within < 0   ? Tone::kGood
              : *within > 0 ? Tone::kCaution
                            : Tone::kPlain,
              note(text));
}

std::string danger_tile(const Highlights& all) {
  constexpr std::string_view kLabel = "In danger";
  if (!all.knows_danger())
    return tile(kLabel, "Unknown", "", Tone::kDim, note(why_danger_is_unknown(all)));
  const std::size_t count = all.in_danger.size();
  const std::string unjudged = containers_not_judged(all);
  const std::string text =
      count > 0 ? containers_being_hurt(all) : "None was seen to be hurt, or about to be.";
  return tile(kLabel, fmt::to_string(fmt::group_digits(count)),
              "of " + counted(all.containers, "container"),
              count > 0          ? Tone::kDanger
              : unjudged.empty() ? Tone::kGood
                                 : Tone::kPlain,
              note(unjudged.empty() ? text : text + " " + unjudged));
}

std::string requests_tile(const Totals& totals) {
  if (!totals.is_known()) return "";
  const bool suggests = totals.has_suggestions();
  std::string rows;
  for (const Resource which : kResources) {
    const std::optional<double> before = amount_in(totals.current, which);
    const auto after = static_cast<double>(totals.suggested[which]);
    Cell cell = toned(total_cell(which, after), Tone::kStrong);
    if (before && before != after) cell.before = total_cell(which, before).text;
    rows += element(
        "p", "spread",
        text_element("span", "", heading_for(which)) + " " + element("span", "", value_of(cell)));
    if (const double most = std::max(before.value_or(0), after); suggests && before && most > 0) {
      rows += fmt::format("<div class='bar {}' style='--before:{:.0f}%;--after:{:.0f}%'></div>",
                          key_of(which), 100 * *before / most, 100 * after / most);
    }
  }
  return element("div", "card tile",
                 text_element("h2", "label",
                              !suggests         ? "Requests now"
                              : !totals.current ? "Suggested requests"
                                                : "Requests, now and suggested") +
                     rows);
}

std::string link_tile(std::string_view part, std::string_view label, const Cell& figure,
                      std::string_view text) {
  return fmt::format(
      "<a class='card brief' href='#{}'>{} {} {}</a>", part, text_element("span", "label", label),
      element("span", "figure", value_of(figure)), text_element("span", "dim", text));
}

std::string pools_tile(const Overview& overview) {
  if (!overview.pools || overview.pools->pools == 0) return "";
  const PoolTotals& totals = *overview.pools;
  Cell nodes = text_cell(counted(totals.best_nodes.value_or(totals.nodes), "node"), Tone::kStrong);
  if (!totals.best_nodes) {
    return link_tile("fit", "Node pools", nodes, "Some pool has no option to compare with.");
  }
  nodes.before = fmt::to_string(fmt::group_digits(totals.nodes));
  const auto words = [&](Money amount) { return money_cell(amount, overview.currency).text; };
  const std::string terms = overview.fits_current
                                ? ", with no node to spare"
                                : ", with the suggested requests and no node to spare";
  return link_tile("fit", "Node pools", nodes,
                   totals.monthly && totals.best_monthly
                       ? fmt::format("From {} to {} a month{}.", words(totals.monthly),
                                     words(totals.best_monthly), terms)
                       : "Some price is unknown. The count is" + terms.substr(1) + ".");
}

std::string fargate_tile(const Overview& overview) {
  if (!overview.fargate) return "";
  const Cell cost = money_cell(settled(overview.fargate->billed), overview.fargate_currency);
  const Cell waste = money_cell(settled(overview.fargate->wasted), overview.fargate_currency);
  return link_tile(
      "fargate", "Fargate waste", toned(waste, Tone::kStrong),
      cost.number ? "Lost to rounding, of " + cost.text + " a month." : "Its price is not known.");
}

std::string findings_tile(const std::map<Severity, int>& counts) {
  const int errors = counts.at(Severity::kError);
  return link_tile("check", "Findings",
                   text_cell(counted(errors, "error"), errors > 0 ? Tone::kDanger : Tone::kStrong),
                   fmt::format("Also {} and {}.", counted(counts.at(Severity::kWarning), "warning"),
                               counted(counts.at(Severity::kInfo), "note")));
}

// One for each of pools, Fargate and findings that there are, linked to its chapter.
std::string chapter_tiles(const Overview& overview) {
  const std::string savings = pools_tile(overview) + fargate_tile(overview);
  const std::string tiles = savings + (overview.findings ? findings_tile(*overview.findings) : "");
  if (tiles.empty()) return "";
  const bool overlaps = !savings.empty() && overview.within_reach();
  return element("div", "tiles", tiles) +
         (overlaps ? note("Savings on nodes and on Fargate overlap with the money within reach, so "
                          "do not add them to it.")
                   : "");
}

constexpr std::size_t kMostListed = 5;

std::string link_to(const Highlights::Container& one, std::span<const Entry> entries) {
  const ContainerKey& key = one.advice->key;
  const auto found = std::ranges::find_if(entries, [&](const Entry& entry) {
    return entry.advice->key == key && entry.cluster == one.cluster;
  });
  std::string name = text_element("b", "", workload_named(one.cluster, key.workload)) + " " +
                     text_element("span", "dim", key.container);
  if (found == entries.end()) return element("span", "", name);
  return fmt::format("<a href='#recommend' data-opens='{}'>{}</a>", found->id, name);
}

std::span<const Highlights::Container> first_few(std::span<const Highlights::Container> all) {
  return all.first(std::min(all.size(), kMostListed));
}

std::string list_card(std::string_view title, const std::string& items, std::string_view after) {
  if (items.empty()) return "";
  return element("div", "card list",
                 text_element("h2", "label", title) + element("ol", "", items) +
                     (after.empty() ? "" : note(after)));
}

std::string danger_card(const Highlights& all, std::span<const Entry> entries) {
  std::string items;
  for (const Highlights::Container& one : first_few(all.in_danger)) {
    items +=
        element("li", "",
                link_to(one, entries) + text_element("p", "why", one.advice->reasons.front().text));
  }
  const std::size_t more = all.in_danger.size() - first_few(all.in_danger).size();
  return list_card("In danger: change these first", items,
                   more > 0 ? fmt::format("And {} more.", fmt::group_digits(more)) : "");
}

std::string savings_card(const Overview& overview, std::span<const Entry> entries) {
  std::string items;
  for (const Highlights::Container& one : first_few(overview.top_changes())) {
    const Money saving = one.change_within_reach;
    const Cell money = saving ? toned(money_cell(saving, overview.currency), Tone::kGood) : Cell{};
    const std::string change = fmt::format("CPU {} · memory {} · <span>{}</span>",
                                           value_of(request_change(*one.advice, Resource::kCpu)),
                                           value_of(request_change(*one.advice, Resource::kMemory)),
                                           counted(one.advice->replicas, "pod"));
    items += element(
        "li", "",
        element("div", "spread", link_to(one, entries) + " " + element("b", "", value_of(money))) +
            element("p", "why", change));
  }
  return list_card(overview.within_reach() ? "Top changes, a month" : "Top changes", items, "");
}

}  // namespace

std::string headline_of(std::span<const NamedAnalysis> clusters, std::span<const Entry> entries) {
  const Overview overview = overview_of(clusters);
  std::string markup = element("div", "tiles",
                               money_tile(overview) + danger_tile(overview.highlights) +
                                   requests_tile(overview.totals.value_or(Totals{})));
  const std::string lists =
      danger_card(overview.highlights, entries) + savings_card(overview, entries);
  if (!lists.empty()) markup += element("div", "pair", lists);
  if (is_overview(clusters)) markup += chapter_tiles(overview);
  if (is_overview(clusters)) {
    const std::string sources = inputs_in_words(clusters.front().analysis->state->inputs);
    if (!sources.empty()) markup += note(sources);
  }
  for (const std::string& sentence : parts_left_out(clusters)) markup += note(sentence);
  return markup;
}

}  // namespace snug::html
