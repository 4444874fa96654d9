#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/parallel.h"
#include "base/text.h"
#include "kube/workload_kinds.h"
#include "sources/edit/patcher.h"
#include "sources/kustomize/kustomize_patcher.h"
#include "sources/releases/blocks.h"
#include "sources/releases/inline_edits.h"
#include "sources/releases/own_layers.h"
#include "sources/releases/rendering.h"
#include "sources/terraform/edit/layer_writer.h"

namespace snug {
namespace {

using State = ChangeOutcome::State;

// The changes to one release, and what becomes of them.
struct ReleaseWork {
  const Release* release = nullptr;
  OwnLayers own;
  std::vector<const Change*> changes;
  std::vector<ChangeOutcome> outcomes;
  std::vector<std::vector<Edit>> edits;  // For each layer.
  std::vector<Edit> of_object;           // Those of the inline values, from the object's root.

  void leave(const ChangeOutcome& why) {
    for (ChangeOutcome& one : outcomes) {
      if (one.state == State::kEdited) one = why;
    }
  }
};

bool holds_null(const Doc& doc) { return doc.is_null() || std::ranges::any_of(doc, holds_null); }

bool writes_null(const std::vector<Edit>& edits) {
  return std::ranges::any_of(
      edits, [](const Edit& edit) { return edit.value && holds_null(*edit.value); });
}

// With no chart, a null may render as a limit of 0, so nothing can hide a lower layer's value.
void require_reachable(const Release& release, std::size_t first, const Edit& edit) {
  const Path keys(edit.path.begin(), std::ranges::find_if(edit.path, is_list_step));
  for (const ValuesSource& lower : std::span(release.layers).first(first)) {
    if ((edit.value && keys == edit.path) || find_at(lower.values, keys) == nullptr) continue;
    throw Error(fmt::format("It is set in {}, which is not the values of {} alone",
                            printable(lower.file), release.subject()),
                "Change it there, or add --pull");
  }
}

EditedValues edit_blocks(const ReleaseWork& work, Doc values,
                         std::span<const Change* const> changes, const PatchInput& input) {
  std::vector<ChangeOutcome> outcomes;
  for (const BlockEdit& one : plan_block_edits(*work.release, changes, input)) {
    try {
      const auto edits = resource_edits(work.release->values, one.block, one.written, one.wanted);
      for (const Edit& edit : edits) require_reachable(*work.release, work.own.first, edit);
      values = with_edits(values, edits);
      outcomes.push_back(one.outcome);
    } catch (const Error& error) {
      outcomes.push_back(left_because(error));
    }
  }
  return {std::move(values), std::move(outcomes)};
}

EditedValues edit_values(const ReleaseWork& work, const std::vector<const Change*>& changes,
                         const PatchInput& input) {
  const Release& release = *work.release;
  const std::span layers(release.layers);
  const Doc values = merged(layers.subspan(work.own.first));
  if (release.chart.empty()) return edit_blocks(work, values, changes, input);
  return edit_chart_values({{.chart = release.chart,
                             .name = release.name,
                             .ns = release.ns,
                             .layers = {merged(layers.first(work.own.first))},
                             .replaces_defaults = release.replaces_defaults},
                            input.sources.for_paths({})},
                           values, changes);
}

bool removes_cpu_limit(const Change& change) {
  return change.resources && change.resources->written.limits.cpu &&
         !change.resources->after.limits.cpu;
}

// An Application is mostly applied client-side, which drops the null that removes a chart's limit.
// That limit, which may be far lower than today's, would then be in force.
EditedValues edit_keeping_cpu_limits(const ReleaseWork& work, const PatchInput& input) {
  std::vector<Change> kept;
  kept.reserve(work.changes.size());
  std::vector<const Change*> changes;
  for (const Change* change : work.changes) {
    changes.push_back(&kept.emplace_back(*change));
    if (!removes_cpu_limit(*change)) continue;
    ResourcesChange& own = *kept.back().resources;
    own.after.limits.cpu = std::max(own.written.limits.cpu, own.after.requests.cpu);
  }
  EditedValues made = edit_values(work, changes, input);
  for (std::size_t at = 0; at < kept.size(); ++at) {
    if (!removes_cpu_limit(*work.changes[at])) continue;
    const ResourcesChange& own = *kept[at].resources;
    ChangeOutcome& outcome = made.outcomes.at(at);
    if (own.after == own.written) outcome.notes.clear();
    if (outcome.state == State::kEdited) outcome.reached = outcome.reached.value_or(own.after);
    outcome.notes.emplace_back(
        "Its CPU limit stays, because only a null removes the chart's, and a client-side apply "
        "drops nulls. If the Application is applied server-side, add --only cpu-limit-set.");
  }
  return made;
}

void place_edits(ReleaseWork& work, EditedValues made) {
  const Release& release = *work.release;
  work.outcomes = std::move(made.outcomes);
  work.edits = work.own.edits_toward(release, made.values);
  work.of_object.clear();
  for (std::size_t at = 0; at < work.edits.size(); ++at) {
    if (release.layers[at].is_inline && !work.edits[at].empty())
      work.of_object = object_edits_for(release, work.edits[at]);
  }
}

void find_edits(ReleaseWork& work, const PatchInput& input) {
  work.outcomes.assign(work.changes.size(), {.notes = {work.own.why_none}});
  if (work.own.end == 0) return;
  try {
    place_edits(work, edit_values(work, work.changes, input));
    if (writes_null(work.of_object) && !work.release->is_flux() && !input.removes_limits_unseen) {
      place_edits(work, edit_keeping_cpu_limits(work, input));
    }
  } catch (const Error& error) {
    work.leave(left_because(error));
    work.edits.clear();
    work.of_object.clear();
  }
  for (ChangeOutcome& outcome : work.outcomes) {
    if (outcome.state != State::kEdited || !writes_null(work.of_object)) continue;
    outcome.notes.emplace_back(
        "A null in its values removes a default of the chart. A client-side kubectl apply drops "
        "nulls, so apply the file server-side.");
  }
}

// That of the layer which has its edits. `whole` is what became of writing the inline values.
void name_files(ReleaseWork& work, const ChangeOutcome& whole) {
  for (ChangeOutcome& outcome : work.outcomes) {
    if (outcome.state != State::kEdited) continue;
    for (std::size_t at = 0; at < work.edits.size(); ++at) {
      const auto is_its = [&](const Edit& edit) {
        const std::string path = text_of(edit.path);
        return contains(outcome.where, path) || path.starts_with(outcome.where);
      };
      const ValuesSource& layer = work.release->layers[at];
      if (work.edits[at].empty() ||
          (!outcome.file.empty() && std::ranges::none_of(work.edits[at], is_its)))
        continue;
      outcome.file = layer.is_inline ? whole.file : printable(layer.file);
    }
    outcome.notes.insert(outcome.notes.end(), whole.notes.begin(), whole.notes.end());
  }
}

// All of a release's edits are written, or none. One in a kustomization goes through that first.
void write_release(ReleaseWork& work, ChangeOutcome of_object, const PatchInput& input,
                   Drafts& drafts) {
  const Release& release = *work.release;
  try {
    Drafts next = drafts;
    if (!work.of_object.empty() && !is_kustomized(release.meta)) {
      input.sources.require_editable(source_of(release.meta.bundle));
      edit_in_file(release, work.of_object, next);
      of_object = {.state = State::kEdited, .file = release.meta.origin.file};
    }
    if (!work.of_object.empty() && of_object.state != State::kEdited) return work.leave(of_object);
    for (std::size_t at = 0; at < work.edits.size(); ++at) {
      if (!work.edits[at].empty() && !release.layers[at].is_inline)
        release.layers[at].write(work.edits[at], next);
    }
    drafts = std::move(next);
    name_files(work, of_object);
  } catch (const Error& error) {
    work.leave(left_because(error));
  }
}

// It leaves the works that it has written with no edits.
void write_terraform(std::span<ReleaseWork> works, Drafts& drafts) {
  std::vector<tf::ReleaseEdits> edits;
  std::vector<ReleaseWork*> owners;
  for (ReleaseWork& work : works) {
    const tf::ReleaseEdits own{*work.release, work.edits};
    if (!own.are_terraforms()) continue;
    edits.push_back(own);
    owners.push_back(&work);
  }
  const std::vector<tf::Answer> answers = tf::write_together(edits, drafts);
  for (std::size_t at = 0; at < answers.size(); ++at) {
    owners[at]->edits.clear();
    if (answers[at].refusal) owners[at]->leave(left_because(*answers[at].refusal));
    for (ChangeOutcome& outcome : owners[at]->outcomes) {
      if (outcome.state == State::kEdited) outcome.file = printable(answers[at].file);
    }
  }
}

void write_releases(std::span<ReleaseWork> works, const PatchInput& input, Drafts& drafts) {
  std::vector<BuiltEdit> built;
  const auto is_built = [](const ReleaseWork& work) {
    return !work.of_object.empty() && is_kustomized(work.release->meta);
  };
  for (const ReleaseWork& work : works) {
    if (!is_built(work)) continue;
    built.push_back({&work.release->meta, [&work](const Doc& object) {
                       require_as_deployed(object, *work.release, work.of_object);
                       return work.of_object;
                     }});
  }
  const std::vector<ChangeOutcome> made = edit_kustomized(built, input.sources, drafts);
  std::size_t next = 0;
  for (ReleaseWork& work : works)
    write_release(work, is_built(work) ? made.at(next++) : ChangeOutcome(), input, drafts);
}

ChangeOutcome left_in_doubt(const std::vector<const Release*>& releases) {
  if (releases.empty()) {
    return {.notes = {"Its release could not be read again. Give -f a file, not a pipe."}};
  }
  return {.notes = {fmt::format(
              "More than one release among the files could be its source: {} and {}. Give only "
              "one with -f, or give their charts too.",
              printable(releases[0]->meta.origin.file + " (" + releases[0]->address.name + ")"),
              printable(releases[1]->meta.origin.file + " (" + releases[1]->address.name + ")"))}};
}

std::vector<ChangeOutcome> edit_releases(std::span<const Change* const> changes,
                                         const PatchInput& input, Drafts& drafts) {
  const EditableFiles editable(input.sources);
  const LayerOwners owners(input.sources, editable);
  std::vector<ChangeOutcome> outcomes(changes.size());
  std::map<const Release*, std::vector<std::size_t>> by_release;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    const auto behind = releases_behind(*changes[at], input.sources);
    if (behind.size() == 1) by_release[behind[0]].push_back(at);
    if (behind.size() != 1) outcomes[at] = left_in_doubt(behind);
  }
  std::vector<ReleaseWork> works;
  for (const auto& [release, places] : by_release) {
    ReleaseWork& work = works.emplace_back(ReleaseWork{release, owners.of(*release)});
    for (const std::size_t at : places) work.changes.push_back(changes[at]);
  }
  parallel_for(works.size(), core_count(), [&](std::size_t at) { find_edits(works[at], input); });
  write_terraform(works, drafts);
  write_releases(works, input, drafts);
  for (ReleaseWork& work : works) {
    const std::vector<std::size_t>& places = by_release.at(work.release);
    for (std::size_t at = 0; at < places.size(); ++at)
      outcomes[places[at]] = std::move(work.outcomes.at(at));
  }
  return outcomes;
}

bool is_release_change(const Change& change, const PatchInput& input) {
  return is_release_bundle(change.object->bundle) ||
         !releases_behind(change, input.sources).empty();
}

}  // namespace

std::vector<const Release*> releases_behind(const Change& change, const SourceTree& sources) {
  const Meta& object = *change.object;
  if (sources.paths.empty()) return {};
  if (const Release* own = sources.graph().release_of(object.bundle)) return {own};
  std::vector<const Release*> found;
  if (!object.origin.file.empty() || change.workload == nullptr) return found;
  for (const Release& one : sources.releases()) {
    if (runs(one, *change.workload)) found.push_back(&one);
  }
  // What a rendered chart does not make is its absent subcharts'.
  const auto is_rest = [](const Release* one) { return !one->only_under.empty(); };
  if (std::ranges::any_of(found, is_rest)) std::erase_if(found, std::not_fn(is_rest));
  return found;
}

const SourceKind kReleaseSource{.claims = is_release_change, .apply = edit_releases};

}  // namespace snug
