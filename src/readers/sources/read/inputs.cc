#include <fmt/format.h>

#include <map>
#include <set>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/helm/chart.h"
#include "sources/kustomize/kustomization.h"
#include "sources/read/excludes.h"
#include "sources/read/source_kind.h"
#include "sources/read/source_tree.h"

namespace snug {
namespace {

// Null if there is none. `test` is `is_its_folder` or `is_its_file`.
const SourceKind* kind_at(const std::string& path, decltype(&SourceKind::is_its_file) test) {
  for (const SourceKind* kind : kSourceKinds) {
    if (kind->*test != nullptr && (kind->*test)(path)) return kind;
  }
  return nullptr;
}

class InputFinder {
 public:
  InputFinder(const ManifestOptions& options, Warnings& warnings)
      : options_(options), warnings_(warnings) {}

  void add_named(const std::string& path) {
    if (is_excluded(path, options_)) return;
    if (!is_folder(path) && !is_file(path)) return add({&kPlainSource, path, true});
    if (!options_.render.empty()) {
      return add({&kCommandSource, is_folder(path) ? path : folder_of(path), true});
    }
    if (is_chart(path)) return add({&kHelmSource, path, true});
    if (const auto chart = enclosing_chart(path)) return add({&kHelmSource, *chart, true});
    if (is_file(path)) return add_named_file(path);
    if (!has_kustomization(path)) return walk(path, false);
    add_named_kustomization(path);
    // A repository is more than the kustomization at its root.
    if (repository_of(real_path(path)) == real_path(path)) return walk(path, false);
    warn_of_unused(path);
  }

  // Leaves out what a kustomization among them already stands for.
  std::vector<Input> finish() {
    std::set<std::string> covered;
    for (const Input& input : inputs_) {
      if (input.kind != &kKustomizeSource) continue;
      const Kustomization& one = kustomization_at(input.path);
      covered.insert(real_path(one.file));
      covered.insert(one.other_files.begin(), one.other_files.end());
      // Nothing builds a component alone, so its whole objects are read as they are.
      if (one.is_component) continue;
      covered.insert(one.resources.begin(), one.resources.end());
      covered.insert(one.folders.begin(), one.folders.end());
    }
    std::erase_if(inputs_, [&](const Input& input) {
      if (input.kind == &kKustomizeSource) {
        if (kustomization_at(input.path).is_component) return true;
        if (input.named) return false;
      }
      return !covered.empty() && !input.kind->joins_its_files &&
             covered.contains(real_path(input.path));
    });
    return std::move(inputs_);
  }

 private:
  const Kustomization& kustomization_at(const std::string& folder) {
    const auto [entry, is_new] = kustomizations_.try_emplace(real_path(folder));
    if (is_new) entry->second = read_kustomization(folder);
    return entry->second;
  }

  void add(Input input) {
    if (input.kind->joins_its_files && !is_folder(input.path)) input.path = folder_of(input.path);
    const auto [entry, is_new] =
        positions_.try_emplace({real_path(input.path), input.kind->type}, inputs_.size());
    if (is_new) return inputs_.push_back(std::move(input));
    inputs_[entry->second].named = inputs_[entry->second].named || input.named;
  }

  void add_named_file(const std::string& path) {
    const std::string real = real_path(path);
    for (const std::string& folder : folders_above(path)) {
      if (!has_kustomization(folder)) continue;
      const Kustomization& one = kustomization_at(folder);
      if (real_path(one.file) == real || one.other_files.contains(real)) {
        return add_named_kustomization(folder);
      }
    }
    const SourceKind* kind = kind_at(path, &SourceKind::is_its_file);
    add({kind != nullptr ? kind : &kPlainSource, path, true});
  }

  void add_named_kustomization(const std::string& folder) {
    if (!kustomization_at(folder).is_component) return add({&kKustomizeSource, folder, true});
    for (const std::string& above : folders_above(folder)) {
      if (has_kustomization(above) && kustomization_at(above).folders.contains(real_path(folder))) {
        return add_named_kustomization(above);
      }
    }
    warnings_.add(printable(folder) +
                  " is a component, which cannot be built alone. Name an overlay that uses it.");
  }

  // A kustomization that the user names means what `kubectl apply -k` would apply.
  void warn_of_unused(const std::string& folder) {
    Warnings ignored;
    InputFinder whole(options_, ignored);
    whole.walk(folder, false);
    std::vector<Input> unused = whole.finish();
    std::erase_if(unused, [&](const Input& input) {
      return input.path == folder || last_name_of(input.path).starts_with('.');
    });
    if (unused.empty()) return;
    warnings_.add(
        fmt::format("the kustomization in {} does not use {}{}. To read that too, name it with -f.",
                    printable(folder), printable(unused.front().path),
                    unused.size() > 1 ? fmt::format(" and {} more", unused.size() - 1) : ""));
  }

  void walk(const std::string& folder, bool beside_kustomization) {
    if (!walked_.insert(real_path(folder)).second) return;
    if (const SourceKind* kind = kind_at(folder, &SourceKind::is_its_folder)) {
      add({kind, folder});
      // Only a kustomization can leave files of its folder unused.
      if (kind != &kKustomizeSource) return;
      beside_kustomization = true;
    }
    try {
      for (const std::string& path : list_folder(folder)) {
        if (last_name_of(path) == "node_modules" || is_excluded(path, options_)) continue;
        if (is_folder(path)) {
          // A link to a folder above would lead out of what was named, and back in.
          if (!real_path(folder).starts_with(real_path(path) + "/") && real_path(path) != "/") {
            walk(path, beside_kustomization);
          }
        } else if (const auto* kind = kind_at(path, &SourceKind::is_its_file);
                   kind && is_file(path)) {
          add({kind, path, false, beside_kustomization});
        }
      }
    } catch (const Error& error) {
      warnings_.add_failure(error.what());
    }
  }

  const ManifestOptions& options_;
  Warnings& warnings_;
  std::vector<Input> inputs_;
  // By real path.
  std::map<std::pair<std::string, InputRecord::Type>, std::size_t> positions_;
  std::map<std::string, Kustomization> kustomizations_;
  std::set<std::string> walked_;
};

}  // namespace

std::vector<Input> find_inputs(const ManifestOptions& options, Warnings& warnings) {
  InputFinder finder(options, warnings);
  for (const std::string& path : options.paths) finder.add_named(path);
  return finder.finish();
}

std::vector<std::string> paths_of(const SourceKind& kind, std::span<const Input> inputs) {
  std::vector<std::string> paths;
  for (const Input& input : inputs) {
    if (input.kind == &kind) paths.push_back(input.path);
  }
  return paths;
}

}  // namespace snug
