#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "base/error.h"
#include "base/json.h"
#include "base/os/scratch_folder.h"
#include "base/some_of.h"
#include "base/text.h"
#include "base/yaml.h"
#include "history/summary.h"
#include "kube/injectors.h"
#include "sources/gitops/blocks.h"

namespace snug {
namespace {

bool is_about_autoscaling(std::string_view key) {
  const std::string word = lower(key);
  return contains(word, "autoscal") || is_one_of(word, {"hpa", "keda"});
}

bool turns_on_autoscaling(const Doc& values) {
  if (!is_about_autoscaling(values.key())) return std::ranges::any_of(values, turns_on_autoscaling);
  const Doc& enabled = values["enabled"];
  return values.is_true() || enabled.is_true() || (enabled.is_null() && !values.children().empty());
}

// Inline values outrank every values file and `valuesFrom`.
bool turns_off_autoscaling(const Doc& values) {
  return std::ranges::any_of(values, [](const Doc& entry) {
    return is_about_autoscaling(entry.key()) && entry["enabled"].text() == "false";
  });
}

// Empty if there is none. With no chart, only the inline values are read.
std::string unread_values_of(const InlineRelease& release) {
  if (!release.chart.empty()) return release.unread_values;
  if (!release.value_files.empty()) return "its values files";
  const auto is_whole = [](const Doc& from) { return from["targetPath"].is_null(); };
  return std::ranges::any_of(release.object.at_path("spec.valuesFrom"), is_whole) ? "its valuesFrom"
                                                                                  : "";
}

// Where it may be set. Empty if nowhere.
std::string unread_place(const InlineRelease& release) {
  if (release.chart.empty() && turns_on_autoscaling(release.values)) {
    return "its chart, since its values turn on autoscaling";
  }
  if (contains(to_json(release.object.at_path("spec.postRenderers")), "Autoscaler")) {
    return "its postRenderers";
  }
  for (const Path& path : release.pinned) {
    if (std::ranges::any_of(path, is_about_autoscaling, &Step::key)) {
      return "the value " + excerpt(text_of(path));
    }
  }
  return turns_off_autoscaling(release.values) ? "" : unread_values_of(release);
}

// Holds the cuts of the workloads in `parsed` if a part of `release` that was not read may give
// them an autoscaler, or change its target.
void hold_for_unread_autoscaler(const InlineRelease& release, ParsedInput& parsed) {
  const std::string place = unread_place(release);
  if (place.empty()) return;
  const std::string reason = "An autoscaler of " + release.subject() +
                             " may be set in what was not read: " + place +
                             ". Add --context to see what runs" +
                             (release.chart.empty() ? ", or give the chart with -f too." : ".");
  for (const Controller& one : parsed.inventory.controllers) {
    if (!one.meta.bundle.starts_with(release.bundle)) continue;
    for (const Resource which : kResources) {
      parsed.unknowns.holds.emplace(key_of(one.meta), Hold{which, "autoscaler unread", reason});
    }
  }
}

// Ends the bundle of a block's workload.
std::string mark_of(const std::string& container, const InlineBlock& block) {
  return fmt::format("<{}={}>", container, text_of(block.path));
}

// Those that are named after this release, and that nothing else among the files accounts for.
std::vector<ReleasedContainer> containers_in_usage(const InlineRelease& release,
                                                   std::span<const InlineRelease> releases,
                                                   const History& usage,
                                                   const Inventory& inventory) {
  std::vector<ReleasedContainer> found;
  for (const auto& entry : usage.summaries) {
    const WorkloadKey& key = entry.first.workload;
    const std::size_t fit = release_prefix_of(release, key.name).size();
    if (key.ns != release.ns || fit == 0 || injector_of(entry.first.container) != nullptr) continue;
    const auto fits_better = [&](const InlineRelease& other) {
      return other.ns == key.ns && release_prefix_of(other, key.name).size() > fit;
    };
    const auto defines_it = [&](const Controller& other) {
      return other.meta.ns == key.ns && other.meta.name == key.name;
    };
    if (std::ranges::none_of(releases, fits_better) &&
        std::ranges::none_of(inventory.controllers, defines_it)) {
      found.push_back({key, entry.first.container});
    }
  }
  return found;
}

Controller workload_for(const InlineRelease& release, const std::string& name) {
  Controller made{.meta = release.meta, .pod_template = PodTemplate{}};
  made.meta.ns = contains(release.ns, "{{") ? release.meta.ns : release.ns;
  made.meta.name = name;
  made.meta.owner = {};
  made.meta.bundle = release.bundle;
  return made;
}

void add_container(Controller& workload, const InlineBlock& block, const std::string& name) {
  workload.pod_template->spec.containers.push_back(block.container);
  workload.pod_template->spec.containers.back().name = name;
  workload.meta.bundle += mark_of(name, block);
}

void add_workloads_of(const InlineRelease& release, std::span<const InlineBlock> blocks,
                      std::span<const ReleasedContainer> containers, ParsedInput& parsed) {
  const auto matches = match_blocks(release, blocks, containers);
  std::map<std::string, Controller> matched;
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    if (!matches[at]) continue;
    const ReleasedContainer& own = containers[*matches[at]];
    const auto entry =
        matched.try_emplace(own.workload.name, workload_for(release, own.workload.name));
    add_container(entry.first->second, blocks[at], own.name);
  }
  // Under a matched workload's name, the others would count as second definitions of it.
  const std::string name =
      release.meta.name + (matched.contains(release.meta.name) ? "-values" : "");
  for (std::size_t at = 0; at < blocks.size(); ++at) {
    if (matches[at]) continue;
    add_container(parsed.inventory.controllers.emplace_back(workload_for(release, name)),
                  blocks[at], blocks[at].container.name);
  }
  for (auto& entry : matched) parsed.inventory.controllers.push_back(std::move(entry.second));

