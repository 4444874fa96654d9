#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/edit/patcher.h"
#include "sources/helm/chart.h"
#include "sources/helm/routes.h"
#include "sources/helm/verification.h"
#include "sources/read/source_kind.h"

namespace snug {
namespace {

// Goals that are met together or not at all.
using GoalGroup = std::vector<const ChartGoal*>;

class ValuesEditor {
 public:
  ValuesEditor(ProbedChart& chart, std::span<const Change* const> changes)
      : chart_(chart), goals_(changes.size()), outcomes_(changes.size()) {
    for (std::size_t at = 0; at < changes.size(); ++at) {
      goals_[at].change = changes[at];
      try {
        locate(goals_[at]);
      } catch (const Error& error) {
        goals_[at] = {changes[at]};
        outcomes_[at].notes = {"In what the chart renders, " + std::string(error.what())};
      }
    }
  }

  EditedValues edit() {
    find_routes();
    verified_.values = chart_.contents.layer.own();
    meet(reachable_units());
    for (const ChartGoal* goal : met_) outcome(goal) = outcome_of(chart_, verified_, *goal);
    return {verified_.values, outcomes_};
  }

 private:
  ChangeOutcome& outcome(const ChartGoal* goal) { return outcomes_[goal - goals_.data()]; }
  const Doc& today(const ChartGoal& goal) const { return chart_.today(goal.object); }

  void locate(ChartGoal& goal) const {
    const Change& change = *goal.change;
    goal.object = chart_.renderer.id_of(*change.object);
    if (goal.object.empty()) {
      throw Error(printable("there is no " + change.object->kind + " " + change.object->name),
                  "Check the release's name, namespace and values");
    }
    for (std::size_t at = 0; at < chart_.sites.size() && change.resources; ++at) {
      const ContainerSite& site = chart_.sites[at];
      if (site.object == goal.object && site.container == change.resources->container &&
          !change.resources->injected) {
        goal.site = at;
      }
    }
    goal.edits = goal.site ? change.edits
                           : object_edits(today(goal), change,
                                          chart_.renderer.release().options.declared_kinds);
    with_edits(today(goal), goal.edits);  // Throws now if they do not fit.
  }

  void find_routes() {
    std::set<std::size_t> sites;
    std::vector<WantedObject> objects;
    for (const ChartGoal& goal : goals_) {
      if (goal.site) sites.insert(*goal.site);
      if (!goal.edits.empty())
        objects.push_back({goal.object, with_edits(today(goal), goal.edits)});
    }
    find_resource_routes(chart_.renderer, chart_.contents, sites, chart_.sites);
    chart_.fields = find_field_routes(chart_.renderer, chart_.contents, objects);
  }

  bool is_reached(const ChartGoal& goal) const {
    const auto is_found = [](const auto& route) { return route.has_value(); };
    if (goal.site && std::ranges::none_of(chart_.sites[*goal.site].routes, is_found)) return false;
    const WantedObject wanted{goal.object, with_edits(today(goal), goal.edits)};
    return field_edits(chart_.fields, today(goal), wanted).has_value();
  }

  std::vector<GoalGroup> reachable_units() {
    std::vector<GoalGroup> units;
    for (const ChartGoal& goal : goals_) {
      if (!goal.object.empty() && !is_reached(goal)) {
        outcome(&goal).notes = {"No value of the chart reaches it.", patch_note(chart_, goal)};
      }
      auto unit = std::ranges::find_if(units, [&](const GoalGroup& one) {
        return goal.change->group != 0 && one[0]->change->group == goal.change->group;
      });
      if (unit == units.end()) unit = units.emplace(unit);
      unit->push_back(&goal);
    }
    std::erase_if(units, [&](const GoalGroup& unit) { return withdraw_if_left(unit); });
    return units;
  }

  bool withdraw_if_left(const GoalGroup& unit) {
    const auto left = std::ranges::find_if(
        unit, [&](const ChartGoal* goal) { return !outcome(goal).notes.empty(); });
    if (left == unit.end()) return false;
    for (const ChartGoal* goal : unit) {
      if (outcome(goal).notes.empty()) outcome(goal).notes = {tied_to(*(*left)->change)};
    }
    return true;
  }

  // Tries them on top of those met so far. A fault with no known culprit is found by halving.
  void meet(std::vector<GoalGroup> units) {
    if (units.empty()) return;
    GoalGroup all = met_;
    for (const GoalGroup& unit : units) all.insert(all.end(), unit.begin(), unit.end());
    Verification tried = verify_goals(chart_, all);
    if (tried.fault.empty()) {
      met_ = std::move(all);
      verified_ = std::move(tried);
    } else if (tried.culprit != nullptr && !has(met_, tried.culprit)) {
      outcome(tried.culprit) = {.notes = {tried.fault, patch_note(chart_, *tried.culprit)}};
      std::erase_if(units, [&](const GoalGroup& unit) { return withdraw_if_left(unit); });
      meet(std::move(units));
    } else if (units.size() == 1) {
      for (const ChartGoal* goal : units[0]) {
        outcome(goal).notes = {tried.fault, patch_note(chart_, *goal)};
      }
    } else {
      const auto middle = units.begin() + std::ssize(units) / 2;
      meet({units.begin(), middle});
      meet({middle, units.end()});
    }
  }

