#include "sources/helm/values.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "sources/edit/object_edits.h"
#include "sources/edit/patcher.h"
#include "sources/helm/outcomes.h"
#include "sources/helm/resource_routes.h"

namespace snug {
namespace {

// Wishes that are granted together or not at all.
using Unit = std::vector<const ChartWish*>;

class ValuesEditor {
 public:
  ValuesEditor(ProbedChart& chart, std::span<const Change* const> changes)
      : chart_(chart), wishes_(changes.size()), outcomes_(changes.size()) {
    for (std::size_t at = 0; at < changes.size(); ++at) {
      wishes_[at].change = changes[at];
      try {
        locate(wishes_[at]);
      } catch (const Error& error) {
        wishes_[at] = {changes[at]};
        outcomes_[at].notes = {"In what the chart renders, " + std::string(error.what())};
      }
    }
  }

  EditedValues edit() {
    find_routes();
    verified_.values = chart_.contents.layer.own();
    grant(reachable_units());
    for (const ChartWish* wish : granted_) outcome(wish) = outcome_of(chart_, verified_, *wish);
    return {verified_.values, outcomes_};
  }

 private:
  ChangeOutcome& outcome(const ChartWish* wish) { return outcomes_[wish - wishes_.data()]; }
  const Doc& today(const ChartWish& wish) const {
    return object_in(chart_.renderer.unchanged(), wish.object);
  }

  void locate(ChartWish& wish) const {
    const Change& change = *wish.change;
    wish.object = chart_.renderer.id_of(*change.object);
    if (wish.object.empty()) {
      throw Error(printable("there is no " + change.object->kind + " " + change.object->name),
                  "Check the release's name, namespace and values");
    }
    for (std::size_t at = 0; at < chart_.sites.size() && change.resources; ++at) {
      const ContainerSite& site = chart_.sites[at];
      if (site.object == wish.object && site.container == change.resources->container &&
          !change.resources->injected) {
        wish.site = at;
      }
    }
    wish.edits = wish.site
                     ? change.edits
                     : object_edits(today(wish), change, chart_.renderer.release().declared_kinds);
    with_edits(today(wish), wish.edits);  // Throws now if they do not fit.
  }

  void find_routes() {
    std::set<std::size_t> sites;
    std::vector<WantedObject> objects;
    for (const ChartWish& wish : wishes_) {
      if (wish.site) sites.insert(*wish.site);
      if (!wish.edits.empty())
        objects.push_back({wish.object, with_edits(today(wish), wish.edits)});
    }
    find_resource_routes(chart_.renderer, chart_.contents, sites, chart_.sites);
    chart_.fields = find_field_routes(chart_.renderer, chart_.contents, objects);
  }

  bool is_reached(const ChartWish& wish) const {
    const auto is_found = [](const auto& route) { return route.has_value(); };
    if (wish.site && std::ranges::none_of(chart_.sites[*wish.site].routes, is_found)) return false;
    return field_edits(chart_.fields, today(wish),
                       {wish.object, with_edits(today(wish), wish.edits)})
        .has_value();
  }

  std::vector<Unit> reachable_units() {
    std::vector<Unit> units;
    for (const ChartWish& wish : wishes_) {
      if (!wish.object.empty() && !is_reached(wish)) {
        outcome(&wish).notes = {"No value of the chart reaches it.", patch_note(chart_, wish)};
      }
      auto unit = std::ranges::find_if(units, [&](const Unit& one) {
        return wish.change->group != 0 && one[0]->change->group == wish.change->group;
      });
      if (unit == units.end()) unit = units.emplace(unit);
      unit->push_back(&wish);
    }
    std::erase_if(units, [&](const Unit& unit) { return withdraw_if_left(unit); });
    return units;
  }

  bool withdraw_if_left(const Unit& unit) {
    const auto left = std::ranges::find_if(
        unit, [&](const ChartWish* wish) { return !outcome(wish).notes.empty(); });
    if (left == unit.end()) return false;
    for (const ChartWish* wish : unit) {
      if (outcome(wish).notes.empty()) outcome(wish).notes = {tied_to(*(*left)->change)};
    }
    return true;
  }

  // Tries them on top of those granted so far. A fault with no known culprit is found by halving.
  void grant(std::vector<Unit> units) {
    if (units.empty()) return;
    Unit all = granted_;
    for (const Unit& unit : units) all.insert(all.end(), unit.begin(), unit.end());
    Verification trial = try_wishes(chart_, all);
    if (trial.fault.empty()) {
      granted_ = std::move(all);
      verified_ = std::move(trial);
    } else if (trial.culprit != nullptr && !has(granted_, trial.culprit)) {
      outcome(trial.culprit) = {.notes = {trial.fault, patch_note(chart_, *trial.culprit)}};
      std::erase_if(units, [&](const Unit& unit) { return withdraw_if_left(unit); });
      grant(std::move(units));
    } else if (units.size() == 1) {
      for (const ChartWish* wish : units[0]) {
        outcome(wish).notes = {trial.fault, patch_note(chart_, *wish)};
      }
    } else {
      const auto middle = units.begin() + std::ssize(units) / 2;
      grant({units.begin(), middle});
      grant({middle, units.end()});
    }
  }

  ProbedChart& chart_;
  std::vector<ChartWish> wishes_;
  std::vector<ChangeOutcome> outcomes_;
  Unit granted_;
  Verification verified_;
};

}  // namespace

EditedValues edit_chart_values(const ChartRelease& release, const Doc& values,
                               std::span<const Change* const> changes) {
  try {
    ChartRenderer renderer(release, values);
    ChartContents contents = read_chart_contents(renderer.release(), values);
    ProbedChart chart{std::move(renderer), std::move(contents)};
    chart.sites = find_sites(chart.renderer);
    return ValuesEditor(chart, changes).edit();
  } catch (const Error& error) {
    return {values, std::vector(changes.size(), left_because(error))};
  }
}

}  // namespace snug
