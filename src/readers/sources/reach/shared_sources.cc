#include "sources/reach/shared_sources.h"

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "base/os/paths.h"
#include "cluster/served_history.h"
#include "sources/gitops/block_edits.h"
#include "sources/reach/other_environment.h"
#include "sources/reach/reach.h"
#include "sources/read/inputs.h"

namespace snug {
namespace {

bool has_past(const Workload& workload, const ClusterState& state) {
  const auto has_summary = [&](const WorkloadContainer& own) {
    return history_of(state.history, workload, own.container.name) != nullptr;
  };
  return std::ranges::any_of(workload.containers, has_summary) ||
         std::ranges::any_of(workload.pods, [](const Pod* pod) { return !pod->troubles.empty(); });
}

const Meta& source_of(const Workload& workload) {
  return workload.controller != nullptr ? workload.controller->meta : *workload.meta;
}

bool is_of_release(const Workload& workload) {
  const Meta& meta = source_of(workload);
  return meta.origin.file.empty() || is_release_bundle(meta.bundle);
}

// The objects whose files an edit of the workload goes to.
std::vector<const Meta*> holders_of(const Workload& workload,
                                    const std::vector<InlineRelease>& releases) {
  if (!is_of_release(workload)) return {&source_of(workload)};
  std::vector<const Meta*> holders;
  for (const InlineRelease& release : releases) {
    if (source_of(workload).bundle.starts_with(release.bundle) || runs(release, workload)) {
      holders.push_back(&release.meta);
    }
  }
  return holders;
}

SourceUsers users_around(const ManifestOptions& sources) {
  Warnings given_before;
  std::set<std::string> inputs;
  std::set<std::string> folders;
  std::set<std::string> spellings;
  for (const Input& input : find_inputs(sources.paths, given_before)) {
    if (!is_file(input.path) && !is_folder(input.path)) continue;
    inputs.insert(real_path(input.path));
    folders.insert(is_folder(input.path) ? input.path : folder_of(input.path));
    spellings.insert(path_in(real_path(folder_of(input.path)), last_name_of(input.path)));
  }
  for (const std::string& file : sources.values) {
    if (is_file(file)) folders.insert(folder_of(file));
  }
  SourceUsers users{Checkout({folders.begin(), folders.end()}), std::move(inputs)};
  users.deployers = find_deployers(users.checkout);
  for (const std::string& file : users.checkout.yaml_files()) {
    if (real_path(file) != file && !spellings.contains(file)) users.links[real_path(file)] = file;
  }
  return users;
}

bool is_chart(const std::string& bundle) {
  return bundle.ends_with(".tgz") || is_chart_folder(bundle);
}

}  // namespace

std::map<WorkloadKey, std::string> find_shared_sources(const ClusterState& state,
                                                       const ManifestOptions& sources,
                                                       const std::set<WorkloadKey>& unplaced) {
  std::vector<const Workload*> measured = state.workloads();
  std::erase_if(measured, [&](const Workload* one) { return !has_past(*one, state); });
  if (sources.paths.empty() || measured.empty()) return {};
  const SourceUsers users = users_around(sources);
  std::vector<InlineRelease> releases;
  if (std::ranges::any_of(measured, [](const Workload* one) { return is_of_release(*one); })) {
    releases = find_releases(sources);
  }

  std::map<WorkloadKey, std::string> shared;
  // By chart and namespace. One answer serves all their objects.
  std::map<std::pair<std::string, std::string>, std::optional<std::string>> charts;
  const OtherEnvironments others(state);
  for (const Workload* workload : measured) {
    for (const Meta* holder : holders_of(*workload, releases)) {
      const std::string& bundle = holder->bundle;
      const bool is_unplaced = unplaced.contains(key_of(*holder));
      std::optional<std::string> why;
      if (is_chart(bundle)) {
        const auto [entry, is_new] = charts.try_emplace({bundle, holder->ns});
        if (is_new) entry->second = why_values_are_shared(bundle, sources, holder->ns, users);
        why = entry->second;
      } else {
        why = why_manifest_is_shared(*holder, is_unplaced, users);
      }
      const bool edits_values = is_chart(bundle) && !sources.values.empty();
      const std::string edited = edits_values ? real_path(sources.values.back()) : bundle;
      if (!why) why = others.why_named_for_one(edited, *workload, is_unplaced);
      if (!why && is_unplaced && !edits_values) why = others.why_heavier_in_one(edited, *workload);
      if (why) shared[workload->key] = *why;
    }
  }
  return shared;
}

std::map<const Workload*, std::vector<ReachedEnvironment>> find_reached_environments(
    const std::set<const Workload*>& edited, const ManifestOptions& sources) {
  if (sources.paths.empty() || edited.empty()) return {};
  const SourceUsers users = users_around(sources);
  std::vector<InlineRelease> releases;
  if (std::ranges::any_of(edited, [](const Workload* one) { return is_of_release(*one); })) {
    releases = find_releases(sources);
  }
  std::map<const Workload*, std::vector<ReachedEnvironment>> reached;
  std::map<std::string, std::vector<ReachedEnvironment>> charts;
  for (const Workload* workload : edited) {
    for (const Meta* holder : holders_of(*workload, releases)) {
      const std::string& bundle = holder->bundle;
      if (is_chart(bundle) && !charts.contains(bundle)) {
        charts[bundle] = environments_of_values(bundle, sources, holder->ns, users);
      }
      for (ReachedEnvironment other : is_chart(bundle)
                                          ? charts.at(bundle)
                                          : environments_of_manifest(*holder, sources, users)) {
        if (is_of_release(*workload)) {
          other.sources.inline_blocks = true;
          std::ranges::copy_if(users.inputs, std::back_inserter(other.sources.paths), is_chart);
        }
        reached[workload].push_back(std::move(other));
      }
    }
  }
  return reached;
}

}  // namespace snug
