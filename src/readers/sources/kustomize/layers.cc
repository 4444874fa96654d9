#include "sources/kustomize/layers.h"

#include <algorithm>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/yaml.h"
#include "sources/read/documents.h"
#include "sources/text/rewrite.h"

namespace snug {
namespace {

using Kind = KustomizeLayer::Kind;

Doc document_at(std::string_view text, std::size_t index, const std::string& file) {
  const std::vector<DocumentText> documents = split_documents(text);
  return index < documents.size() ? parse_yaml(documents[index].text, file) : Doc();
}

std::string with_document(std::string_view text, std::size_t index, const Doc& wanted,
                          const std::string& file) {
  std::string made;
  std::size_t at = 0;
  for (const DocumentText& document : split_documents(text)) {
    made += at++ == index ? rewrite(document.text, wanted, file) : std::string(document.text);
  }
  return made;
}

std::string text_in(const PatchEntry& entry, Drafts& drafts) {
  const std::string& text = drafts.text(entry.file);
  if (entry.place.empty()) return text;
  const Doc holder = document_at(text, entry.document, entry.file);
  const Doc* inlined = find_at(holder, entry.place);
  return inlined != nullptr ? inlined->text() : "";
}

std::vector<KustomizeLayer> documents_of(PatchEntry entry, Drafts& drafts) {
  entry.file = real_path(entry.file);
  std::vector<KustomizeLayer> layers;
  try {
    const std::string text = text_in(entry, drafts);
    for (const DocumentText& document : split_documents(text)) {
      Doc content = parse_yaml(document.text, entry.file);
      const Kind kind = content.is_list() ? Kind::kJsonPatch : Kind::kMergePatch;
      layers.push_back({kind, entry, layers.size(), std::move(content)});
    }
  } catch (const Error&) {
    return layers;  // Kustomize could read it. A patch in the overlay overrides what it sets.
  }
  return layers;
}

std::optional<KustomizeLayer> resource_of(const KustomizedObject& object, Drafts& drafts) {
  std::optional<KustomizeLayer> best;
  if (object.file.empty()) return best;
  std::size_t best_likeness = 0;
  for (const KustomizeLayer& layer : documents_of({object.file}, drafts)) {
    std::vector<Path> roots{{}};
    for (std::size_t at = 0; at < layer.content["items"].children().size(); ++at) {
      roots.push_back({{"items"}, {.index = at}});
    }
    for (const Path& root : roots) {
      const Doc* written = find_at(layer.content, root);
      if (written == nullptr || likeness(*written, object.doc) <= best_likeness) continue;
      best_likeness = likeness(*written, object.doc);
      best = {Kind::kResource, layer.entry, layer.index, layer.content, root};
    }
  }
  return best;
}

}  // namespace

std::vector<KustomizeLayer> layers_of(const KustomizedObject& object,
                                      const Kustomization& kustomization, Drafts& drafts) {
  std::vector<KustomizeLayer> layers;
  Doc written;
  if (auto resource = resource_of(object, drafts)) {
    written = *find_at(resource->content, resource->root);
    layers.push_back(std::move(*resource));
  }
  for (const PatchEntry& entry : kustomization.patches) {
    if (entry.target.is_map() && !may_apply({}, entry.target, written, object.doc)) continue;
    for (KustomizeLayer& layer : documents_of(entry, drafts)) {
      if (!layer.content.is_null() && may_apply(layer.content, entry.target, written, object.doc)) {
        layers.push_back(std::move(layer));
      }
    }
  }
  return layers;
}

void store_layer(const KustomizeLayer& layer, Drafts& drafts) {
  const PatchEntry& entry = layer.entry;
  std::string text = with_document(text_in(entry, drafts), layer.index, layer.content, entry.file);
  if (!entry.place.empty()) {
    const std::string& outer = drafts.text(entry.file);
    const Doc holder =
        edited(document_at(outer, entry.document, entry.file), {entry.place, Doc(text)});
    text = with_document(outer, entry.document, holder, entry.file);
  }
  drafts.set_text(entry.file, std::move(text));
}

}  // namespace snug
