#include "sources/kustomize/overlays.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"

namespace snug {
namespace {

using Form = OverlayPatchForm;

struct Way {
  bool in_place = false;
  bool in_bases = false;     // Also in a shared file, if every overlay of it wants the same.
  Form form = Form::kMerge;  // For what is not edited in place.
};
constexpr Way kWays[] = {{true, true, Form::kMerge},
                         {true, false, Form::kTargetedMerge},
                         {false, false, Form::kTargetedMerge},
                         {false, false, Form::kJson},
                         {false, false, Form::kTransformer}};

// What became of an object's edits in the files that are there.
struct EditPlacement {
  std::vector<PlacedField> fields;
  std::vector<Edit> rest;  // They need a patch of the overlay.
  Doc written;             // The object in its own file, or null.
};

Error unverified(const std::string& cause) { return {printable(cause), "Make the change by hand"}; }

// Throws unless `after` is `before`, but for the objects that are excused.
void check_others(const KustomizeOverlay& overlay, const KustomizedObjects& after,
                  const std::function<bool(const std::string&)>& is_excused) {
  const std::string folder = folder_of(overlay.kustomization.file);
  const KustomizedObjects& before = *overlay.built;
  if (!std::ranges::equal(before, after, {}, &KustomizedObjects::value_type::first,
                          &KustomizedObjects::value_type::first)) {
    throw unverified("an edit would change which objects " + folder + " builds");
  }
  for (const auto& [identity, old] : before) {
    const Doc& now = after.at(identity).doc;
    if (is_excused(identity) || same_value(old.doc, now)) continue;
    throw unverified(fmt::format("an edit would also change {} of {} {} in {}",
                                 text_of(differences(old.doc, now).front()), now["kind"].text(),
                                 name_of_object(now), folder));
  }
}

class Editor {
 public:
  // With `may_pass_on`, an edit may reach an object in another overlay that has a goal of its own.
  Editor(std::vector<KustomizeOverlay>& overlays, const FileUsers& users, Drafts& drafts,
         bool may_pass_on)
      : overlays_(overlays), users_(users), drafts_(drafts), may_pass_on_(may_pass_on) {}

  void run() {
    for (KustomizeOverlay& overlay : overlays_) {
      std::vector<std::string> identities;
      for (const auto& entry : overlay.goals) identities.push_back(entry.first);
      if (!identities.empty()) settle(overlay, identities);
    }
  }

 private:
  // One build verifies them all, as a rule. If not, halving finds those that need another way.
  void settle(KustomizeOverlay& overlay, std::span<const std::string> identities) {
    for (const Way& way : kWays) {
      try {
        return attempt(overlay, identities, way);
      } catch (const Error& error) {
        if (identities.size() > 1 && !way.in_bases) break;
        overlay.goals.at(identities.front()).failure = error.what();
      }
    }
    if (identities.size() == 1) return;
    settle(overlay, identities.first(identities.size() / 2));
    settle(overlay, identities.subspan(identities.size() / 2));
  }

  // Whether each object that is built from `written` through the file is to get these edits too.
  bool do_all_agree(const std::string& file, const KustomizedObject& object, const Doc& written,
                    const std::vector<Edit>& edits) const {
    for (KustomizeOverlay& other : overlays_) {
      if (!other.kustomization.uses(file)) continue;
      for (const auto& [identity, twin] : other.objects(drafts_)) {
        if (twin.file != object.file || likeness(written, twin.doc) == 0) continue;
        const auto goal = other.goals.find(identity);
        const Doc& wanted = goal != other.goals.end() ? goal->second.wanted : twin.doc;
        const auto is_wanted = [&](const Edit& edit) {
          return same_value(value_at(wanted, edit.path), edit.value.value_or(Doc()));
        };
        if (!std::ranges::all_of(edits, is_wanted)) return false;
      }
    }
    return true;
  }

