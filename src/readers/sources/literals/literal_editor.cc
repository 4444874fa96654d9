#include "sources/literals/literal_editor.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/kustomize/kustomization.h"
#include "sources/literals/trial.h"
#include "sources/reach/unread_users.h"
#include "sources/read/documents.h"
#include "sources/releases/blocks.h"
#include "sources/releases/own_layers.h"

namespace snug {
namespace {

// It removes limits, and at most writes out the requests that those stood for.
bool needs_no_history(const Resources& today, const Resources& wanted) {
  return std::ranges::all_of(kValueNames, [&](const ValueName& slot) {
    return wanted[slot] == today[slot] ||
           (slot.is_limit ? !wanted[slot]
                          : !today[slot] && wanted[slot] == today.limits[slot.resource]);
  });
}

class LiteralEditor {
 public:
  LiteralEditor(LiteralTurn turn, const Rendering& today, const PatchInput& input)
      : turn_(turn),
        today_(today),
        input_(input),
        graph_(today.tree.graph()),
        editable_(today.tree),
        owners_(today.tree, editable_),
        sites_(today.find_sites()),
        index_(sites_) {}

  std::vector<std::optional<ChangeOutcome>> edit(std::span<const Change* const> changes,
                                                 Drafts& drafts) {
    std::vector<LiteralGoal> all = goals_for(changes);
    std::vector<const LiteralGoal*> goals;
    for (const LiteralGoal& goal : all) {
      if (!goal.object.empty()) goals.push_back(&goal);
    }
    scan_files(goals);
    std::vector<std::optional<ChangeOutcome>> outcomes(changes.size());
    const std::set<Spot> candidates = candidates_for(goals);
    if (turn_ == LiteralTurn::kFirst && !is_any_elsewhere(goals, candidates)) return outcomes;
    const LiteralRoutes routes =
        LiteralProber(today_, sites_, files_).find(candidates, fields_, limits_of(goals));
    const LiteralScene scene{today_, sites_, files_, routes};
    if (turn_ == LiteralTurn::kFirst) keep_those_elsewhere(scene, goals);

    const LiteralPlan plan = verified_plan(scene, fields_, goals);
    const auto texts = files_.texts_with(plan.splices, {});
    for (const auto& [path, text] : *texts) drafts.set_text(path, text);
    for (const LiteralGoal* goal : goals)
      outcomes[goal - all.data()] = outcome_of(*goal, plan, routes);
    return outcomes;
  }

 private:
  const Unit& unit_of(const LiteralGoal& goal) const {
    return graph_.units.at(Rendering::unit_in(goal.object));
  }

  // Of the first file with resources that something unread also uses. Empty if there is none.
  std::string why_files_are_shared(const LiteralGoal& goal) const {
    for (const std::string& file : unit_of(goal).files) {
      std::string why = today_.tree.unread_users().why_shared(file);
      const std::string text = why.empty() ? "" : text_if_small(file);
      if (contains(text, "requests") || contains(text, "limits")) return why;
    }
    return "";
  }

  // With no chart, only what is safe without it.
  void aim_at_blocks(const Release& release, const std::vector<LiteralGoal*>& goals) const {
    std::vector<const Change*> changes;
    for (const LiteralGoal* goal : goals) changes.push_back(goal->change);
    std::vector<BlockEdit> edits = plan_block_edits(release, changes, input_);
    for (std::size_t at = 0; at < goals.size(); ++at) {
      goals[at]->site = index_.find(Rendering::id_of(release), text_of(edits[at].block));
      if (!goals[at]->site || edits[at].outcome.state != ChangeOutcome::State::kEdited) continue;
      goals[at]->object = Rendering::id_of(release);
      goals[at]->wanted = edits[at].wanted;
      goals[at]->outcome = std::move(edits[at].outcome);
    }
  }

