#include "sources/read/inputs.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/kustomize/kustomization.h"

namespace snug {
namespace {

using Kind = Input::Kind;

// The outermost chart that the path is a part of.
std::optional<std::string> enclosing_chart(const std::string& path) {
  std::optional<std::string> chart;
  std::string below = path;
  for (const std::string& folder : folders_above(path)) {
    if (is_one_of(last_name_of(real_path(below)),
                  {"templates", "charts", "Chart.yaml", "values.yaml"}) &&
        is_chart_folder(folder)) {
      chart = folder;
    }
    below = folder;
  }
  return chart;
}

class InputFinder {
 public:
  explicit InputFinder(Warnings& warnings) : warnings_(warnings) {}

  void add_named(const std::string& path) {
    if (!is_folder(path) && !is_file(path)) return add({Kind::kFile, path, true});
    if (path.ends_with(".tgz") || is_chart_folder(path)) return add({Kind::kChart, path, true});
    if (const auto chart = enclosing_chart(path)) return add({Kind::kChart, *chart, true});
    if (is_file(path)) return add_named_file(path);
    if (kustomization_file_in(path).empty()) return walk(path, false);
    add_named_kustomization(path);
    warn_of_unused(path);
  }

  // Leaves out what a kustomization among them already stands for.
  std::vector<Input> finish() {
    std::set<std::string> covered;
    for (const Input& input : inputs_) {
      if (input.kind != Kind::kKustomization) continue;
      const Kustomization& one = kustomization_at(input.path);
      covered.insert(real_path(one.file));
      covered.insert(one.other_files.begin(), one.other_files.end());
      // Nothing builds a component alone, so its whole objects are read as they are.
      if (one.is_component) continue;
      covered.insert(one.resources.begin(), one.resources.end());
      covered.insert(one.folders.begin(), one.folders.end());
    }
    std::erase_if(inputs_, [&](const Input& input) {
      if (input.kind == Kind::kKustomization) {
        if (kustomization_at(input.path).is_component) return true;
        if (input.named) return false;
      }
      return !covered.empty() && covered.contains(real_path(input.path));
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
    const auto [entry, is_new] = positions_.try_emplace(real_path(input.path), inputs_.size());
    if (is_new) return inputs_.push_back(std::move(input));
    inputs_[entry->second].named = inputs_[entry->second].named || input.named;
  }

  void add_named_file(const std::string& path) {
    const std::string real = real_path(path);
    for (const std::string& folder : folders_above(path)) {
      if (kustomization_file_in(folder).empty()) continue;
      const Kustomization& one = kustomization_at(folder);
      if (real_path(one.file) == real || one.other_files.contains(real)) {
        return add_named_kustomization(folder);
      }
    }
    add({Kind::kFile, path, true});
  }

  void add_named_kustomization(const std::string& folder) {
    if (!kustomization_at(folder).is_component) return add({Kind::kKustomization, folder, true});
    for (const std::string& above : folders_above(folder)) {
      if (!kustomization_file_in(above).empty() &&
          kustomization_at(above).folders.contains(real_path(folder))) {
        return add_named_kustomization(above);
      }
    }
    warnings_.add(printable(folder) +
                  " is a component, which cannot be built alone. Name an overlay that uses it.");
  }

  // A kustomization that the user names means what `kubectl apply -k` would apply.
  void warn_of_unused(const std::string& folder) {
    Warnings ignored;
    InputFinder whole(ignored);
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
    if (is_chart_folder(folder)) return add({Kind::kChart, folder});
    if (!kustomization_file_in(folder).empty()) {
      add({Kind::kKustomization, folder});
      beside_kustomization = true;
    }
    try {
      for (const std::string& path : list_folder(folder)) {
        if (is_folder(path)) {
          // A link to a folder above would lead out of what was named, and back in.
          if (!real_path(folder).starts_with(real_path(path) + "/") && real_path(path) != "/") {
            walk(path, beside_kustomization);
          }
        } else if (has_manifest_extension(path) && is_file(path)) {
          add({Kind::kFile, path, false, beside_kustomization});
        }
      }
    } catch (const Error& error) {
      warnings_.add_failure(error.what());
    }
  }

  Warnings& warnings_;
  std::vector<Input> inputs_;
  // By real path.
  std::map<std::string, std::size_t> positions_;
  std::map<std::string, Kustomization> kustomizations_;
  std::set<std::string> walked_;
};

}  // namespace

bool is_chart_folder(const std::string& folder) { return is_file(path_in(folder, "Chart.yaml")); }

std::vector<Input> find_inputs(const std::vector<std::string>& paths, Warnings& warnings) {
  InputFinder finder(warnings);
  for (const std::string& path : paths) finder.add_named(path);
  return finder.finish();
}

}  // namespace snug
