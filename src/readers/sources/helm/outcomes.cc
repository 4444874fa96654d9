#include "sources/helm/outcomes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "sources/edit/object_edits.h"
#include "sources/edit/paths.h"
#include "sources/helm/post_render.h"

namespace snug {
namespace {

void add_once(std::vector<std::string>& all, const std::string& text) {
  if (!has(all, text)) all.push_back(text);
}

std::string name_of(const ValueName& slot) {
  return fmt::format("{} {}", name_of(slot.resource), slot.noun());
}

// `from` is what the values give the container.
std::string note_of_patch(const ProbedChart& chart, const ChartWish& wish, const Resources& from,
                          bool has_edits) {
  const Doc& today = object_in(chart.renderer.unchanged(), wish.object);
  if (chart.renderer.is_unsteady(wish.object, path_of("metadata.name"))) {
    return "Its name is new at each render, so no post-render patch can name it.";
  }
  Doc base = today;
  Doc wanted = has_edits ? with_edits(today, wish.edits) : today;
  if (wish.site && wish.change->resources) {
    const ContainerSite& site = chart.sites[*wish.site];
    base = with_edits(base, resource_edits(today, site.block, site.today, from));
    const Resources& after = wish.change->resources->after;
    wanted = with_edits(wanted, resource_edits(today, site.block, site.today, after));
  }
  const Doc patch = post_render_patch(base, wanted);
  return fmt::format("Give this patch to a kustomize post-renderer{}: {}",
                     patch.is_list() ? ", with the target " + title_of(today) : "",
                     printable(to_json(patch, JsonStyle::kCompact)));
}

bool share_a_value(const ContainerSite& one, const ContainerSite& other) {
  return std::ranges::any_of(kValueNames, [&](const ValueName& slot) {
    const auto& own = one.routes[index_of(slot)];
    const auto& theirs = other.routes[index_of(slot)];
    return own && theirs && own->value == theirs->value;
  });
}

std::string where_of(const ContainerSite& site) {
  if (const auto block = site.values_block(); block && !block->empty()) {
    return printable(text_of(*block));
  }
  std::vector<std::string> values;
  for (const auto& route : site.routes) {
    if (route) add_once(values, printable(text_of(route->value)));
  }
  return join(values, ", ");
}

void note_other_containers(const ProbedChart& chart, const Verification& trial, std::size_t own,
                           std::vector<std::string>& notes) {
  const ContainerSite& site = chart.sites[own];
  std::vector<std::string> sharers;
  for (std::size_t at = 0; at < chart.sites.size(); ++at) {
    const ContainerSite& other = chart.sites[at];
    if (at == own) continue;
    if (share_a_value(site, other)) {
      sharers.push_back(other.title +
                        (trial.reached[at] != other.today ? " (which changes with it)" : ""));
    } else if (trial.pinned.contains(at) && other.object == site.object) {
      notes.push_back(fmt::format("The value {} is set too, to keep {} as it is.", where_of(other),
                                  printable(other.container)));
    }
  }
  if (sharers.empty()) return;
  notes.push_back(fmt::format("The value {} also feeds {}, and the chart has no narrower key.",
                              where_of(site), join(sharers, ", ")));
}

void note_shortfalls(const ProbedChart& chart, const Verification& trial, const ChartWish& wish,
                     std::size_t at, const Resources& after, std::vector<std::string>& notes) {
  const Resources& reached = trial.reached[at];
  bool needs_patch = false;
  for (const ValueName& slot : kValueNames) {
    const Amount amount = reached[slot];
    if (amount == after[slot]) continue;
    const std::optional<SlotRoute>& route = chart.sites[at].routes[index_of(slot)];
    const std::string value = route ? text_of(route->value) : "";
    needs_patch = needs_patch || !route || trial.unremovable.contains(value);
    if (const auto kept = trial.kept.find({at, slot.resource}); kept != trial.kept.end()) {
      add_once(notes, fmt::format("Its {} request stays, because the chart works out {} from it. "
                                  "Give that a value of its own first.",
                                  name_of(slot.resource), kept->second));
    } else if (!route) {
      notes.push_back(fmt::format("No value of the chart reaches its {}.", name_of(slot)));
    } else if (trial.unremovable.contains(value)) {
      notes.push_back(fmt::format(
          "Its {} stays, because these values cannot unset {}. Remove it where it is set.",
          name_of(slot), printable(value)));
    } else {
      notes.push_back(fmt::format("Its {} is {}, to cover all that {} feeds.", name_of(slot),
                                  amount ? quantity_of(slot.resource, *amount) : "unset",
                                  printable(value)));
    }
  }
  if (needs_patch) notes.push_back(note_of_patch(chart, wish, reached, false));
}

// One in another container of the pod, or in another workload, is that one's to tell.
bool concerns(const ProbedChart& chart, const Verification& trial, const SideEffect& effect,
              const ChartWish& wish) {
  bool is_of_edited_object = false;
  for (std::size_t at = 0; at < chart.sites.size(); ++at) {
    const ContainerSite& site = chart.sites[at];
    if (site.object != effect.object || trial.reached[at] == site.today) continue;
    is_of_edited_object = true;
    if (starts_with(effect.field, {site.block.begin(), site.block.end() - 1}) && !site.is_init) {
      return wish.site && (wish.site == at || share_a_value(site, chart.sites[*wish.site]));
    }
  }
  return effect.object == wish.object || !is_of_edited_object;
}

}  // namespace

ChangeOutcome outcome_of(const ProbedChart& chart, const Verification& trial,
                         const ChartWish& wish) {
  ChangeOutcome outcome;
  std::vector<std::string> places;
  if (wish.site && wish.change->resources) {
    const Resources& after = wish.change->resources->after;
    const Resources& reached = trial.reached[*wish.site];
    if (reached != chart.sites[*wish.site].today) {
      places.push_back(where_of(chart.sites[*wish.site]));
      if (reached != after) outcome.reached = reached;
    }
    note_other_containers(chart, trial, *wish.site, outcome.notes);
    note_shortfalls(chart, trial, wish, *wish.site, after, outcome.notes);
  }
  const Doc& today = object_in(chart.renderer.unchanged(), wish.object);
  const auto edits = field_edits(chart.fields, today, {wish.object, with_edits(today, wish.edits)});
  for (const Edit& edit : edits.value_or(std::vector<Edit>{})) {
    add_once(places, printable(text_of(edit.path)));
  }
  if (places.empty()) {
    if (outcome.notes.empty()) outcome.notes = {"The chart already renders it so."};
    return outcome;
  }
  outcome.state = ChangeOutcome::State::kEdited;
  outcome.where = join(places, ", ");
  for (const SideEffect& effect : trial.derived) {
    if (concerns(chart, trial, effect, wish)) {
      add_once(outcome.notes, "The chart also changes " + effect.title + ".");
    }
  }
  return outcome;
}

std::string patch_note(const ProbedChart& chart, const ChartWish& wish) {
  const Resources today = wish.site ? chart.sites[*wish.site].today : Resources{};
  return note_of_patch(chart, wish, today, true);
}

}  // namespace snug
