// What `fix` wants of objects and add-ons, as wishes of their declarations.

#include <algorithm>
#include <map>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/addon/addon_patcher.h"
#include "sources/edit/patcher.h"
#include "sources/read/render_cache.h"
#include "sources/terraform/edit/wishes.h"
#include "sources/terraform/reading.h"

namespace snug::tf {
namespace {

// An object or an add-on, in the configuration as it was read.
struct Site {
  std::shared_ptr<const Survey> survey;
  std::string root;
  std::string address;
  Path place;
  bool is_provider_object = false;
  std::string ns;  // Empty if it does not say.
  Doc doc;
};

using SiteKey = std::tuple<std::string, std::string, int, std::string, std::string>;
using Sites = std::multimap<SiteKey, Site>;

SiteKey site_key(const Meta& meta) {
  return {meta.bundle, real_path(meta.origin.file), meta.origin.line, meta.kind, meta.name};
}

constexpr const char* kValuesKey = "configuration_values";

void add_sites(const Subject& subject, Sites& sites) {
  const Declaration& one = subject.declaration;
  for (const Path& place : one.objects) {
    ParsedInput read;
    read_object(subject, place, read);
    const Value& object = one.view.at(place);
    const Value& forced = one.view["namespace"];
    const auto add = [&](const Meta& meta) {
      sites.emplace(
          site_key(meta),
          Site{subject.survey, subject.real_root(), one.address, place, one.is_provider_object(),
               (forced.is_null() ? object["metadata"]["namespace"] : forced).known_text(),
               doc_of(object)});
    };
    for (const Controller& controller : read.inventory.controllers) add(controller.meta);
    for (const Pod& pod : read.inventory.pods) add(pod.meta);
    for (const Hpa& hpa : read.inventory.hpas) add(hpa.meta);
    for (const Vpa& vpa : read.inventory.vpas) add(vpa.meta);
  }
  for (const Path& place : one.addons) {
    ParsedInput read;
    read_addon(subject, place, read);
    for (const Addon& addon : read.addons) {
      sites.emplace(site_key(addon.deployment),
                    Site{subject.survey, subject.real_root(), one.address,
                         place + Path{{kValuesKey}}, false, "", *addon.values});
    }
  }
}

const Addon* addon_of(const Change& change, const PatchInput& input) {
  const auto& all = input.state.addons;
  const auto found =
      std::ranges::find(all, change.object, [](auto& one) { return &one.deployment; });
  return found == all.end() ? nullptr : &*found;
}

std::vector<Edit> edits_of(const Change& change, const Site& site, const PatchInput& input) {
  if (const Addon* addon = addon_of(change, input)) {
    with_accepted_edits(*addon, change.addon_edits);
    return change.addon_edits;
  }
  std::vector<Edit> edits = object_edits(site.doc, change, input.sources.declared_kinds);
  // The provider keeps the old limits where the argument is left out, so an empty one stays.
  for (Edit& edit : edits) edit.drops_empty_parent &= !site.is_provider_object;
  return edits;
}

// One text can give several objects of one name, with different numbers.
bool is_meant(const Change& change, const Site& site, const PatchInput& input) {
  if (const Addon* addon = addon_of(change, input)) return same_value(*addon->values, site.doc);
  if (!site.ns.empty() && site.ns != change.object->ns) return false;
  if (!change.resources || change.resources->injected) return true;
  bool is_same = true;
  for_each_value(site.doc, [&](const Path& path, const Doc& part) {
    const bool is_container =
        path.size() > 1 && path.back().index && contains(path[path.size() - 2].key, "ontainers");
    if (is_container && part["name"].text() == change.resources->container) {
      is_same = read_resources(part["resources"]) == change.resources->written;
    }
    return !is_container;
  });
  return is_same || !site.is_provider_object;
}

Wish wish_for(const Change& change, const Site& site, const PatchInput& input) {
  return {site.survey, site.root, site.address,
          [edits = edits_of(change, site, input), place = site.place](Doc& view) {
            view = edited(view, {place, with_edits(value_at(view, place), edits)});
          }};
}

}  // namespace

std::vector<ChangeOutcome> edit_declarations(std::span<const Change* const> changes,
                                             const PatchInput& input, Drafts& drafts) {
  std::vector<ChangeOutcome> outcomes(
      changes.size(), {.notes = {"snug no longer finds it as it was read. Run fix again."}});
  ManifestOptions options = input.sources;
  if (!options.cache) options.cache = std::make_shared<RenderCache>();
  Sites sites;
  std::set<std::string> read;
  std::vector<Wish> wishes;
  std::vector<ChangeOutcome*> owners;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    const Change& change = *changes[at];
    try {
      if (const std::string& folder = change.object->bundle; read.insert(folder).second) {
        read_subjects(folder, std::make_shared<const Survey>(folder, options),
                      [&](const Subject& one) { add_sites(one, sites); });
      }
      for (auto [site, end] = sites.equal_range(site_key(*change.object)); site != end; ++site) {
        if (!is_meant(change, site->second, input)) continue;
        wishes.push_back(wish_for(change, site->second, input));
        owners.push_back(&outcomes[at]);
      }
    } catch (const Error& error) {
      outcomes[at] = left_because(error);
    }
  }
  const std::vector<Answer> answers = grant(wishes, drafts);
  for (std::size_t at = 0; at < answers.size(); ++at) {
    if (!answers[at].refusal) {
      *owners[at] = {ChangeOutcome::State::kEdited, answers[at].file,
                     printable(wishes[at].address)};
    } else if (owners[at]->state == ChangeOutcome::State::kLeft) {
      *owners[at] = left_because(*answers[at].refusal);
    }
  }
  return outcomes;
}

}  // namespace snug::tf
