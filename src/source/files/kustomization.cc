#include "source/files/kustomization.h"

#include "base/error.h"
#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "source/files/paths.h"

namespace snug {
namespace {

Doc parse_or_null(const std::string& file) {
  try {
    return parse_yaml(read_text(file), file);
  } catch (const Error&) {
    return {};
  }
}

// Any text in it may be a path, or a generator's "key=path".
void add_other_files(const Doc& doc, const std::string& folder, Kustomization& whole) {
  for (const Doc& child : doc) add_other_files(child, folder, whole);
  if (doc.text().empty() || contains(doc.text(), "\n")) return;
  const std::string path = path_in(folder, doc.text().substr(doc.text().find('=') + 1));
  if (is_file(path)) whole.other_files.insert(real_path(path));
}

void add_patch(const Doc& entry, const std::string& file, Kustomization& whole) {
  const Doc& named = entry.is_map() ? entry["path"] : entry;
  if (named.is_null() || contains(named.text(), "\n")) {
    whole.patches.push_back({file, named.is_null() ? entry["patch"] : named, entry["target"]});
  } else {
    whole.patches.push_back({path_in(folder_of(file), named.text()), {}, entry["target"]});
  }
}

void add_references(const Doc& doc, const std::string& file, Kustomization& whole) {
  const std::string folder = folder_of(file);
  for (const auto* key : {"bases", "resources", "components", "generators", "transformers"}) {
    for (const Doc& entry : doc[key]) {
      const std::string path = path_in(folder, entry.text());
      const std::string inner = kustomization_file_in(path);
      if (inner.empty()) {
        if (is_one_of(key, {"bases", "resources"})) whole.resources.insert(real_path(path));
      } else if (real_path(inner) != real_path(whole.file) &&
                 whole.folders.insert(real_path(path)).second) {
        add_references(parse_or_null(inner), inner, whole);
      }
    }
  }
  for (const auto* key : {"patchesStrategicMerge", "patches", "patchesJson6902"}) {
    for (const Doc& entry : doc[key]) add_patch(entry, file, whole);
  }
  for (const Doc& entry : doc) {
    if (!is_one_of(entry.key(), {"bases", "resources"})) add_other_files(entry, folder, whole);
  }
}

}  // namespace

std::string kustomization_file_in(const std::string& folder) {
  for (const auto* name : {"kustomization.yaml", "kustomization.yml", "Kustomization"}) {
    if (std::string file = path_in(folder, name); is_file(file)) return file;
  }
  return "";
}

Kustomization read_kustomization(const std::string& folder) {
  Kustomization whole{.file = kustomization_file_in(folder)};
  const Doc doc = parse_or_null(whole.file);
  whole.is_component = doc["kind"].text() == "Component";
  add_references(doc, whole.file, whole);
  return whole;
}

}  // namespace snug