  std::set<std::string> unmatched;
  for (std::size_t at = 0; at < containers.size(); ++at) {
    if (!has(matches, at))
      unmatched.insert(containers[at].workload.name + "/" + containers[at].name);
  }
  if (unmatched.empty()) return;
  parsed.warnings.add(fmt::format(
      "the usage of {} is left out: no block in the values of {} is its own beyond doubt. Give "
      "the chart with -f too.",
      printable(some_of(unmatched)), release.subject()));
}

void warn_of_unreadable(const InlineRelease& release, Warnings& warnings) {
  const std::string start = "the values of " + release.subject();
  if (has_placeholder(*find_at(release.object, release.field))) {
    warnings.add(start + " are a template, so they are left alone.");
  } else {
    warnings.add_failure(start + " cannot be read: " + release.unreadable);
  }
}

}  // namespace

ParsedInput render_release(InlineRelease& release, const ManifestOptions& options) {
  ParsedInput parsed;
  try {
    const ScratchFolder scratch;
    ManifestOptions own{.release = release.name,
                        .ns = release.ns,
                        .declared_kinds = options.declared_kinds,
                        .bundle = release.bundle};
    std::vector<Doc> layers = release.lower_values;
    layers.push_back(release.values);
    for (const Doc& layer : layers) {
      if (layer.is_null()) continue;
      own.values.push_back(
          scratch.write(fmt::format("{}.yaml", own.values.size()), to_yaml(layer)));
    }
    parsed = read_chart({.path = release.chart}, own);
    // Flux installs a release where the HelmRelease is, which its file may leave open.
    if (release.is_flux() && release.object.at_path("metadata.namespace").is_null() &&
        release.object.at_path("spec.targetNamespace").is_null()) {
      for (const Controller& one : parsed.inventory.controllers) {
        parsed.unknowns.unplaced.insert(key_of(one.meta));
      }
    }
    hold_for_unread_autoscaler(release, parsed);
    if (!release.unread.empty()) {
      parsed.warnings.add(fmt::format("{} is rendered without {}, so what runs may differ.",
                                      release.subject(),
                                      some_of({release.unread.begin(), release.unread.end()})));
    }
  } catch (const Error& error) {
    parsed.warnings.add_failure(
        fmt::format("for {}, {}. Check that helm template takes its values.", release.subject(),
                    error.cause()));
    release.chart.clear();
  }
  return parsed;
}

void add_block_workloads(std::span<const InlineRelease> releases, const ManifestOptions& options,
                         ParsedInput& parsed) {
  ParsedInput added;
  std::set<std::string> unrendered;
  for (const InlineRelease& release : releases) {
    if (!release.unreadable.empty()) warn_of_unreadable(release, added.warnings);
    if (!release.chart.empty() || !release.unreadable.empty()) continue;
    const std::vector<InlineBlock> blocks = find_blocks(release);
    if (!blocks.empty() || release.is_flux() || !release.values.is_null()) {
      unrendered.insert(excerpt(release.meta.name));
    }
    if (blocks.empty()) continue;
    add_workloads_of(release, blocks,
                     options.usage && release.meta.kind != "ApplicationSet"
                         ? containers_in_usage(release, releases, options.usage(), parsed.inventory)
                         : std::vector<ReleasedContainer>{},
                     added);
    hold_for_unread_autoscaler(release, added);
  }
  if (!unrendered.empty()) {
    added.warnings.add(fmt::format(
        "no chart was rendered for {}, so only resources in inline values are read. For the "
        "rest, get each chart with 'helm pull' and give it with -f too.",
        some_of(unrendered)));
  }
  parsed.absorb(std::move(added));
}

bool stands_for(const Meta& workload, const std::string& container, const InlineBlock& block) {
  return contains(workload.bundle, mark_of(container, block));
}

}  // namespace snug