  ProbedChart& chart_;
  std::vector<ChartGoal> goals_;
  std::vector<ChangeOutcome> outcomes_;
  GoalGroup met_;
  Verification verified_;
};

bool is_helm_change(const Change& change, const PatchInput& /*input*/) {
  return change.object != nullptr && !change.object->bundle.empty() &&
         !is_release_bundle(change.object->bundle) && is_chart(change.object->bundle);
}

// Each document of a values file lies over the one before.
void add_layers(const std::string& text, const std::string& file, std::vector<Doc>& layers) {
  parse_yaml_documents(text, file, [&](Doc layer) {
    if (!layer.is_null()) layers.push_back(std::move(layer));
  });
}

std::string file_to_edit(const std::string& chart, const ManifestOptions& sources) {
  const auto is_remote = [](const std::string& file) { return contains(file, "://"); };
  if (std::ranges::any_of(sources.values, is_remote)) {
    throw Error("a --values file is a URL", "Save it as a file first");
  }
  if (!sources.values.empty()) return sources.values.back();
  if (is_folder(chart)) return path_in(chart, "values.yaml");
  throw Error(printable(chart) + " is an archive, which snug does not edit",
              "Name a file with --values; it need not exist yet");
}

std::vector<ChangeOutcome> edit_file(std::span<const Change* const> changes,
                                     const SourceTree& sources, Drafts& drafts) {
  std::map<std::string, std::string> charts;  // As the user spelled them, by their real paths.
  for (const auto& path : paths_of(kHelmSource, sources.inputs())) charts[real_path(path)] = path;
  const std::string& bundle = changes.front()->object->bundle;
  ChartRelease release{{.chart = charts.contains(bundle) ? charts.at(bundle) : bundle,
                        .name = sources.release,
                        .ns = sources.ns},
                       sources.for_paths({})};
  release.options.edited = drafts.texts();
  const std::string file = file_to_edit(release.chart, sources);
  sources.require_editable(file);
  release.edits_defaults = real_path(file) == real_path(path_in(bundle, "values.yaml"));
  for (const auto& [real, chart] : charts) {
    if (real != bundle && !sources.values.empty()) release.other_charts.push_back(chart);
  }
  for (std::size_t at = 0; at + 1 < sources.values.size(); ++at) {
    add_layers(read_text(sources.values[at]), sources.values[at], release.layers);
  }
  std::vector<Doc> own;
  add_layers(drafts.text(file), file, own);
  if (own.empty()) own.emplace_back();
  release.layers.insert(release.layers.end(), own.begin(), own.end() - 1);

  EditedValues made = edit_chart_values(release, own.back(), changes);
  std::size_t seen = 0;
  drafts.edit_documents(file, [&](Doc& document) {
    if (++seen == own.size()) document = made.values;
  });
  for (ChangeOutcome& outcome : made.outcomes) {
    if (outcome.state == ChangeOutcome::State::kEdited) outcome.file = printable(file);
  }
  return made.outcomes;
}

std::vector<ChangeOutcome> edit_helm(std::span<const Change* const> changes,
                                     const PatchInput& input, Drafts& drafts) {
  // All charts get the same --values, so they are edited as one.
  std::map<std::string, std::vector<std::size_t>> by_file;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    by_file[input.sources.values.empty() ? changes[at]->object->bundle : ""].push_back(at);
  }
  std::vector<ChangeOutcome> outcomes(changes.size());
  for (const auto& [chart, places] : by_file) {
    std::vector<const Change*> own;
    for (const std::size_t at : places) own.push_back(changes[at]);
    std::vector<ChangeOutcome> made;
    try {
      made = edit_file(own, input.sources, drafts);
    } catch (const Error& error) {
      made.assign(own.size(), left_because(error));
    }
    for (std::size_t at = 0; at < places.size(); ++at) outcomes[places[at]] = std::move(made[at]);
  }
  return outcomes;
}

}  // namespace

EditedValues edit_chart_values(const ChartRelease& release, const Doc& values,
                               std::span<const Change* const> changes) {
  try {
    ChartRenderer renderer(release, values);
    ChartContents contents = read_chart_contents(renderer.release(), values);
    ProbedChart chart{std::move(renderer), std::move(contents)};
    chart.sites = find_sites(chart.renderer.unchanged(), release.options.declared_kinds);
    return ValuesEditor(chart, changes).edit();
  } catch (const Error& error) {
    return {values, std::vector(changes.size(), left_because(error))};
  }
}

const SourceKind kHelmSource{.type = InputRecord::Type::kHelm,
                             .is_its_folder = is_chart_folder,
                             .read = read_chart_input,
                             .claims = is_helm_change,
                             .apply = edit_helm};

}  // namespace snug