  EditPlacement place(const KustomizeOverlay& overlay, const std::string& identity, const Way& way,
                      KustomizeLayers& all_layers) const {
    const KustomizedObject& object = overlay.built->at(identity);
    const std::vector<Edit> edits = field_edits(object.doc, overlay.goals.at(identity).wanted);
    if (edits.empty()) return {};
    std::vector<KustomizeLayer> layers = all_layers.of(object, overlay.kustomization);
    const bool has_file = !layers.empty() && layers[0].kind == KustomizeLayer::Kind::kResource;
    const Doc written = has_file ? value_at(layers[0].content, layers[0].root) : Doc();
    if (!way.in_place) layers.clear();
    const bool sets_numbers = std::ranges::any_of(edits, [&](const Edit& edit) {
      return edit.value && find_at(object.doc, edit.path) != nullptr;
    });
    std::map<std::string, bool> answers;
    const auto is_own = [&](const std::string& file) {
      const auto [entry, is_new] = answers.try_emplace(file);
      if (!is_new) return entry->second;
      return entry->second = !users_.is_shared(file, overlay.kustomization) ||
                             (way.in_bases && may_pass_on_ && has_file &&
                              users_.are_all_read(file, overlay.kustomization, sets_numbers) &&
                              do_all_agree(file, object, written, edits));
    };
    std::vector<PlacedField> placed;
    std::set<const KustomizeLayer*> changed;
    std::vector<Edit> rest;
    for (const Edit& edit : edits) {
      if (const KustomizeLayer* layer = edit_in_place(layers, object.doc, edit, is_own)) {
        changed.insert(layer);
        placed.push_back({edit.path, layer->entry.file});
      } else {
        rest.push_back(edit);
      }
    }
    for (const KustomizeLayer* layer : changed) all_layers.store(*layer);
    return {std::move(placed), std::move(rest), written};
  }

  // Gives each object's fields, with the files that they went to.
  std::map<std::string, std::vector<PlacedField>> write(const KustomizeOverlay& overlay,
                                                        std::span<const std::string> identities,
                                                        const Way& way, Drafts& next) const {
    KustomizeLayers layers(next);
    std::map<std::string, EditPlacement> placements;
    for (const std::string& identity : identities)
      placements[identity] = place(overlay, identity, way, layers);
    layers.write();
    OverlayPatches patches(overlay.kustomization.file, next);
    std::map<std::string, std::vector<PlacedField>> placed;
    for (auto& [identity, own] : placements) {
      std::vector<PlacedField>& fields = placed[identity] = std::move(own.fields);
      if (own.rest.empty()) continue;
      users_.require_editable(overlay.kustomization.file);
      const std::string file =
          patches.add(overlay.built->at(identity), own.written, own.rest, way.form, *overlay.built);
      for (const Edit& edit : own.rest) fields.push_back({edit.path, file});
    }
    patches.write();
    return placed;
  }

  // Changes nothing unless all of it is verified.
  void attempt(KustomizeOverlay& overlay, std::span<const std::string> identities, const Way& way) {
    Drafts next = drafts_;
    auto placed = write(overlay, identities, way, next);
    std::set<std::string> files{real_path(overlay.kustomization.file)};
    for (const auto& [identity, fields] : placed) {
      for (const PlacedField& field : fields) files.insert(field.file);
    }

    std::map<KustomizeOverlay*, KustomizedObjects> builds;
    const auto& after = builds[&overlay] =
        build_with_drafts(overlay.kustomization, next, *overlay.options);
    check_others(overlay, after, [&](const auto& identity) { return placed.contains(identity); });
    for (const std::string& identity : identities) {
      const Doc& wanted = overlay.goals.at(identity).wanted;
      const auto edits = field_edits(overlay.built->at(identity).doc, wanted);
      if (const auto wrong = first_mismatch(wanted, after.at(identity).doc, edits)) {
        throw unverified("no patch that was tried builds " + text_of(*wrong) + " as it should be");
      }
    }
    for (KustomizeOverlay& other : overlays_) {
      const auto is_used = [&](const std::string& file) { return other.kustomization.uses(file); };
      if (&other == &overlay || std::ranges::none_of(files, is_used)) continue;
      other.objects(drafts_);
      builds[&other] = build_with_drafts(other.kustomization, next, *other.options);
      check_others(other, builds[&other], [&](const std::string& identity) {
        return may_pass_on_ && &other > &overlay && other.goals.contains(identity);
      });
    }

    drafts_ = std::move(next);
    for (auto& [one, objects] : builds) one->built = std::move(objects);
    for (auto& [identity, fields] : placed) {
      overlay.goals.at(identity).is_met = true;
      overlay.goals.at(identity).placed = std::move(fields);
    }
  }