  void aim_at_object(LiteralGoal& goal) {
    const Change& change = *goal.change;
    const std::string id = today_.id_of(*change.object);
    if (id.empty()) return;
    if (change.resources) {
      goal.site =
          change.resources->injected ? std::nullopt : index_.find(id, change.resources->container);
      goal.wanted = change.resources->after;
      if (!goal.site) return;
    }
    const Doc& object = object_in(today_.objects, id);
    const Doc wanted = with_edits(object, change.edits);
    for (const Path& path : differences(object, wanted)) {
      const std::string& text = value_at(wanted, path).text();
      if (!parse_integer(text) || !parse_integer(value_at(object, path).text())) return;
      goal.fields[fields_.size()] = text;
      fields_.push_back({id, path});
    }
    goal.object = id;
  }

  std::vector<LiteralGoal> goals_for(std::span<const Change* const> changes) {
    std::vector<LiteralGoal> goals(changes.size());
    std::map<const Release*, std::vector<LiteralGoal*>> by_release;
    for (std::size_t at = 0; at < changes.size(); ++at) {
      goals[at] = {.change = changes[at],
                   .is_exact = turn_ == LiteralTurn::kFirst || changes[at]->group != 0};
      const std::vector<const Release*> releases = releases_behind(*changes[at], today_.tree);
      try {
        releases.size() == 1 && releases[0]->chart.empty()
            ? by_release[releases[0]].push_back(&goals[at])
            : aim_at_object(goals[at]);
      } catch (const Error&) {
        continue;  // Its edits do not fit the object, as its own editor says.
      }
    }
    for (const auto& [release, own] : by_release) aim_at_blocks(*release, own);
    return goals;
  }

  void scan_files(const std::vector<const LiteralGoal*>& goals) {
    std::set<const Unit*> units;
    std::set<std::string> paths;
    for (const LiteralGoal* goal : goals) {
      if (units.insert(&unit_of(*goal)).second) paths.merge(graph_.files_behind(unit_of(*goal)));
      // A program's numbers may stand anywhere in it.
      if (unit_of(*goal).is_generated) takes_any_literal_ = true;
    }
    // With --values, a chart's edits go to the last of those.
    const std::vector<std::string>& values = today_.tree.values;
    for (const std::string& path : paths) {
      const bool is_allowed = values.empty() || path == real_path(values.back());
      // Terraform's own editor goes first, since it keeps the layout.
      const bool waits =
          turn_ == LiteralTurn::kFirst && (path.ends_with(".tf") || path.ends_with(".tfvars"));
      if (is_allowed && !waits)
        files_.add(path, today_.tree, [&] { return editable_.why_not(path).empty(); });
    }
  }

  // The literals that are one of the goals' numbers, in some unit.
  std::set<Spot> candidates_for(const std::vector<const LiteralGoal*>& goals) const {
    std::set<std::int64_t> thousandths;
    for (const LiteralGoal* goal : goals) {
      if (!goal->site) continue;
      const Resources& today = sites_[*goal->site].today;
      // A new value goes beside any other. The entry of a limit that goes is tried in any case.
      const bool gains = !needs_no_history(today, goal->wanted) &&
                         std::ranges::any_of(kValueNames, [&](const ValueName& slot) {
                           return goal->wanted[slot] && !today[slot];
                         });
      for (const ValueName& slot : kValueNames) {
        if (!today[slot] || (!gains && (!goal->wanted[slot] || goal->wanted[slot] == today[slot])))
          continue;
        for (const std::int64_t unit : units_of(slot.resource)) {
          thousandths.insert(std::llround(1000 * static_cast<double>(today[slot].value_or(0)) /
                                          static_cast<double>(unit)));
        }
      }
    }
    for (const FieldPlace& field : fields_) {
      thousandths.insert(
          1000 *
          std::min<std::int64_t>(
              parse_integer(value_at(object_in(today_.objects, field.object), field.path).text())
                  .value_or(0),
              kMaxCount));
    }
    std::set<Spot> found;
    for (std::size_t file = 0; file < files_.all().size(); ++file) {
      const std::vector<Literal>& literals = files_.all()[file].found.literals;
      for (std::size_t at = 0; at < literals.size(); ++at) {
        const Amount number = parse_thousandths(literals[at].number);
        if ((literals[at].is_hinted || takes_any_literal_) && number > 0 &&
            thousandths.contains(*number))
          found.insert({file, at});
      }
    }
    return found;
  }

