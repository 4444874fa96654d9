#include <algorithm>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/edit/patches.h"
#include "sources/kustomize/overlays.h"
#include "sources/read/documents.h"
#include "sources/text/rewrite.h"

namespace snug {
namespace {

using Kind = KustomizeLayer::Kind;

Doc document_at(std::string_view text, std::size_t index, const std::string& file) {
  const std::vector<DocumentText> documents = split_documents(text);
  return index < documents.size() ? parse_yaml(documents[index].text, file) : Doc();
}

// `wanted` has the documents to change, by their index.
std::string with_documents(std::string_view text, const std::map<std::size_t, const Doc*>& wanted,
                           const std::string& file) {
  std::string made;
  std::size_t at = 0;
  for (const DocumentText& document : split_documents(text)) {
    const auto found = wanted.find(at++);
    made += found != wanted.end() ? rewrite(document.text, *found->second, file)
                                  : std::string(document.text);
  }
  return made;
}

std::string text_in(const PatchEntry& entry, Drafts& drafts) {
  const std::string& text = drafts.text(entry.file);
  if (entry.place.empty()) return text;
  return value_at(document_at(text, entry.document, entry.file), entry.place).text();
}

// Where a layer has the field, or would have it.
struct Site {
  KustomizeLayer* layer = nullptr;
  Path root;  // The object, or an operation's value.
  Path rest;

