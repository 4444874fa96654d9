#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/workload_kinds.h"
#include "sources/edit/patches.h"
#include "sources/kustomize/overlays.h"
#include "sources/text/rewrite.h"

namespace snug {
namespace {

// A merge moves the items that a patch names to the front, and init containers run in order. So
// the patch names those before it too.
Doc with_items_before(Doc patch, const Doc& built, const Path& path) {
  for (std::size_t at = 0; at < path.size(); ++at) {
    const Path list = first_steps(path, at);
    const Doc* items = path[at].item ? find_at(built, list) : nullptr;
    if (items == nullptr) continue;
    for (const Doc& item : *items) {
      const Doc& name = item["name"];
      if (name.text() == path[at].item) break;
      patch = edited(patch, {list + Path{{"name", name.text()}, {"name"}}, name});
    }
  }
  return patch;
}

Doc merge_patch_with(Doc patch, const Doc& metadata, const Doc& built,
                     const std::vector<Edit>& edits) {
  if (patch.is_null()) {
    patch = Doc::map(
        {{"apiVersion", built["apiVersion"]}, {"kind", built["kind"]}, {"metadata", metadata}});
  }
  for (const Edit& edit : edits) {
    patch = edited(with_items_before(std::move(patch), built, edit.path),
                   {edit.path, edit.value.value_or(Doc())});
  }
  return patch;
}

using Form = OverlayPatchForm;

// `patches` run before the kustomization's own prefix and suffix are added.
std::string name_before_affixes(const Doc& built, const Doc& kustomization) {
  std::string_view name = name_of_object(built);
  const std::string& prefix = kustomization["namePrefix"].text();
  const std::string& suffix = kustomization["nameSuffix"].text();
  if (name.starts_with(prefix)) name.remove_prefix(prefix.size());
  if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  return std::string(name);
}

// The `metadata` by which a patch with no target finds the object: what it is called before the
// kustomization's own changes, or else in its file. Null if neither is known.
Doc name_in_patch(const Doc& built, const Doc& written, const std::string& name,
                  const Doc& kustomization) {
  const bool is_moved = !kustomization["namespace"].is_null();
  if (is_moved && written.is_null()) return {};
  Doc metadata = Doc::map({{"name", is_moved ? name_of_object(written) : name}});
  const std::string& ns = namespace_of(is_moved ? written : built);
  if (!ns.empty()) metadata.set("namespace", ns);
  return metadata;
}

// A requirement on labels that `built` meets and `other` does not, or empty.
std::string label_against(const Doc& built, const Doc& other) {
  const Doc& own = built["metadata"]["labels"];
  const Doc& others = other["metadata"]["labels"];
  for (const Doc& label : own) {
    if (!same_value(label, others[label.key()])) return label.key() + "=" + label.text();
  }
  for (const Doc& label : others) {
    if (own.find(label.key()) == nullptr) return "!" + label.key();
  }
  return "";
}

// A target also matches the name that an object had in its base, so one that is built twice from
// one file needs more than its name.
Doc target_of(const KustomizedObject& object, const std::string& name,
              const KustomizedObjects& all) {
  const Doc& built = object.doc;
  Doc target = Doc::map({{"kind", built["kind"]}, {"name", name}});
  const Doc& ns = built["metadata"]["namespace"];
  const std::string_view group = group_of(built["apiVersion"].text());
  std::set<std::string> labels;
  for (const auto& [identity, other] : all) {
    if (&other == &object || other.doc["kind"].text() != built["kind"].text()) continue;
    const bool is_namesake = name_of_object(other.doc) == name_of_object(built);
    const bool is_twin = other.file == object.file && contains(name_of_object(other.doc), name);
    if (!is_namesake && !is_twin) continue;
    if (group_of(other.doc["apiVersion"].text()) != group) {
      target.set("group", group);
    } else if (!same_value(other.doc["metadata"]["namespace"], ns)) {
      target.set("namespace", ns.is_null() ? Doc("default") : ns);
    } else {
      labels.insert(label_against(built, other.doc));
    }
  }
  labels.erase("");
  if (!labels.empty()) target.set("labelSelector", join(labels, ","));
  return target;
}

std::string patch_stem_of(const Doc& target, Form form) {
  std::string stem = lower(fmt::format("snug-{}-{}", target["kind"].text(), target["name"].text()));
  if (target["namespace"].is_scalar()) stem += "-" + target["namespace"].text();
  std::ranges::replace_if(
      stem, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '-');
  constexpr std::size_t kLongestStem = 200;
  stem.resize(std::min(stem.size(), kLongestStem));
  return stem + (form == Form::kJson ? "-ops" : form == Form::kTransformer ? "-last" : "");
}

Doc transformer_of(const Doc& old, const std::string& name, const Doc& target, const Doc& built,
                   const std::vector<Edit>& edits) {
  const std::string& text = old["patch"].text();
  const Doc operations = json_patch_with(parse_yaml(text, name), built, edits);
  return Doc::map({{"apiVersion", "builtin"},
                   {"kind", "PatchTransformer"},
                   {"metadata", Doc::map({{"name", name}})},
                   {"target", target},
                   {"patch", rewrite(text, operations, name)}});
}

}  // namespace

std::string OverlayPatches::add(const KustomizedObject& object, const Doc& written,
                                const std::vector<Edit>& edits, Form form,
                                const KustomizedObjects& all) {
  const Doc& built = object.doc;
  const auto merges = [&](const Edit& edit) { return merges_at(built, edit.path); };
  if (form < Form::kJson && !std::ranges::all_of(edits, merges)) form = Form::kJson;
  const bool is_last = form == Form::kTransformer;
  if (!kustomization_) kustomization_ = parse_yaml(drafts_.text(file_), file_);
  const Doc& kustomization = *kustomization_;
  const std::string name =
      is_last ? name_of_object(built) : name_before_affixes(built, kustomization);
  const Doc target = target_of(object, name, all);
  const Doc own_name = form == Form::kMerge && target.children().size() == 2
                           ? name_in_patch(built, written, name, kustomization)
                           : Doc();
  const char* key = is_last ? "transformers" : "patches";

  for (int number = 1;; ++number) {
    const std::string stem =
        patch_stem_of(target, form) + (number > 1 ? fmt::format("-{}", number) : "");
    const std::string file = stem + ".yaml";
    std::string path = path_in(real_path(folder_of(file_)), file);
    const Doc targeted = is_last ? Doc(file) : Doc::map({{"path", file}, {"target", target}});
    const Doc untargeted = Doc::map({{"path", file}});
    const Doc& entry = own_name.is_null() ? targeted : untargeted;
    const bool is_registered = std::ranges::any_of(kustomization[key], [&](const Doc& one) {
      return same_value(one, untargeted) || same_value(one, targeted);
    });
    // Another's file, or a link that would lead the patch elsewhere.
    std::error_code ignored;
    const bool exists = std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
    if (!is_registered && (exists || !drafts_.text(path).empty())) continue;
    drafts_.edit_documents(path, [&](Doc& doc) {
      doc = is_last ? transformer_of(doc, stem, target, built, edits)
            : form == Form::kJson
                ? json_patch_with(doc, built, edits)
                : merge_patch_with(doc, own_name.is_null() ? Doc::map({{"name", name}}) : own_name,
                                   built, edits);
    });
    if (!is_registered) entries_.emplace_back(key, entry);
    return path;
  }
}

void OverlayPatches::write() {
  if (entries_.empty()) return;
  drafts_.edit_documents(file_, [&](Doc& doc) {
    for (const char* key : {"patches", "transformers"}) {
      Doc list = doc[key].is_list() ? doc[key] : Doc::list();
      for (const auto& [own_key, entry] : entries_) {
        if (std::string_view(own_key) == key) list.push(entry);
      }
      if (list.children().size() > doc[key].children().size()) doc.set(key, std::move(list));
    }
  });
}

}  // namespace snug
