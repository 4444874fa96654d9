#include "sources/releases/own_layers.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/helm/chart.h"
#include "sources/helm/values_layer.h"
#include "sources/kustomize/kustomization.h"

namespace snug {
namespace {

// The same for each deployment of one object. Overlays of it differ, and kustomize's editor keeps
// those apart.
std::string place_of_inline(const Release& release) {
  const Meta& meta = release.meta;
  return fmt::format("{}\n{}:{}\n{}\n{}", source_of(meta.bundle), real_path(meta.origin.file),
                     meta.origin.line, meta.name, text_of(release.own->field));
}

// One that stands for absent subcharts goes by the name of the release or chart that lacks them.
std::string owner_of(const Release& release, const Graph& graph) {
  return release.declared_as.empty() ? graph.unit_of(release.bundle)->parent : release.bundle;
}

bool is_hollow_map(const Doc& doc) {
  return doc.is_map() && std::ranges::all_of(doc, is_hollow_map);
}

}  // namespace

LayerOwners::LayerOwners(const SourceTree& sources, const EditableFiles& editable)
    : sources_(sources), editable_(editable) {
  const Graph& graph = sources.graph();
  for (const auto& [key, unit] : graph.units) {
    const Release* release = graph.release_of(key);
    if (release == nullptr && unit.type != InputRecord::Type::kHelm) continue;
    const std::string owner = release != nullptr ? owner_of(*release, graph) : key;
    for (const std::string& file : unit.files) users_[file].insert(owner);
    if (release != nullptr && release->own) users_[place_of_inline(*release)].insert(owner);
  }
}

std::string LayerOwners::why_not_own(const Release& release, const ValuesSource& layer) const {
  const std::string file = real_path(layer.file);
  const std::string source = source_of(release.meta.bundle);
  const Unit* holder = sources_.graph().unit_of(release.meta.bundle);
  const bool is_written = !is_release_bundle(source) && !is_chart(source) &&
                          !sources_.graph().unit_of(release.bundle)->is_made &&
                          (has_kustomization(source) || has_manifest_extension(source) ||
                           (holder != nullptr && !holder->is_generated));
  if (layer.is_inline ? !is_written : !layer.write) {
    if (is_file(file) && !editable_.why_not(file).empty()) return editable_.why_not(file);
    return fmt::format(
        "The values of {} are computed, and no literal of theirs sets this alone. Make the change "
        "by hand.",
        release.subject());
  }
  const auto users = users_.find(layer.is_inline ? place_of_inline(release) : file);
  if ((layer.is_inline || layer.is_values_file) && users != users_.end() &&
      users->second.size() > 1) {
    return fmt::format(
        "Other releases have the values in {} too, and do not want the same. Give {} a values file "
        "of its own.",
        shown_path(file), release.subject());
  }
  // What else builds on an object is judged with its file or kustomization.
  return layer.is_inline ? "" : editable_.why_not(file);
}

OwnLayers LayerOwners::of(const Release& release) const {
  OwnLayers own;
  for (std::size_t at = release.layers.size(); at-- > 0;) {
    const std::string why = why_not_own(release, release.layers[at]);
    if (!why.empty() && own.end > 0) break;
    if (own.why_none.empty() && !is_blank(release.layers[at].values)) own.why_none = why;
    if (!why.empty()) continue;
    own.first = at;
    own.end = std::max(own.end, at + 1);
  }
  if (own.why_none.empty())
    own.why_none =
        fmt::format("There are no values of {} to put it in. Give it a values file of its own.",
                    release.subject());
  return own;
}

std::set<std::string> LayerOwners::files_of(const Release& release) const {
  const OwnLayers own = of(release);
  std::set<std::string> files;
  for (std::size_t at = own.first; at < own.end; ++at) {
    files.insert(real_path(release.layers[at].file));
    const std::string source = source_of(release.meta.bundle);
    if (!release.layers[at].is_inline || !has_kustomization(source)) continue;
    for (const PatchEntry& patch : read_kustomization(source).patches)
      files.insert(real_path(patch.file));
  }
  // Such as a ConfigMap of values, in the file of the release.
  for (std::size_t at = 0; at < release.layers.size(); ++at) {
    if (at < own.first || at >= own.end) files.erase(real_path(release.layers[at].file));
  }
  return files;
}

std::vector<std::vector<Edit>> OwnLayers::edits_toward(const Release& release,
                                                       const Doc& wanted) const {
  const std::vector<ValuesSource>& layers = release.layers;
  Doc today;
  for (std::size_t at = first; at < layers.size(); ++at) today = overlaid(today, layers[at].values);
  std::vector<std::vector<Edit>> edits(layers.size());
  for (const Path& path :
       differences(today.is_null() ? Doc::map() : today, wanted.is_null() ? Doc::map() : wanted)) {
    // Helm does not merge lists.
    const Path keys(path.begin(), std::ranges::find_if(path, is_list_step));
    const auto fit = [&](std::size_t at) {
      return std::pair(steps_found(layers[at].values, keys), !is_blank(layers[at].values));
    };
    std::size_t best = first;
    for (std::size_t at = first; at < end; ++at) best = fit(at) >= fit(best) ? at : best;
    const Edit edit = edit_toward(wanted, path);
    for (std::size_t at = first; at < end; ++at) {
      const bool shows_through =
          !edit.value && keys == path && find_at(layers[at].values, path) != nullptr;
      if (at == best || shows_through)
        edits[at].push_back({path, edit.value, !edit.value && end - first > 1});
    }
  }

  Doc made;
  for (std::size_t at = first; at < layers.size(); ++at)
    made = overlaid(made, with_edits(layers[at].values, edits[at]));
  for (const Path& path :
       differences(made.is_null() ? Doc::map() : made, wanted.is_null() ? Doc::map() : wanted)) {
    if (find_at(made, path) == nullptr && is_hollow_map(value_at(wanted, path))) continue;
    throw Error(fmt::format("{} gets {} from values that outrank its own", release.subject(),
                            printable(text_of(path))),
                "Change it there");
  }
  for (const Path& pinned : release.pinned) {
    if (same_value(value_at(today, pinned), value_at(wanted, pinned))) continue;
    throw Error(fmt::format("{} sets {} over its other values", release.subject(),
                            printable(text_of(pinned))),
                "Change it there");
  }
  return edits;
}

}  // namespace snug