  const Doc* value() const { return find_at(layer->content, root + rest); }
  std::size_t steps_missing() const {
    return root.size() + rest.size() - steps_found(layer->content, root + rest);
  }
};

// How many of the path's steps an operation's pointer covers; 0 if it leads elsewhere.
std::size_t steps_covered(const Doc& operation, const Doc& built, const Path& path) {
  const std::string& pointer = operation["path"].text();
  const auto count = static_cast<std::size_t>(std::ranges::count(pointer, '/'));
  if (count == 0 || count > path.size()) return 0;
  std::vector<std::string> tokens = pointer_tokens(built, first_steps(path, count));
  // An item is added at "-", or at an index that later ones shift.
  if (const Step& last = path[count - 1]; last.item) {
    if (operation["value"][last.key].text() != *last.item) return 0;
    tokens.back() = pointer.substr(pointer.rfind('/') + 1);
  }
  return pointer_of(tokens) == pointer ? count : 0;
}

std::vector<Site> sites_of(std::span<KustomizeLayer> layers, const Doc& built, const Path& path) {
  std::vector<Site> sites;
  for (KustomizeLayer& layer : layers) {
    if (layer.kind != Kind::kJsonPatch) {
      sites.push_back({&layer, layer.root, path});
      continue;
    }
    for (std::size_t at = 0; at < layer.content.children().size(); ++at) {
      const Doc& operation = layer.content.children()[at];
      const auto covered = static_cast<std::ptrdiff_t>(steps_covered(operation, built, path));
      if (covered == 0 || !is_one_of(operation["op"].text(), {"add", "replace"})) continue;
      sites.push_back({&layer, {{.index = at}, {"value"}}, {path.begin() + covered, path.end()}});
    }
  }
  return sites;
}

bool names_one_object(const KustomizeLayer& layer) {
  const std::string& name = layer.entry.target["name"].text();
  return !layer.entry.target.is_map() || (!name.empty() && !is_pattern(name));
}

// A patch gains a field only if it already speaks of that container, or of the maps around it.
bool can_gain(const Site& site) {
  const std::size_t missing = site.steps_missing();
  const auto last_item = std::find_if(site.rest.rbegin(), site.rest.rend(), is_list_step);
  const bool has_item = last_item != site.rest.rend();
  const auto steps_below = static_cast<std::size_t>(last_item - site.rest.rbegin());
  const bool adds_item = has_item && steps_below == 0 && missing == 1;
  if (site.layer->kind == Kind::kResource) return !has_item || missing <= steps_below || adds_item;
  if (!names_one_object(*site.layer)) return false;
  return has_item ? missing <= steps_below : missing <= 2 && missing + 2 <= site.rest.size();
}

// The one that has most of the way there. If two have the container and no more, the first made it.
const Site* closest_of(std::span<const Site> sites,
                       const std::function<bool(const Site&)>& is_allowed) {
  const Site* best = nullptr;
  for (const Site& site : sites) {
    if (!is_allowed(site)) continue;
    const std::size_t missing = site.steps_missing();
    if (best == nullptr || missing < best->steps_missing() ||
        (missing == best->steps_missing() && missing <= 2)) {
      best = &site;
    }
  }
  return best;
}

void remove_at(const Site& site, bool is_set_below) {
  Doc& content = site.layer->content;
  if (site.rest.empty()) {
    const Path operation = first_steps(site.root, 1);
    const Doc& old = *find_at(content, operation);
    const Doc removal = Doc::map({{"op", "remove"}, {"path", old["path"]}});
    const bool undoes_itself = old["op"].text() == "add" && !is_set_below;
    content = undoes_itself ? edited(content, {operation}) : edited(content, {operation, removal});
    return;
  }
  const bool has_own_parent =
      site.rest.size() > 1 && !is_list_step(site.rest.end()[-2]) &&
      is_one_of(site.rest.end()[-2].key, {"limits", "requests", "annotations"});
  content = edited(content, {.path = site.root + site.rest, .drops_empty_parent = has_own_parent});
}

}  // namespace

KustomizeLayers::Text& KustomizeLayers::text_of_entry(const PatchEntry& entry) {
  const auto [found, is_new] = texts_.try_emplace(
      real_path(entry.file) + '\n' + std::to_string(entry.document) + text_of(entry.place));
  Text& own = found->second;
  if (!is_new) return own;
  own.entry = entry;
  try {
    const std::string text = text_in(entry, drafts_);
    for (const DocumentText& document : split_documents(text))
      own.documents.push_back(parse_yaml(document.text, entry.file));
  } catch (const Error&) {
    return own;  // Kustomize could read it. A patch in the overlay overrides what it sets.
  }
  return own;
}

std::optional<KustomizeLayer> KustomizeLayers::resource_of(const KustomizedObject& object) {
  std::optional<KustomizeLayer> best;
  if (object.file.empty()) return best;
  std::size_t best_likeness = 0;
  const std::vector<Doc>& documents = text_of_entry({object.file}).documents;
  for (std::size_t index = 0; index < documents.size(); ++index) {
    const auto consider = [&](const Doc& written, const Path& root) {
      if (likeness(written, object.doc) <= best_likeness) return;
      best_likeness = likeness(written, object.doc);
      best = {Kind::kResource, {object.file}, index, {}, root};
    };
    consider(documents[index], {});
    const std::vector<Doc>& items = documents[index]["items"].children();
    for (std::size_t at = 0; at < items.size(); ++at)
      consider(items[at], {{"items"}, {.index = at}});
  }
  if (best) best->content = documents[best->index];
  return best;
}

std::vector<KustomizeLayer> KustomizeLayers::of(const KustomizedObject& object,
                                                const Kustomization& kustomization) {
  std::vector<KustomizeLayer> layers;
  Doc written;
  if (auto resource = resource_of(object)) {
    written = *find_at(resource->content, resource->root);
    layers.push_back(std::move(*resource));
  }
  for (const PatchEntry& entry : kustomization.patches) {
    if (entry.target.is_map() && !may_apply({}, entry.target, written, object.doc)) continue;
    const std::vector<Doc>& documents = text_of_entry(entry).documents;
    for (std::size_t index = 0; index < documents.size(); ++index) {
      const Doc& patch = documents[index];
      if (patch.is_null() || !may_apply(patch, entry.target, written, object.doc)) continue;
      layers.push_back(
          {patch.is_list() ? Kind::kJsonPatch : Kind::kMergePatch, entry, index, patch});
      layers.back().entry.file = real_path(entry.file);
    }
  }
  return layers;
}

void KustomizeLayers::store(const KustomizeLayer& layer) {
  Text& own = text_of_entry(layer.entry);
  own.documents.at(layer.index) = layer.content;
  own.changed.insert(layer.index);
}

void KustomizeLayers::write() {
  for (const auto& [key, own] : texts_) {
    if (own.changed.empty()) continue;
    const PatchEntry& entry = own.entry;
    std::map<std::size_t, const Doc*> wanted;
    for (const std::size_t at : own.changed) wanted[at] = &own.documents[at];
    std::string text = with_documents(text_in(entry, drafts_), wanted, entry.file);
    if (!entry.place.empty()) {
      const std::string& outer = drafts_.text(entry.file);
      const Doc holder =
          edited(document_at(outer, entry.document, entry.file), {entry.place, Doc(text)});
      text = with_documents(outer, {{entry.document, &holder}}, entry.file);
    }
    drafts_.set_text(entry.file, std::move(text));
  }
}

const KustomizeLayer* edit_in_place(std::span<KustomizeLayer> layers, const Doc& built,
                                    const Edit& edit,
                                    const std::function<bool(const std::string& file)>& is_own) {
  const std::vector<Site> sites = sites_of(layers, built, edit.path);
  const Doc* today = find_at(built, edit.path);
  const auto setter = std::find_if(sites.rbegin(), sites.rend(), [&](const Site& site) {
    return today != nullptr && site.value() != nullptr && same_value(*site.value(), *today);
  });
  const auto merges = [&](const Site& site) {
    return site.layer->kind == Kind::kMergePatch && merges_at(built, edit.path);
  };
  const bool is_setter_own = setter != sites.rend() && is_own(setter->layer->entry.file);
  const Site* site =
      is_setter_own ? &*setter : closest_of({setter.base(), sites.end()}, [&](const Site& one) {
        const bool can_override = one.layer->kind != Kind::kResource && (edit.value || merges(one));
        return (today == nullptr || can_override) && can_gain(one) && is_own(one.layer->entry.file);
      });
  if (site == nullptr) return nullptr;

  // What a remote base sets is not known.
  const bool is_set_below =
      !is_setter_own || layers.front().kind != Kind::kResource ||
      std::any_of(sites.data(), site, [](const Site& one) { return one.value() != nullptr; });
  if (edit.value || (is_set_below && merges(*site))) {
    site->layer->content =
        edited(site->layer->content, {site->root + site->rest, edit.value.value_or(Doc())});
  } else {
    remove_at(*site, is_set_below);
  }
  return site->layer;
}

}  // namespace snug
