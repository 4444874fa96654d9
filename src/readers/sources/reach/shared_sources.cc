#include "sources/reach/shared_sources.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "base/os/paths.h"
#include "base/text.h"
#include "cluster/served_history.h"
#include "sources/helm/chart.h"
#include "sources/reach/reach.h"
#include "sources/reach/unread_users.h"
#include "sources/releases/blocks.h"

namespace snug {
namespace {

// Less than this is within the margin of the advice.
constexpr float kHeavier = 1.1F;

// Without the folders above the project, such as /home/dev.
std::string project_path_of(const std::string& real) {
  const std::string repository = repository_of(real);
  const std::string top = repository != "/" ? repository : real_path(".");
  if (real == top) return "";
  return lies_in(real, top) ? real.substr(top.size())
                            : last_name_of(folder_of(real)) + "/" + last_name_of(real);
}

// Signs that a source serves another environment than the one that was measured, though no other
// file says so. Each answer is whole sentences. `edited` is the real path of a file or a folder.
class OtherEnvironments {
 public:
  explicit OtherEnvironments(const ClusterState& state) : state_(state) {
    std::set<std::pair<std::string, std::string>> defined;
    for (const Workload& one : state.all_workloads()) defined.emplace(one.key.ns, one.key.name);
    for (const auto& [key, summary] : state.history.summaries) {
      const WorkloadKey& workload = key.workload;
      if (!defined.contains({workload.ns, workload.name})) sourceless_.emplace(workload.name, key);
    }
  }

  // Such as overlays/prod with the history of the context "staging".
  std::optional<std::string> why_named_for_one(const std::string& edited, const Workload& workload,
                                               bool names_no_namespace) const {
    const std::string path = project_path_of(edited);
    const std::string& ns = workload.key.ns;
    // A cluster called "prod" may have a namespace for staging.
    if (!are_other_environments(path, state_.context + " " + ns)) return std::nullopt;
    const bool by_context = names_environment(state_.context);
    if (!by_context && !names_no_namespace) return std::nullopt;
    return fmt::format(
        "By its name {} is for another environment, and the history is of the {} {}. Name the "
        "source and the history of one environment.",
        printable(from_working_folder(edited)), by_context ? "context" : "namespace",
        printable(by_context ? state_.context : ns));
  }

  // For a source that names no namespace, and so may be applied to each that has its workload.
  std::optional<std::string> why_heavier_in_one(const std::string& edited,
                                                const Workload& workload) const {
    const std::string path = project_path_of(edited);
    if (names_environment(path) || has(split(path, '/'), workload.key.ns)) return std::nullopt;
    if (const std::string* other = heavier_namespace(workload)) {
      const std::string ns = printable(workload.key.ns);
      return fmt::format(
          "{0} names no namespace, and {1} uses more in {2} than in {3}. If it serves both, size "
          "it "
          "with -n {2}. Otherwise {4}.",
          printable(from_working_folder(edited)), printable(workload.key.name), printable(*other),
          ns,
          is_chart_folder(edited) ? "add --values values-" + ns + ".yaml, and deploy with it"
                                  : "write 'namespace: " + ns + "' in it");
    }
    return std::nullopt;
  }

  // Any file of a command's folder may serve what the command does not print.
  std::optional<std::string> why_unrendered_is_heavier(const Workload& workload) const {
    const std::string* other = heavier_namespace(workload);
    if (other == nullptr) return std::nullopt;
    return fmt::format(
        "{} uses more in {}, which --render does not print, and the same files may serve both. "
        "Have the command print both.",
        printable(workload.key.name), printable(*other));
  }

 private:
  // One in which no source defines the workload. Null if there is none.
  const std::string* heavier_namespace(const Workload& workload) const {
    for (auto [at, end] = sourceless_.equal_range(workload.key.name); at != end; ++at) {
      const ContainerKey& key = at->second;
      const SummaryPointer own = state_.history.find({workload.key, key.container});
      const SummaryPointer other = state_.history.summaries.find(key);
      if (own != nullptr && std::ranges::any_of(kResources, [&](Resource which) {
            return other->busiest[which] > kHeavier * own->busiest[which];
          })) {
        return &key.workload.ns;
      }
    }
    return nullptr;
  }

