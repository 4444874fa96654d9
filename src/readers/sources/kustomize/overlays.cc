#include "sources/kustomize/overlays.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/kustomize/fields.h"
#include "sources/kustomize/in_place.h"
#include "sources/kustomize/overlay_patch.h"

namespace snug {
namespace {

using Form = OverlayPatchForm;

struct Way {
  bool in_place = false;
  Form form = Form::kMerge;  // For what is not edited in place.
};
constexpr Way kWays[] = {
    {true, Form::kMerge}, {false, Form::kMerge}, {false, Form::kJson}, {false, Form::kTransformer}};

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
  Editor(std::vector<KustomizeOverlay>& overlays, const Sharing& sharing, Drafts& drafts,
         bool may_pass_on)
      : overlays_(overlays), sharing_(sharing), drafts_(drafts), may_pass_on_(may_pass_on) {}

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
        if (identities.size() > 1) break;
        overlay.goals.at(identities.front()).failure = error.what();
      }
    }
    if (identities.size() == 1) return;
    settle(overlay, identities.first(identities.size() / 2));
    settle(overlay, identities.subspan(identities.size() / 2));
  }

  std::vector<PlacedField> place(const KustomizeOverlay& overlay, const std::string& identity,
                                 const Way& way, Drafts& trial) const {
    const KustomizedObject& object = overlay.built->at(identity);
    const auto is_own = [&](const std::string& file) {
      return !sharing_.is_shared(file, overlay.kustomization);
    };
    std::vector<KustomizeLayer> layers;
    if (way.in_place) layers = layers_of(object, overlay.kustomization, trial);
    std::vector<PlacedField> placed;
    std::set<const KustomizeLayer*> changed;
    std::vector<Edit> rest;
    for (const Edit& edit : field_edits(object.doc, overlay.goals.at(identity).wanted)) {
      if (const KustomizeLayer* layer = edit_in_place(layers, object.doc, edit, is_own)) {
        changed.insert(layer);
        placed.push_back({edit.path, layer->entry.file});
      } else {
        rest.push_back(edit);
      }
    }
    for (const KustomizeLayer* layer : changed) store_layer(*layer, trial);
    if (rest.empty()) return placed;
    const std::string file = add_overlay_patch(object, rest, way.form, *overlay.built,
                                               overlay.kustomization.file, trial);
    for (const Edit& edit : rest) placed.push_back({edit.path, file});
    return placed;
  }

  // Changes nothing unless all of it is verified.
  void attempt(KustomizeOverlay& overlay, std::span<const std::string> identities, const Way& way) {
    Drafts trial = drafts_;
    std::map<std::string, std::vector<PlacedField>> placed;
    std::set<std::string> files{real_path(overlay.kustomization.file)};
    for (const std::string& identity : identities) {
      placed[identity] = place(overlay, identity, way, trial);
      for (const PlacedField& field : placed[identity]) files.insert(field.file);
    }

    std::map<KustomizeOverlay*, KustomizedObjects> builds;
    const auto& after = builds[&overlay] = build_with_drafts(overlay.kustomization, trial);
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
      builds[&other] = build_with_drafts(other.kustomization, trial);
      check_others(other, builds[&other], [&](const std::string& identity) {
        return may_pass_on_ && &other > &overlay && other.goals.contains(identity);
      });
    }

    drafts_ = std::move(trial);
    for (auto& [one, objects] : builds) one->built = std::move(objects);
    for (auto& [identity, fields] : placed) {
      overlay.goals.at(identity).is_met = true;
      overlay.goals.at(identity).placed = std::move(fields);
    }
  }

  std::vector<KustomizeOverlay>& overlays_;
  const Sharing& sharing_;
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
  if (!built) built = build_with_drafts(kustomization, drafts);
  return *built;
}

void meet_goals(std::vector<KustomizeOverlay>& overlays, const Sharing& sharing, Drafts& drafts) {
  // A base goes before what builds on it, which then needs only what still differs.
  std::ranges::stable_sort(overlays, {}, [](const KustomizeOverlay& overlay) {
    return overlay.kustomization.folders.size();
  });
  std::vector<KustomizeOverlay> tried = overlays;
  Drafts trial = drafts;
  Editor(tried, sharing, trial, true).run();
  if (std::ranges::equal(overlays, tried, std::not_fn(is_left_halfway))) {
    overlays = std::move(tried);
    drafts = std::move(trial);
  } else {
    Editor(overlays, sharing, drafts, false).run();
  }
}

}  // namespace snug
