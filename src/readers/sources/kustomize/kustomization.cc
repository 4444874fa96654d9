#include "sources/kustomize/kustomization.h"

#include <algorithm>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"

namespace snug {
namespace {

// One for each that `split_documents` finds. None if the file cannot be read.
std::vector<Doc> documents_in(const std::string& file) {
  std::vector<Doc> documents;
  try {
    const std::string text = read_text(file);
    for (const DocumentText& one : split_documents(text)) {
      documents.push_back(parse_yaml(one.text, file, one.first_line));
    }
  } catch (const Error&) {
    documents.clear();
  }
  return documents;
}

// A document that may hold patches, whose paths start from `folder`.
struct Holder {
  std::string file;
  std::size_t document = 0;
  std::string folder;
};

class Reader {
 public:
  explicit Reader(Kustomization& whole) : whole_(whole) {}

  // Gives the kustomization's document, or null.
  Doc add_kustomization(const std::string& file) {
    const std::string folder = folder_of(file);
    add_spelling(folder, last_name_of(file));
    const std::vector<Doc> documents = documents_in(file);
    for (std::size_t at = 0; at < documents.size(); ++at) {
      if (!documents[at].is_map()) continue;
      add_references(documents[at], {file, at, folder});
      return documents[at];
    }
    return {};
  }

  void add_additions(const Doc& additions, const ObjectContext& context) {
    const std::string folder = folder_of(whole_.file);
    add_references(edited(additions, {path_of("patches")}), {whole_.file, 0, folder});
    for (const Doc& entry : additions["patches"]) {
      whole_.patches.push_back(
          {context.origin_of(entry["patch"]).file, entry["patch"], entry["target"]});
    }
  }

 private:
  void add_spelling(const std::string& folder, const std::string& relative) {
    whole_.spellings.insert(relative.starts_with('/') ? relative
                                                      : real_path(folder) + "/" + relative);
  }

  // Any text in it may be a path, or a generator's "key=path".
  void add_other_files(const Doc& doc, const std::string& folder) {
    for (const Doc& child : doc) add_other_files(child, folder);
    if (doc.text().empty() || contains(doc.text(), "\n")) return;
    for (const std::string& name : {doc.text(), doc.text().substr(doc.text().find('=') + 1)}) {
      const std::string path = path_in(folder, name);
      if (!is_file(path)) continue;
      whole_.other_files.insert(real_path(path));
      add_spelling(folder, name);
    }
  }

  void add_patch(const Doc& entry, const Path& place, const Holder& holder) {
    const Doc& named = entry.is_map() ? entry["path"] : entry;
    if (named.is_null()) {
      whole_.patches.push_back({holder.file, entry["patch"], entry["target"], holder.document,
                                place + path_of("patch")});
    } else if (contains(named.text(), "\n")) {
      whole_.patches.push_back({holder.file, named, {}, holder.document, place});
    } else {
      whole_.patches.push_back({path_in(holder.folder, named.text()), {}, entry["target"]});
    }
  }

  // The settings of a generator or a transformer name files of their own.
  void add_plugins(const std::string& file, const std::string& folder) {
    const std::vector<Doc> documents = documents_in(file);
    for (std::size_t at = 0; at < documents.size(); ++at) {
      add_other_files(documents[at], folder);
      if (is_one_of(documents[at]["kind"].text(),
                    {"PatchTransformer", "PatchJson6902Transformer"})) {
        add_patch(documents[at], {}, {file, at, folder});
      }
    }
  }

  // False if `entry` names no kustomization.
  bool add_inner(const std::string& folder, const std::string& entry) {
    const std::string path = path_in(folder, entry);
    const std::string inner = kustomization_file_in(path);
    if (inner.empty()) return false;
    add_spelling(folder, entry + "/" + last_name_of(inner));
    if (real_path(inner) != real_path(whole_.file) &&
        whole_.folders.insert(real_path(path)).second) {
      whole_.other_files.insert(real_path(inner));
      add_kustomization(inner);
    }
    return true;
  }

