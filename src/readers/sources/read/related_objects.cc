
#include <algorithm>

#include "base/error.h"
#include "base/os/input_guard.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "kube/edit.h"
#include "kube/runtimes/launch.h"
#include "kube/runtimes/pod_runtimes.h"
#include "kube/workload_autoscalers.h"
#include "sources/kustomize/build.h"
#include "sources/read/documents.h"
#include "sources/read/manifests.h"
#include "sources/read/nearby_files.h"
#include "sources/read/parsed_input.h"
#include "sources/read/source_kind.h"
#include "sources/read/source_tree.h"

namespace snug {
namespace {

constexpr std::string_view kScalerKinds[] = {"HorizontalPodAutoscaler", "ScaledObject",
                                             "VerticalPodAutoscaler", "Hvpa", "Canary"};
constexpr std::string_view kOtherKinds[] = {"LimitRange", "ResourceQuota", "ConfigMap"};

bool mentions_any(std::string_view text, std::span<const std::string_view> kinds) {
  return std::ranges::any_of(kinds, [&](std::string_view kind) { return contains(text, kind); });
}

// Such as hpa.yaml.tmpl, which a pipeline fills in.
bool is_template(const std::string& path) {
  const std::size_t dot = path.rfind('.');
  return dot != std::string::npos && has_manifest_extension(path.substr(0, dot)) &&
         is_one_of(path.substr(dot + 1), {"tmpl", "tpl", "template", "j2", "in", "envsubst"});
}

// One that a pipeline fills in is as good as none.
Doc without_variable_namespace(const Doc& object) {
  const bool is_variable = contains(namespace_of(object), "$");
  return is_variable ? edited(object, {path_of("metadata.namespace"), std::nullopt}) : object;
}

class RelatedObjectReader {
 public:
  RelatedObjectReader(const Inventory& named, const ManifestOptions& options)
      : inventory_(named), options_(options) {
    for (const Controller& one : named.controllers) workloads_.insert(key_of(one.meta));
    for (const Pod& one : named.pods) workloads_.insert(key_of(one.meta));
    const auto note = [&](const auto& objects) {
      for (const auto& one : objects) named_.insert(key_of(one.meta));
    };
    for (const Hpa& one : named.hpas) scaled_.insert(key_of(one.meta, one.target));
    note(named.hpas);
    note(named.vpas);
    note(named.limit_ranges);
    note(named.quotas);
  }

  void read(const Graph& graph) {
    const std::vector<Input>& inputs = graph.inputs;
    for (const Input& input : inputs) done_.insert(real_path(input.path));
    // What a controller deploys is in the inventory, in the namespace that it gives.
    for (const auto& [key, unit] : graph.units) {
      if (!unit.parent.empty()) done_.insert(unit.files.begin(), unit.files.end());
    }
    for (const auto& [real, folder] : graph.overlays) done_.insert(real);
    read_kustomizations_over(inputs);
    std::set<std::string> folders;
    for (const Input& input : inputs) {
      if (input.named && input.kind == &kPlainSource && is_file(input.path) &&
          !input.path.starts_with("/dev/")) {
        folders.insert(folder_of(input.path));
      }
    }
    for (const std::string& folder : folders) read_folder(folder);
    read_nearby_files(inputs);
    place_with_workloads(found, inventory_, unplaced_);
    keep_scalers_of_named(found.hpas);
    keep_scalers_of_named(found.vpas);
  }

  Inventory found;
  std::multimap<WorkloadKey, Hold> holds;

 private:
  void read_kustomizations_over(const std::vector<Input>& inputs) {
    std::vector<std::string> paths;
    std::set<std::string> folders;
    std::set<std::string> asked;  // The answer is the same for all files of a folder.
    for (const Input& input : inputs) {
      const bool is_built = input.kind == &kKustomizeSource;
      const std::string folder = is_built ? input.path : folder_of(input.path);
      const bool is_under_one = !is_built && is_file(input.path) && asked.insert(folder).second &&
                                std::ranges::any_of(folders_above(input.path), has_kustomization);
      if (is_built ? input.named : is_under_one || folders.contains(folder)) {
        paths.push_back(real_path(input.path));
        folders.insert(folder);
      }
    }
    for (const std::string& folder : folders) checkout_.add(folder);
    for (const std::string& path : paths) {
      const std::vector<std::string> users = checkout_.users_of(path);
      const std::vector<std::string> tops = checkout_.tops_of(users);
      // Of several overlays, none speaks for the base. Then only what encloses the file does.
      for (const std::string& folder : tops.size() == 1 ? tops : users) {
        if (tops.size() == 1 || lies_in(path, folder)) {
          read_kustomized(folder, checkout_.kustomizations().at(folder));
        }
      }
    }
  }

