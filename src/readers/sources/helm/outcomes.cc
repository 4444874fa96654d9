#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/some_of.h"
#include "base/text.h"
#include "kube/edit.h"
#include "sources/edit/patcher.h"
#include "sources/edit/patches.h"
#include "sources/helm/verification.h"

namespace snug {
namespace {

void add_once(std::vector<std::string>& all, const std::string& text) {
  if (!has(all, text)) all.push_back(text);
}

std::string name_of(const ValueName& slot) {
  return fmt::format("{} {}", name_of(slot.resource), slot.noun());
}

bool share_a_value(const ContainerSite& one, const ContainerSite& other) {
  return std::ranges::any_of(kValueNames, [&](const ValueName& slot) {
    const auto& own = one.routes[index_of(slot)];
    const auto& theirs = other.routes[index_of(slot)];
    return own && theirs && own->value == theirs->value;
  });
}

std::string where_of(const ContainerSite& site) {
  const auto block = site.values_block();
  if (block && !block->empty()) return printable(text_of(*block));
  std::vector<std::string> values;
  for (const auto& route : site.routes) {
    if (route) add_once(values, printable(text_of(route->value)));
  }
  return join(values, ", ");
}

void note_other_containers(const ProbedChart& chart, const Verification& verified, std::size_t own,
                           std::vector<std::string>& notes) {
  const ContainerSite& site = chart.sites[own];
  std::vector<std::string> sharers;
  for (std::size_t at = 0; at < chart.sites.size(); ++at) {
    const ContainerSite& other = chart.sites[at];
    if (at == own) continue;
    if (share_a_value(site, other)) {
      sharers.push_back(other.title +
                        (verified.reached[at] != other.today ? " (which changes with it)" : ""));
    } else if (verified.pinned.contains(at) && other.object == site.object) {
      notes.push_back(fmt::format("The value {} is set too, to keep {} as it is.", where_of(other),
                                  printable(other.container)));
    }
  }
  if (sharers.empty()) return;
  notes.push_back(fmt::format("The value {} also feeds {}, and the chart has no narrower key.",
                              where_of(site), some_of(sharers, 3)));
}

void note_shortfalls(const ProbedChart& chart, const Verification& verified, const ChartGoal& goal,
                     std::size_t at, const Resources& after, std::vector<std::string>& notes) {
  const Resources& reached = verified.reached[at];
  bool needs_patch = false;
  for (const ValueName& slot : kValueNames) {
    const Amount amount = reached[slot];
    if (amount == after[slot]) continue;
    const std::optional<SlotRoute>& route = chart.sites[at].routes[index_of(slot)];
    const std::string value = route ? text_of(route->value) : "";
    needs_patch = needs_patch || !route || verified.unremovable.contains(value);
    const ValueName followed{slot.resource,
                             verified.kept.contains({at, index_of(slot)}) && slot.is_limit};
    if (const auto kept = verified.kept.find({at, index_of(followed)});
        kept != verified.kept.end()) {
      add_once(notes, fmt::format("Its {} stays, because the chart works out {} from it. "
                                  "Give that a value of its own first.",
                                  name_of(followed), kept->second));
    } else if (!route) {
      notes.push_back(fmt::format("No value of the chart reaches its {}.", name_of(slot)));
    } else if (verified.unremovable.contains(value)) {
      notes.push_back(fmt::format(
          "Its {} stays, because these values cannot unset {}. Remove it where it is set.",
          name_of(slot), printable(value)));
    } else {
      notes.push_back(fmt::format("Its {} is {}, to cover all that {} feeds.", name_of(slot),
                                  amount ? quantity_of(slot.resource, *amount) : "unset",
                                  printable(value)));
    }
  }
  if (needs_patch) notes.push_back(patch_note(chart, goal, &reached));
}

// One in another container of the pod, or in another workload, is that one's to tell.
bool concerns(const ProbedChart& chart, const Verification& verified, const SideEffect& effect,
              const ChartGoal& goal) {
  bool is_of_edited_object = false;
  for (std::size_t at = 0; at < chart.sites.size(); ++at) {
    const ContainerSite& site = chart.sites[at];
    if (site.object != effect.object || verified.reached[at] == site.today) continue;
    is_of_edited_object = true;
    if (starts_with(effect.field, {site.block.begin(), site.block.end() - 1}) && !site.is_init) {
      return goal.site && (goal.site == at || share_a_value(site, chart.sites[*goal.site]));
    }
  }
  return effect.object == goal.object || !is_of_edited_object;
}

}  // namespace

ChangeOutcome outcome_of(const ProbedChart& chart, const Verification& verified,
                         const ChartGoal& goal) {
  ChangeOutcome outcome;
  std::vector<std::string> places;
  if (goal.site && goal.change->resources) {
    const Resources& after = goal.change->resources->after;
    const Resources& reached = verified.reached[*goal.site];
    if (reached != chart.sites[*goal.site].today) {
      places.push_back(where_of(chart.sites[*goal.site]));
      if (reached != after) outcome.reached = reached;
    }
    note_other_containers(chart, verified, *goal.site, outcome.notes);
    note_shortfalls(chart, verified, goal, *goal.site, after, outcome.notes);
  }
  const Doc& today = chart.today(goal.object);
  const auto edits = field_edits(chart.fields, today, {goal.object, with_edits(today, goal.edits)});
  for (const Edit& edit : edits.value_or(std::vector<Edit>{})) {
    add_once(places, printable(text_of(edit.path)));
  }
  if (places.empty()) {
    if (outcome.notes.empty()) outcome.notes = {"The chart already renders it so."};
    return outcome;
  }
  outcome.state = ChangeOutcome::State::kEdited;
  outcome.where = join(places, ", ");
  for (const SideEffect& effect : verified.derived) {
    if (concerns(chart, verified, effect, goal)) {
      add_once(outcome.notes, "The chart also changes " + effect.title + ".");
    }
  }
  return outcome;
}

std::string patch_note(const ProbedChart& chart, const ChartGoal& goal, const Resources* reached) {
  const Doc& today = chart.today(goal.object);
  if (chart.renderer.is_unsteady(goal.object, path_of("metadata.name"))) {
    return "Its name is new at each render, so no post-render patch can name it.";
  }
  Doc base = today;
  Doc wanted = reached == nullptr ? with_edits(today, goal.edits) : today;
  if (goal.site && goal.change->resources) {
    const ContainerSite& site = chart.sites[*goal.site];
    base = with_edits(base, resource_edits(today, site.block, site.today,
                                           reached != nullptr ? *reached : site.today));
    const Resources& after = goal.change->resources->after;
    wanted = with_edits(wanted, resource_edits(today, site.block, site.today, after));
  }
  const Doc patch = post_render_patch(base, wanted);
  return fmt::format("Give this patch to a kustomize post-renderer{}: {}",
                     patch.is_list() ? ", with the target " + title_of(today) : "",
                     printable(to_json(patch, JsonStyle::kCompact)));
}

}  // namespace snug