  const ClusterState& state_;
  // By workload's name: the history of those that no source defines.
  std::multimap<std::string, ContainerKey> sourceless_;
};

bool has_past(const Workload& workload, const ClusterState& state) {
  const auto has_summary = [&](const WorkloadContainer& own) {
    return history_of(state.history, workload, own.container.name) != nullptr;
  };
  return std::ranges::any_of(workload.containers, has_summary) ||
         std::ranges::any_of(workload.pods, [](const Pod* pod) { return !pod->troubles.empty(); });
}

const Meta& holder_of(const Workload& workload) {
  return workload.controller != nullptr ? workload.controller->meta : *workload.meta;
}

bool is_of_release(const Workload& workload) {
  const Meta& meta = holder_of(workload);
  return meta.origin.file.empty() || is_release_bundle(meta.bundle);
}

// The objects whose files an edit of the workload goes to. The files behind one of a chart's own
// environments are judged one by one.
std::vector<const Meta*> holders_of(const Workload& workload, const SourceTree& sources) {
  const Meta& meta = holder_of(workload);
  if (!is_of_release(workload)) return {&meta};
  std::vector<const Meta*> holders;
  for (const Release* release : releases_behind({&workload, &meta}, sources)) {
    while (const Release* outer = sources.graph().release_of(release->meta.bundle)) release = outer;
    const bool is_environment =
        release->type == InputRecord::Type::kHelm && !release->declared_as.empty();
    if (!is_environment) holders.push_back(&release->meta);
  }
  return holders;
}

// For a whole manifest, kustomization or chart. The files behind it are judged one by one.
std::optional<std::string> why_others_deploy(const std::string& source, const SourceTree& sources) {
  const std::string file = is_chart_folder(source) ? source + "/Chart.yaml"
                           : is_folder(source)     ? kustomization_file_in(source)
                                                   : source;
  std::string why = sources.unread_users().why_shared(file);
  return why.empty() ? std::nullopt : std::optional(std::move(why));
}

// How often the graph deploys each object of a file or a kustomization.
class Deployments {
 public:
  Deployments(const ClusterState& state, const SourceTree& sources) {
    for (const Workload& one : state.all_workloads()) add(holder_of(one));
    for (const Release& one : sources.releases()) add(one.meta);
  }

  std::size_t count(const Meta& object) const {
    const auto found = bundles_.find(place_of(object));
    return found == bundles_.end() ? 0 : found->second.size();
  }

 private:
  static std::string place_of(const Meta& object) {
    return fmt::format("{}\n{}:{}", source_of(object.bundle), object.origin.file,
                       object.origin.line);
  }
  void add(const Meta& object) {
    if (object.bundle != source_of(object.bundle)) bundles_[place_of(object)].insert(object.bundle);
  }

  std::map<std::string, std::set<std::string>> bundles_;
};

}  // namespace

std::map<WorkloadKey, std::string> find_shared_sources(const ClusterState& state,
                                                       const SourceTree& sources,
                                                       const std::set<WorkloadKey>& unplaced,
                                                       bool is_for_edits) {
  std::vector<const Workload*> measured = state.workloads();
  std::erase_if(measured, [&](const Workload* one) { return !has_past(*one, state); });
  if (sources.paths.empty() || measured.empty()) return {};
  std::map<WorkloadKey, std::string> shared;
  // By chart and namespace. One answer serves all their objects.
  std::map<std::pair<std::string, std::string>, std::optional<std::string>> charts;
  const OtherEnvironments others(state);
  const EditableFiles editable(sources);
  const Deployments deployments(state, sources);
  for (const Workload* workload : measured) {
    for (const Meta* holder : holders_of(*workload, sources)) {
      const std::string bundle = source_of(holder->bundle);
      const bool is_unplaced = unplaced.contains(key_of(*holder));
      std::optional<std::string> why;
      if (is_chart(bundle)) {
        const auto [entry, is_new] = charts.try_emplace({bundle, holder->ns});
        if (is_new) entry->second = why_values_are_shared(bundle, sources, holder->ns);
        why = entry->second;
      } else {
        // An edit is sized for all the deployments that were read. A suggestion is for one.
        const std::size_t count = deployments.count(*holder);
        why = why_manifest_is_shared(*holder, is_unplaced,
                                     is_for_edits ? std::min<std::size_t>(count, 1) : count,
                                     sources, editable);
      }
      const bool edits_values = is_chart(bundle) && !sources.values.empty();
      const std::string edited = edits_values ? real_path(sources.values.back()) : bundle;
      if (!why) why = others.why_named_for_one(edited, *workload, is_unplaced);
      if (!why && is_unplaced && !edits_values) why = others.why_heavier_in_one(edited, *workload);
      if (!why && !edits_values) why = why_others_deploy(bundle, sources);
      if (!why && !sources.render.empty()) why = others.why_unrendered_is_heavier(*workload);
      if (why) shared[workload->key] = *why;
    }
  }
  return shared;
}

std::map<const Workload*, std::vector<ReachedEnvironment>> find_reached_environments(
    const std::set<const Workload*>& edited, const SourceTree& sources) {
  if (sources.paths.empty() || edited.empty()) return {};
  std::map<const Workload*, std::vector<ReachedEnvironment>> reached;
  std::map<std::string, std::vector<ReachedEnvironment>> charts;
  for (const Workload* workload : edited) {
    for (const Meta* holder : holders_of(*workload, sources)) {
      const std::string bundle = source_of(holder->bundle);
      if (is_chart(bundle) && !charts.contains(bundle)) {
        charts[bundle] = environments_of_values(bundle, sources, holder->ns);
      }
      for (ReachedEnvironment other :
           is_chart(bundle) ? charts.at(bundle) : environments_of_manifest(*holder, sources)) {
        if (is_of_release(*workload)) {
          other.sources.inline_blocks = true;
          std::ranges::copy_if(sources.users().inputs, std::back_inserter(other.sources.paths),
                               is_chart);
        }
        reached[workload].push_back(std::move(other));
      }
    }
  }
  return reached;
}

}  // namespace snug
