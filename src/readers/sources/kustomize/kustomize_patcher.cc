#include "sources/kustomize/kustomize_patcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/edit/object_edits.h"
#include "sources/edit/paths.h"
#include "sources/kustomize/fields.h"
#include "sources/kustomize/overlays.h"
#include "sources/read/inputs.h"

namespace snug {
namespace {

// One BuiltEdit, as a part of its object's goal.
struct Share {
  std::string identity;
  std::vector<Path> paths;
  std::string failure;
};

std::vector<std::string> kustomizations_among(const std::vector<std::string>& paths) {
  Warnings given_before;
  std::vector<std::string> folders;
  for (const Input& input : find_inputs(paths, given_before)) {
    if (input.kind == Input::Kind::kKustomization) folders.push_back(input.path);
  }
  return folders;
}

KustomizeOverlay& overlay_of(const Meta& object, std::vector<KustomizeOverlay>& overlays) {
  const auto found = std::ranges::find(overlays, object.bundle, [](const KustomizeOverlay& one) {
    return real_path(folder_of(one.kustomization.file));
  });
  if (found != overlays.end()) return *found;
  throw Error("its kustomization is not among the sources", "Name it with -f");
}

std::string identity_in(const KustomizedObjects& built, const Meta& object,
                        const std::string& default_ns) {
  std::vector<std::string> found;
  std::vector<std::string> unplaced;  // It may have been given the namespace of its workload.
  for (const auto& [identity, one] : built) {
    const std::string& ns = one.doc["metadata"]["namespace"].text();
    const bool is_plain_service = identity.starts_with("core/Service/");  // Unlike Knative's.
    if (one.doc["kind"].text() != object.kind || name_of_object(one.doc) != object.name ||
        is_plain_service) {
      continue;
    }
    if ((ns.empty() ? default_ns : ns) == object.ns) found.push_back(identity);
    if (ns.empty()) unplaced.push_back(identity);
  }
  if (found.empty()) found = std::move(unplaced);
  if (found.size() == 1) return found.front();
  throw Error(fmt::format("its kustomization builds {} of that kind and name",
                          count_of(std::ssize(found), "object")),
              "Make the change by hand");
}

Share add_to_goal(const BuiltEdit& edit, KustomizeOverlay& overlay, const std::string& default_ns,
                  const Drafts& drafts) {
  const KustomizedObjects& built = overlay.objects(drafts);
  Share share{identity_in(built, *edit.object, default_ns)};
  const auto goal = overlay.goals.find(share.identity);
  const Doc& before =
      goal != overlay.goals.end() ? goal->second.wanted : built.at(share.identity).doc;
  Doc after = with_edits(before, edit.edits(before));
  for (const Edit& field : field_edits(before, after)) share.paths.push_back(field.path);
  overlay.goals[share.identity].wanted = std::move(after);
  return share;
}

// From the folder as the user spelled it.
std::string shown(const std::string& real, const Kustomization& kustomization) {
  const std::string folder = folder_of(kustomization.file);
  return printable(
      path_in(folder, std::filesystem::path(real).lexically_relative(real_path(folder))));
}

ChangeOutcome outcome_of(const Meta& object, const Share& share, const KustomizeOverlay& overlay,
                         const Sharing& sharing) {
  const ObjectGoal& goal = overlay.goals.at(share.identity);
  if (!goal.is_met) return {.notes = {goal.failure}};
  std::vector<std::string> files;
  for (const PlacedField& field : goal.placed) {
    const std::string file = shown(field.file, overlay.kustomization);
    const auto is_part = [&](const Path& path) {
      return starts_with(path, field.path) || starts_with(field.path, path);
    };
    if (!has(files, file) && std::ranges::any_of(share.paths, is_part)) files.push_back(file);
  }
  ChangeOutcome outcome{.state = ChangeOutcome::State::kEdited,
                        .file = files.empty() ? object.origin.file : files.front(),
                        .where = text_of(common_path(share.paths))};
  if (files.empty() && !share.paths.empty()) {
    outcome.notes.emplace_back("It follows from the edit of its base.");
  }
  if (files.size() > 1) {
    outcome.notes.push_back("A part of it is in " + join(std::span(files).subspan(1), ", ") + ".");
  }
  if (const auto heirs = sharing.unseen_heirs(overlay.kustomization); !heirs.empty()) {
    outcome.notes.push_back(
        fmt::format("It also reaches what builds on this kustomization: {}{}.",
                    shown(heirs.front(), overlay.kustomization),
                    heirs.size() > 1 ? fmt::format(" and {} more", heirs.size() - 1) : ""));
  }
  return outcome;
}

}  // namespace

bool is_kustomized(const Meta& object) {
  return is_folder(object.bundle) && !kustomization_file_in(object.bundle).empty() &&
         !is_chart_folder(object.bundle);
}

std::vector<ChangeOutcome> edit_kustomized(std::span<const BuiltEdit> wanted,
                                           const ManifestOptions& sources, Drafts& drafts) {
  if (wanted.empty()) return {};
  const std::vector<std::string> folders = kustomizations_among(sources.paths);
  std::vector<KustomizeOverlay> overlays;
  overlays.reserve(folders.size());
  for (const std::string& folder : folders) overlays.push_back({read_kustomization(folder)});
  std::vector<Share> shares;
  for (const BuiltEdit& edit : wanted) {
    try {
      shares.push_back(add_to_goal(edit, overlay_of(*edit.object, overlays), sources.ns, drafts));
    } catch (const Error& error) {
      shares.push_back({.failure = error.what()});
    }
  }

  const Sharing sharing(sources.paths, folders);
  meet_goals(overlays, sharing, drafts);

  std::vector<ChangeOutcome> outcomes;
  for (std::size_t at = 0; at < wanted.size(); ++at) {
    const Meta& object = *wanted[at].object;
    outcomes.push_back(shares[at].failure.empty()
                           ? outcome_of(object, shares[at], overlay_of(object, overlays), sharing)
                           : ChangeOutcome{.notes = {shares[at].failure}});
  }
  return outcomes;
}

Patcher kustomize_patcher() {
  const auto claims = [](const Change& change, const PatchInput&) {
    return is_kustomized(*change.object);
  };
  const auto apply = [](std::span<const Change* const> changes, const PatchInput& input,
                        Drafts& drafts) {
    std::vector<BuiltEdit> wanted;
    for (const Change* change : changes) {
      wanted.push_back({change->object, [change, &input](const Doc& built) {
                          return object_edits(built, *change, input.sources.declared_kinds);
                        }});
    }
    return edit_kustomized(wanted, input.sources, drafts);
  };
  return {claims, apply};
}

}  // namespace snug