  // Such as k8s/autoscalers/api.yaml for k8s/deployments.
  void read_nearby_files(std::vector<Input> inputs) {
    // The inputs may all lie deep in the folder that -f names.
    for (const std::string& path : options_.paths) {
      if (is_folder(path) && !lies_in(real_path("."), real_path(path)))
        inputs.push_back({&kPlainSource, path});
    }
    WantedObjects wanted{workloads_, scaled_};
    for (const Hpa& one : found.hpas) scaled_.insert(key_of(one.meta, one.target));
    std::set<WorkloadKey> at_hand = added_;
    for (const auto& map : inventory_.config_maps.read) at_hand.insert(key_of(map->meta));
    for (const auto& [ns, name] : wanted_config_maps(inventory_)) {
      if (!at_hand.contains({ns, name, "ConfigMap"})) wanted.config_maps.insert(name);
    }
    const NearbyFiles nearby = find_nearby_files(inputs, wanted, checkout_);
    for (const std::string& path : nearby.files) read_file_at(path);
    for (const auto& [folder, one] : nearby.kustomizations) read_kustomized(folder, one);
  }

  void read_kustomized(const std::string& folder, const Kustomization& kustomization) {
    if (!done_.insert(folder).second) return;
    std::ranges::for_each(kustomization.spellings, note_input);
    try {
      for (const KustomizedObject& object : KustomizeBuild(kustomization, options_).run()) {
        if (!object.file.empty()) built_.insert(real_path(object.file));
        add(object.doc, folder);
      }
    } catch (const Error&) {
      // Without kustomize, or with a fault elsewhere in it, its files still say most.
      for (const std::string& file : kustomization.resources) read_file_at(file);
    }
  }

  void read_folder(const std::string& folder) {
    try {
      for (const std::string& path : list_folder(folder)) {
        if (has_manifest_extension(path) || is_template(path)) read_file_at(path);
      }
    } catch (const Error&) {
      return;  // A file may be readable in a folder that is not.
    }
  }

  void read_file_at(const std::string& path) {
    const std::string real = real_path(path);
    if (!is_small_file(path) || !done_.insert(real).second) return;
    const std::string text = text_if_small(path);
    if (!mentions_any(text, kScalerKinds) && !mentions_any(text, kOtherKinds) &&
        !contains(text, "workloadRef")) {
      return;
    }
    std::vector<Doc> objects =
        objects_in(text, path, [&](std::string_view unparsed) { hold_those_in(unparsed, path); });
    for (Doc& object : objects) object = without_variable_namespace(object);
    // Another environment's copy of the workload, with an autoscaler of its own.
    const auto is_a_copy = [&](const Doc& object) { return workloads_.contains(key_in(object)); };
    if (std::ranges::any_of(objects, is_a_copy)) return;
    for (const Doc& object : objects) {
      // A kustomization gave it with its patches, unless that puts it in another namespace.
      if (!built_.contains(real) || !added_.contains(key_in(object))) add(object, real);
    }
  }

  void hold_those_in(std::string_view document, const std::string& path) {
    if (!mentions_any(document, kScalerKinds)) return;
    for (const WorkloadKey& key : workloads_) {
      if (!contains(document, key.name)) continue;
      for (const Hold& hold : holds_for_unparsed(path)) holds.emplace(key, hold);
    }
  }

  // One that names no namespace is applied along with the workloads.
  std::string usual_namespace() const {
    const std::string& first = workloads_.begin()->ns;
    return first == workloads_.rbegin()->ns ? first : options_.ns;
  }

  WorkloadKey key_in(const Doc& object) const {
    const std::string& ns = namespace_of(object);
    return {ns.empty() ? usual_namespace() : ns, name_of_object(object), object["kind"].text()};
  }

  void add(const Doc& object, const std::string& place) {
    const WorkloadKey key = key_in(object);
    if (const Doc& lender = object.at_path("spec.workloadRef"); lender.is_map()) {
      lenders_[{key.kind, key.name}] = read_reference(lender);
    }
    if ((!has(kScalerKinds, key.kind) && !has(kOtherKinds, key.kind)) || named_.contains(key))
      return;
    added_.insert(key);
    if (namespace_of(object).empty()) unplaced_.insert(key);
    add_object(found, object, {.ns = key.ns, .bundle = place});
  }

  template <typename Scaler>
  void keep_scalers_of_named(std::vector<Scaler>& scalers) const {
    for (Scaler& one : scalers) {
      // A Rollout beside it scales the pods of the Deployment that lends it a template.
      const bool is_named = workloads_.contains(key_of(one.meta, one.target));
      if (!is_named && lenders_.contains(one.target)) one.target = lenders_.at(one.target);
    }
    std::erase_if(scalers, [&](const Scaler& one) {
      return std::ranges::none_of(workloads_, [&](const WorkloadKey& key) {
        return key.ns == one.meta.ns && key.name == one.target.name;
      });
    });
  }

  const Inventory& inventory_;
  const ManifestOptions& options_;
  Checkout checkout_;
  std::set<WorkloadKey> workloads_;
  std::set<WorkloadKey> named_;
  std::set<WorkloadKey> scaled_;
  std::set<WorkloadKey> added_;
  std::set<WorkloadKey> unplaced_;
  std::map<Reference, Reference> lenders_;
  // Real paths.
  std::set<std::string> done_;
  std::set<std::string> built_;
};

}  // namespace

std::multimap<WorkloadKey, Hold> add_related_objects(Inventory& inventory,
                                                     const ManifestOptions& options,
                                                     const Graph& graph) {
  if (inventory.controllers.empty() && inventory.pods.empty()) return {};
  RelatedObjectReader reader(inventory, options);
  reader.read(graph);
  inventory.absorb(std::move(reader.found));
  return std::move(reader.holds);
}

}  // namespace snug
