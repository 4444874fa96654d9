#include "sources/read/nearby_files.h"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "base/os/paths.h"
#include "base/text.h"
#include "kube/workload_kinds.h"
#include "sources/helm/chart.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

// How many folders and names two real paths have in common, from the root.
std::ptrdiff_t nearness_of(const std::filesystem::path& one, const std::filesystem::path& other) {
  return std::distance(one.begin(),
                       std::mismatch(one.begin(), one.end(), other.begin(), other.end()).first);
}

class NearbyFinder {
 public:
  NearbyFinder(const std::set<std::string>& sources, const WantedObjects& wanted,
               const Checkout& checkout)
      : sources_(sources), wanted_(wanted), checkout_(checkout) {}

  NearbyFiles find(const std::set<std::string>& folders) {
    std::set<std::string> above;
    for (const std::string& folder : folders) above.insert(folder_of(folder));
    NearbyFiles found;
    for (const std::string& file : checkout_.yaml_files()) {
      const auto holds_file = [&](const std::string& folder) { return lies_in(file, folder); };
      if (sources_.contains(file) || std::ranges::none_of(above, holds_file)) continue;
      const std::string text = text_if_small(file);
      if (!may_matter(text) || std::ranges::any_of(folders_above(file), is_chart_folder)) continue;
      for (const Doc& object : objects_in(text, file)) consider(object, file, found);
    }
    return found;
  }

 private:
  bool may_matter(const std::string& text) const {
    const auto mentions = [&](std::string_view word) { return contains(text, word); };
    return mentions("argetRef") || mentions("LimitRange") || mentions("ResourceQuota") ||
           (mentions("ConfigMap") && std::ranges::any_of(wanted_.config_maps, mentions));
  }

  // The workloads that it bears on, if it is applied in their namespace.
  std::vector<WorkloadKey> concerned_by(const Doc& object) const {
    const std::string& kind = object["kind"].text();
    if (is_one_of(kind, {"LimitRange", "ResourceQuota"}) ||
        (kind == "ConfigMap" && wanted_.config_maps.contains(name_of_object(object)))) {
      return {wanted_.workloads.begin(), wanted_.workloads.end()};
    }
    const bool scales = object["spec"]["scaleTargetRef"].is_map();
    const Doc& target = object["spec"][scales ? "scaleTargetRef" : "targetRef"];
    std::vector<WorkloadKey> keys;
    if (!scales && !is_one_of(kind, {"VerticalPodAutoscaler", "Hvpa", "Canary"})) return keys;
    // KEDA's default.
    const std::string its_kind = target["kind"].is_null() ? "Deployment" : target["kind"].text();
    for (const WorkloadKey& key : wanted_.workloads) {
      if (scales && wanted_.scaled.contains(key)) continue;
      const bool is_its_kind = key.kind == its_kind || stands_for_inline_values(key.kind);
      if (is_its_kind && key.name == target["name"].text()) keys.push_back(key);
    }
    return keys;
  }

  void consider(const Doc& object, const std::string& file, NearbyFiles& found) {
    const std::vector<WorkloadKey> concerned = concerned_by(object);
    if (concerned.empty()) return;
    const bool is_aimed =
        !is_one_of(object["kind"].text(), {"LimitRange", "ResourceQuota", "ConfigMap"});
    // `builder` is null for a file that is applied as it is.
    const auto is_ours = [&](const Kustomization* builder) {
      const std::string& ns =
          builder != nullptr && !builder->ns.empty() ? builder->ns : namespace_of(object);
      const bool is_placed = !ns.empty() && !has_variable(ns);
      return std::ranges::any_of(concerned, [&](const WorkloadKey& key) {
        if (is_placed && ns != key.ns) return false;
        return std::ranges::none_of(rivals(), [&](const auto& rival) {
          const auto& [name, place] = rival;
          if ((is_placed || is_aimed) && name != Reference{key.kind, key.name}) return false;
          return (builder != nullptr && builder->uses(place)) || is_nearer(file, place);
        });
      });
    };
    const std::vector<std::string> tops = checkout_.tops_of(checkout_.users_of(file));
    for (const std::string& top : tops) {
      const Kustomization& builder = checkout_.kustomizations().at(top);
      if (!builds_a_source(top, builder) && is_ours(&builder)) found.kustomizations[top] = builder;
    }
    const auto is_a_patch = [&](const auto& entry) { return entry.second.uses(file); };
    if (tops.empty() && is_ours(nullptr) &&
        std::ranges::none_of(checkout_.kustomizations(), is_a_patch)) {
      found.files.insert(file);
    }
  }

  bool builds_a_source(const std::string& folder, const Kustomization& builder) const {
    return std::ranges::any_of(sources_, [&](const std::string& source) {
      return source == folder || builder.folders.contains(source) || builder.uses(source);
    });
  }

  bool is_nearer(const std::string& file, const std::string& rival) const {
    return std::ranges::all_of(sources_, [&](const std::string& source) {
      return nearness_of(file, rival) > nearness_of(file, source);
    });
  }

  // The other workloads around, and their files. A chart stands for one of no known name.
  const std::multimap<Reference, std::string>& rivals() {
    if (rivals_) return *rivals_;
    rivals_.emplace();
    for (const std::string& file : checkout_.yaml_files()) {
      if (sources_.contains(file)) continue;
      if (last_name_of(file) == "Chart.yaml") rivals_->emplace(Reference{}, file);
      const std::string text = text_if_small(file);
      if (!contains(text, "containers")) continue;
      for (const Doc& object : objects_in(text, file)) {
        if (find_key(object, "containers") == nullptr) continue;
        rivals_->emplace(Reference{object["kind"].text(), name_of_object(object)}, file);
      }
    }
    return *rivals_;
  }

  const std::set<std::string>& sources_;
  const WantedObjects& wanted_;
  const Checkout& checkout_;
  std::optional<std::multimap<Reference, std::string>> rivals_;
};

}  // namespace

NearbyFiles find_nearby_files(const std::vector<Input>& inputs, const WantedObjects& wanted,
                              Checkout& checkout) {
  std::set<std::string> sources;
  std::set<std::string> folders;
  for (const Input& input : inputs) {
    if (input.path.starts_with("/dev/") || (!is_file(input.path) && !is_folder(input.path)))
      continue;
    sources.insert(real_path(input.path));
    folders.insert(real_path(is_folder(input.path) ? input.path : folder_of(input.path)));
  }
  for (const std::string& folder : folders) checkout.add(folder);
  return NearbyFinder(sources, wanted, checkout).find(folders);
}

}  // namespace snug