  std::vector<KustomizeOverlay>& overlays_;
  const FileUsers& users_;
  Drafts& drafts_;
  bool may_pass_on_;
};

// Whether an object took on its base's edit, and then could not be given its own.
bool is_left_halfway(const KustomizeOverlay& before, const KustomizeOverlay& after) {
  return std::ranges::any_of(after.goals, [&](const auto& entry) {
    return !entry.second.is_met &&
           !same_value(before.built->at(entry.first).doc, after.built->at(entry.first).doc);
  });
}

}  // namespace

const KustomizedObjects& KustomizeOverlay::objects(const Drafts& drafts) {
  if (!built) built = build_with_drafts(kustomization, drafts, *options);
  return *built;
}

void meet_goals(std::vector<KustomizeOverlay>& overlays, const FileUsers& users, Drafts& drafts) {
  // A base goes before what builds on it, which then needs only what still differs.
  std::ranges::stable_sort(overlays, {}, [](const KustomizeOverlay& overlay) {
    return overlay.kustomization.folders.size();
  });
  std::vector<KustomizeOverlay> tried = overlays;
  Drafts next = drafts;
  Editor(tried, users, next, true).run();
  if (std::ranges::equal(overlays, tried, std::not_fn(is_left_halfway))) {
    overlays = std::move(tried);
    drafts = std::move(next);
  } else {
    Editor(overlays, users, drafts, false).run();
  }
}

FileUsers::FileUsers(const SourceTree& sources)
    : sources_(sources), editable_(sources), checkout_(sources.users().checkout) {
  for (const std::string& path : sources.paths) {
    if (is_folder(path)) checkout_.add(named_.emplace_back(real_path(path)));
  }
  for (const auto& [real, folder] : sources.graph().overlays) inputs_.insert(real);
  // Outside a repository, a named folder can show more than the inputs in it do.
  const bool has_grown = checkout_.yaml_files() != sources.users().checkout.yaml_files();
  for (const Deployer& one : has_grown ? find_deployers(checkout_) : sources.users().deployers) {
    deployed_.insert(one.folder);
  }
}

bool FileUsers::is_shared(const std::string& real_file, const Kustomization& overlay) const {
  const std::string folder = overlay.real_folder();
  try {
    require_editable(real_file);
  } catch (const Error&) {
    return true;
  }
  const bool is_inside = lies_in(real_file, folder);
  const auto holds_file = [&](const std::string& named) { return lies_in(real_file, named); };
  if (!is_inside && std::ranges::none_of(named_, holds_file)) return true;
  if (repository_of(real_file) != repository_of(folder)) return true;  // A submodule.
  return std::ranges::any_of(checkout_.kustomizations(), [&](const auto& entry) {
    const auto& [other_folder, other] = entry;
    if (other_folder == folder || other.folders.contains(folder)) return false;
    if (!other.is_readable) return !is_inside;
    if (!other.uses(real_file)) return false;
    return !overlay.folders.contains(other_folder) || inputs_.contains(other_folder) ||
           is_overlay_beside(other, folder) || deployed_.contains(other_folder) ||
           (!other.ns.empty() && !overlay.ns.empty() && other.ns != overlay.ns);
  });
}

bool FileUsers::are_all_read(const std::string& real_file, const Kustomization& overlay,
                             bool sets_numbers) const {
  const std::string folder = overlay.real_folder();
  if (!editable_.why_not(real_file).empty() || repository_of(real_file) != repository_of(folder))
    return false;
  return std::ranges::none_of(checkout_.kustomizations(), [&](const auto& entry) {
    const auto& [other_folder, other] = entry;
    if (inputs_.contains(other_folder)) return false;
    if (!other.is_readable) return true;
    if (other.is_component || !other.uses(real_file)) return false;
    return !sources_.graph().kustomizations.contains(other_folder) ||
           (sets_numbers && (!other.ns.empty() || is_overlay_beside(other, folder)));
  });
}

std::vector<std::string> FileUsers::unseen_heirs(const Kustomization& overlay) const {
  std::vector<std::string> heirs = checkout_.users_of(overlay.real_folder());
  std::erase_if(heirs, [&](const std::string& heir) { return inputs_.contains(heir); });
  return heirs;
}

}  // namespace snug