  std::set<SiteSlot> limits_of(const std::vector<const LiteralGoal*>& goals) const {
    std::set<SiteSlot> limits;
    for (const LiteralGoal* goal : goals) {
      for (const ValueName& slot : kValueNames) {
        if (goal->site && sites_[*goal->site].today[slot] && !goal->wanted[slot])
          limits.emplace(*goal->site, index_of(slot));
      }
    }
    return limits;
  }

  // Those that the editor of the goal's own source edits in place.
  const std::set<std::string>& own_files_of(const LiteralGoal& goal) const {
    const std::string source = source_of(goal.change->object->bundle);
    const Unit& unit = unit_of(goal);
    const auto [entry, is_new] = own_files_.try_emplace({&unit, source});
    if (!is_new) return entry->second;
    if (unit.release) return entry->second = owners_.files_of(graph_.releases[*unit.release]);
    if (unit.type == InputRecord::Type::kHelm)
      return entry->second = {path_in(source, "values.yaml")};
    if (!has_kustomization(source)) return entry->second = {source};
    const Kustomization kustomization = read_kustomization(source);
    entry->second = kustomization.resources;
    for (const PatchEntry& patch : kustomization.patches)
      entry->second.insert(real_path(patch.file));
    return entry->second;
  }

  // Else no probe is needed.
  bool is_any_elsewhere(const std::vector<const LiteralGoal*>& goals,
                        const std::set<Spot>& candidates) const {
    std::set<std::string> paths;
    for (const Spot& spot : candidates) {
      if (files_.literal(spot).is_default) return true;
      paths.insert(files_.all()[spot.file].path);
    }
    for (const LiteralFiles::File& file : files_.all()) {
      const auto is_limit = [](const LiteralEntry& entry) {
        return entry.is_limit_of(Resource::kCpu);
      };
      if (std::ranges::any_of(file.found.entries, is_limit)) paths.insert(file.path);
    }
    std::set<const std::set<std::string>*> seen;
    return std::ranges::any_of(goals, [&](const LiteralGoal* goal) {
      const std::set<std::string>& own = own_files_of(*goal);
      return seen.insert(&own).second &&
             std::ranges::any_of(graph_.files_behind(unit_of(*goal)), [&](const std::string& path) {
               return paths.contains(path) && !own.contains(path);
             });
    });
  }

  void keep_those_elsewhere(const LiteralScene& scene,
                            std::vector<const LiteralGoal*>& goals) const {
    const LiteralPlan plan = plan_literals(scene, goals);
    std::erase_if(goals, [&](const LiteralGoal* goal) {
      if (!plan.met.contains(goal)) return true;
      // A release's history is no reason to change its chart, while it has values of its own.
      const bool spares_chart =
          unit_of(*goal).release &&
          (!goal->site || !needs_no_history(sites_[*goal->site].today, goal->wanted));
      bool is_elsewhere = false;
      for (const std::size_t at : plan.met.at(goal)) {
        const LiteralFiles::File& file = files_.all()[plan.splices[at].file];
        const std::string_view before =
            std::string_view(file.text).substr(0, plan.splices[at].begin);
        const bool is_own = own_files_of(*goal).contains(file.path);
        if (spares_chart && !is_own && unit_of(*goal).files.contains(file.path) &&
            enclosing_chart(file.path))
          return true;
        is_elsewhere = is_elsewhere || !is_own || before.ends_with('=') || before.ends_with(":-");
      }
      return !is_elsewhere;
    });
  }

