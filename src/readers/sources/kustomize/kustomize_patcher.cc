#include "sources/kustomize/kustomize_patcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "kube/edit.h"
#include "sources/helm/chart.h"
#include "sources/kustomize/overlays.h"
#include "sources/read/source_kind.h"

namespace snug {
namespace {

// One BuiltEdit, as a part of its object's goal.
struct GoalPart {
  std::string identity;
  std::vector<Path> paths;
  std::string failure;
};

KustomizeOverlay& overlay_of(const Meta& object, std::vector<KustomizeOverlay>& overlays) {
  for (KustomizeOverlay& overlay : overlays) {
    if (overlay.kustomization.real_folder() == source_of(object.bundle)) return overlay;
  }
  throw Error("its kustomization is not among the sources", "Name it with -f");
}

std::string identity_in(const KustomizedObjects& built, const Meta& object,
                        const std::string& default_ns) {
  std::vector<std::string> found;
  std::vector<std::string> unplaced;  // It may have been given the namespace of its workload.
  std::vector<std::string> moved;     // By the controller that deploys it.
  for (const auto& [identity, one] : built) {
    const std::string& ns = namespace_of(one.doc);
    const bool is_plain_service = identity.starts_with("core/Service/");  // Unlike Knative's.
    if (one.doc["kind"].text() != object.kind || name_of_object(one.doc) != object.name ||
        is_plain_service) {
      continue;
    }
    if ((ns.empty() ? default_ns : ns) == object.ns) found.push_back(identity);
    (ns.empty() ? unplaced : moved).push_back(identity);
  }
  if (found.empty()) found = std::move(unplaced);
  if (found.empty() && object.bundle != source_of(object.bundle)) found = std::move(moved);
  if (found.size() == 1) return found.front();
  throw Error(fmt::format("its kustomization builds {} of that kind and name",
                          count_of(std::ssize(found), "object")),
              "Make the change by hand");
}

GoalPart add_to_goal(const BuiltEdit& edit, KustomizeOverlay& overlay,
                     const std::string& default_ns, const Drafts& drafts) {
  const KustomizedObjects& built = overlay.objects(drafts);
  GoalPart part{identity_in(built, *edit.object, default_ns)};
  const auto goal = overlay.goals.find(part.identity);
  const Doc& before =
      goal != overlay.goals.end() ? goal->second.wanted : built.at(part.identity).doc;
  Doc after = with_edits(before, edit.edits(before));
  for (const Edit& field : field_edits(before, after)) {
    refuse_variable(*edit.object, value_at(before, field.path));
    part.paths.push_back(field.path);
  }
  overlay.goals[part.identity].wanted = std::move(after);
  return part;
}

// From the folder as the user spelled it.
std::string shown(const std::string& real, const Kustomization& kustomization) {
  const std::string folder = folder_of(kustomization.file);
  return printable(
      path_in(folder, std::filesystem::path(real).lexically_relative(real_path(folder))));
}

ChangeOutcome outcome_of(const Meta& object, const GoalPart& part, const KustomizeOverlay& overlay,
                         const FileUsers& users) {
  const ObjectGoal& goal = overlay.goals.at(part.identity);
  if (!goal.is_met) return {.notes = {goal.failure}};
  std::vector<std::string> files;
  for (const PlacedField& field : goal.placed) {
    const std::string file = shown(field.file, overlay.kustomization);
    const auto is_part = [&](const Path& path) { return overlap(path, field.path); };
    if (!has(files, file) && std::ranges::any_of(part.paths, is_part)) files.push_back(file);
  }
  ChangeOutcome outcome{.state = ChangeOutcome::State::kEdited,
                        .file = files.empty() ? object.origin.file : files.front(),
                        .where = text_of(common_path(part.paths))};
  if (files.empty() && !part.paths.empty()) {
    outcome.notes.emplace_back("It follows from the edit of its base.");
  }
  if (files.size() > 1) {
    outcome.notes.push_back("A part of it is in " + join(std::span(files).subspan(1), ", ") + ".");
  }
  if (const auto heirs = users.unseen_heirs(overlay.kustomization); !heirs.empty()) {
    outcome.notes.push_back(
        fmt::format("It also reaches what builds on this kustomization: {}{}.",
                    shown(heirs.front(), overlay.kustomization),
                    heirs.size() > 1 ? fmt::format(" and {} more", heirs.size() - 1) : ""));
  }
  return outcome;
}

bool is_kustomize_change(const Change& change, const PatchInput& /*input*/) {
  return is_kustomized(*change.object);
}

std::vector<ChangeOutcome> edit_kustomize(std::span<const Change* const> changes,
                                          const PatchInput& input, Drafts& drafts) {
  std::vector<BuiltEdit> wanted;
  for (const Change* change : changes) {
    wanted.push_back({change->object, [change, &input](const Doc& built) {
                        return object_edits(built, *change, input.sources.declared_kinds);
                      }});
  }
  return edit_kustomized(wanted, input.sources, drafts);
}

}  // namespace

bool is_kustomized(const Meta& object) {
  const std::string folder = source_of(object.bundle);
  return is_folder(folder) && has_kustomization(folder) && !is_chart_folder(folder);
}

std::vector<ChangeOutcome> edit_kustomized(std::span<const BuiltEdit> wanted,
                                           const SourceTree& sources, Drafts& drafts) {
  if (wanted.empty()) return {};
  std::vector<KustomizeOverlay> overlays;
  for (const auto& [real, folder] : sources.graph().overlays) {
    overlays.push_back({read_kustomization(folder), &sources});
  }
  std::vector<GoalPart> parts;
  for (const BuiltEdit& edit : wanted) {
    try {
      parts.push_back(add_to_goal(edit, overlay_of(*edit.object, overlays), sources.ns, drafts));
    } catch (const Error& error) {
      parts.push_back({.failure = error.what()});
    }
  }

  const FileUsers users(sources);
  meet_goals(overlays, users, drafts);

  std::vector<ChangeOutcome> outcomes;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    const Meta& object = *wanted[at].object;
    outcomes.push_back(parts[at].failure.empty()
                           ? outcome_of(object, parts[at], overlay_of(object, overlays), users)
                           : ChangeOutcome{.notes = {parts[at].failure}});
  }
  return outcomes;
}

const SourceKind kKustomizeSource{.type = InputRecord::Type::kKustomization,
                                  .is_its_folder = has_kustomization,
                                  .read = read_kustomize_input,
                                  .claims = is_kustomize_change,
                                  .apply = edit_kustomize};

}  // namespace snug