  void add_references(const Doc& doc, const Holder& holder) {
    const std::string& folder = holder.folder;
    for (const auto* key : {"bases", "resources", "components"}) {
      for (const Doc& entry : doc[key]) {
        if (add_inner(folder, entry.text())) continue;
        whole_.resources.insert(real_path(path_in(folder, entry.text())));
        add_spelling(folder, entry.text());
      }
    }
    for (const auto* key : {"patchesStrategicMerge", "patches", "patchesJson6902"}) {
      for (std::size_t at = 0; at < doc[key].children().size(); ++at) {
        add_patch(doc[key].children()[at], {{key}, {.index = at}}, holder);
      }
    }
    for (const auto* key : {"generators", "transformers", "validators"}) {
      for (const Doc& entry : doc[key]) {
        const std::string path = path_in(folder, entry.text());
        if (!add_inner(folder, entry.text()) && is_file(path)) add_plugins(path, folder);
      }
    }
    for (const Doc& entry : doc) {
      if (!is_one_of(entry.key(), {"bases", "resources"})) add_other_files(entry, folder);
    }
  }

  Kustomization& whole_;
};

}  // namespace

std::string kustomization_file_in(const std::string& folder) {
  for (const auto* name : {"kustomization.yaml", "kustomization.yml", "Kustomization"}) {
    if (std::string file = path_in(folder, name); is_file(file)) return file;
  }
  return "";
}

std::set<std::string> Kustomization::all_files() const {
  std::set<std::string> all = resources;
  all.insert(other_files.begin(), other_files.end());
  all.insert(real_path(file));
  return all;
}

bool Kustomization::uses(const std::string& real_file) const {
  return resources.contains(real_file) || other_files.contains(real_file) ||
         real_path(file) == real_file;
}

std::string Kustomization::real_folder() const { return real_path(folder_of(file)); }

bool has_kustomization(const std::string& folder) { return !kustomization_file_in(folder).empty(); }

Kustomization read_kustomization(const std::string& folder) {
  Kustomization whole{.file = kustomization_file_in(folder)};
  const Doc doc = Reader(whole).add_kustomization(whole.file);
  whole.is_readable = doc.is_map();
  whole.is_component = doc["kind"].text() == "Component";
  whole.ns = doc["namespace"].text();
  whole.renames = !doc["namePrefix"].text().empty() || !doc["nameSuffix"].text().empty();
  return whole;
}

Kustomization read_kustomization(const std::string& folder, const Doc& additions,
                                 const ObjectContext& context) {
  Kustomization whole = has_kustomization(folder)
                            ? read_kustomization(folder)
                            : Kustomization{.file = path_in(folder, "kustomization.yaml")};
  if (is_blank(additions) && has_kustomization(folder)) return whole;
  whole.additions = additions;
  Reader(whole).add_additions(additions, context);
  return whole;
}

Doc with_additions(Doc kustomization, const Doc& additions) {
  if (additions.is_null()) return kustomization;
  if (!kustomization.is_map()) kustomization = Doc::map();
  for (const Doc& field : additions) {
    Doc list = kustomization[field.key()].is_list() ? kustomization[field.key()] : Doc::list();
    for (const Doc& item : field) list.push(item);
    kustomization.set(field.key(), field.is_list() ? list : field);
  }
  return kustomization;
}

bool is_overlay_beside(const Kustomization& inner, const std::string& folder) {
  const std::string own = inner.real_folder();
  return !inner.is_component && folder_of(own) == folder_of(folder) &&
         std::ranges::any_of(inner.folders, [&](const auto& base) { return !lies_in(base, own); });
}

// The longest name that is a part of the built one; then the same namespace.
std::size_t likeness(const Doc& written, const Doc& built) {
  if (written["kind"].text() != built["kind"].text()) return 0;
  if (!contains(name_of_object(built), name_of_object(written))) return 0;
  const bool same_namespace = namespace_of(written) == namespace_of(built);
  return 2 * name_of_object(written).size() + (same_namespace ? 1 : 0);
}

bool may_apply(const Doc& patch, const Doc& target, const Doc& written, const Doc& built) {
  const std::string& kind = (target.is_map() ? target : patch)["kind"].text();
  const std::string& name = target.is_map() ? target["name"].text() : name_of_object(patch);
  if (!kind.empty() && !is_pattern(kind) && kind != built["kind"].text()) return false;
  if (name.empty() || is_pattern(name)) return true;
  // Each layer may add a prefix and a suffix to the name.
  return contains(name_of_object(built), name) && contains(name, name_of_object(written));
}

}  // namespace snug