  std::optional<ChangeOutcome> outcome_of(const LiteralGoal& goal, const LiteralPlan& plan,
                                          const LiteralRoutes& routes) const {
    if (!plan.met.contains(&goal)) {
      const auto is_routed = [&](const ValueName& slot) {
        return routes.slots.contains({*goal.site, index_of(slot)});
      };
      const bool has_more =
          unit_of(goal).is_generated || (goal.site && std::ranges::any_of(kValueNames, is_routed));
      if (turn_ == LiteralTurn::kFirst || !has_more || !plan.refused.contains(&goal))
        return std::nullopt;
      ChangeOutcome left{.notes = {plan.refused.at(&goal)}};
      if (std::string why = why_files_are_shared(goal); !why.empty())
        left.notes.push_back(std::move(why));
      return left;
    }
    std::map<std::size_t, std::set<int>> lines;
    for (const std::size_t at : plan.met.at(&goal)) {
      lines[plan.splices[at].file].insert(
          files_.line_of(plan.splices[at].file, plan.splices[at].begin));
    }
    ChangeOutcome outcome = goal.outcome;
    outcome.state = ChangeOutcome::State::kEdited;
    for (const auto& [file, numbers] : lines) {
      const std::string path = shown_path(files_.all()[file].path);
      if (!outcome.file.empty()) outcome.notes.push_back("A part of it is in " + path + ".");
      if (!outcome.file.empty()) continue;
      outcome.file = path;
      outcome.where =
          fmt::format("line{} {}", numbers.size() > 1 ? "s" : "", fmt::join(numbers, ", "));
    }
    if (!goal.site) return outcome;
    const Resources& planned =
        plan.planned.contains(*goal.site) ? plan.planned.at(*goal.site) : goal.wanted;
    for (const ValueName& slot : kValueNames) {
      if (planned[slot] == goal.wanted[slot]) continue;
      if (!outcome.reached) outcome.reached = goal.change->resources->after;
      (*outcome.reached)[slot] = planned[slot];
    }
    if (const auto notes = plan.shortfalls.find(&goal); notes != plan.shortfalls.end()) {
      outcome.notes.insert(outcome.notes.end(), notes->second.begin(), notes->second.end());
    }
    return outcome;
  }

  LiteralTurn turn_;
  const Rendering& today_;
  const PatchInput& input_;
  const Graph& graph_;
  EditableFiles editable_;
  LayerOwners owners_;
  std::vector<ContainerSite> sites_;
  SiteIndex index_;
  std::vector<FieldPlace> fields_;
  LiteralFiles files_;
  bool takes_any_literal_ = false;
  mutable std::map<std::pair<const Unit*, std::string>, std::set<std::string>> own_files_;
};

}  // namespace

bool may_have_literals(const Change& change, const SourceTree& sources) {
  if (change.object == nullptr || !change.addon_edits.empty() || sources.paths.empty())
    return false;
  const Unit* unit = sources.graph().unit_of(change.object->bundle);
  if (unit == nullptr) return !releases_behind(change, sources).empty();
  // Terraform's own editor finds those of its objects, and knows what the provider makes of an
  // edit.
  if (unit->type == InputRecord::Type::kTerraform && !unit->release) return false;
  // What a kustomization builds from a chart has no line.
  return unit->type != InputRecord::Type::kManifest &&
         (unit->type != InputRecord::Type::kKustomization || unit->release ||
          change.object->origin.line == 0);
}

std::vector<std::optional<ChangeOutcome>> edit_literals(std::span<const Change* const> changes,
                                                        LiteralTurn turn, const Rendering& today,
                                                        const PatchInput& input, Drafts& drafts) {
  return LiteralEditor(turn, today, input).edit(changes, drafts);
}

}  // namespace snug
