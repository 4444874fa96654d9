// From the nodes of a walk to the inventory, the list of inputs and the graph.

#include <algorithm>
#include <iterator>
#include <map>
#include <tuple>
#include <utility>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/graph/node.h"
#include "sources/kustomize/kustomization.h"
#include "sources/read/documents.h"
#include "sources/releases/blocks.h"

namespace snug {
namespace {

InputRecord::Type type_of(const SourceNode& node) {
  if (node.input != nullptr) return node.input->kind->type;
  if (node.release) return node.release->type;
  return node.deployer->meta.kind.starts_with("Application") ? InputRecord::Type::kArgoCd
                                                             : InputRecord::Type::kFlux;
}

// A deployer's sources are parts of its entry, as are a chart's absent subcharts.
bool has_own_entry(const SourceNode& node) {
  if (!node.release) return !node.deployment;
  return !node.parent->is_deployer() && !node.release->declared_as.empty();
}

std::string file_of(const Input& input) {
  if (!is_folder(input.path)) return input.path;
  if (input.kind == &kHelmSource) return path_in(input.path, "Chart.yaml");
  return input.kind == &kKustomizeSource ? kustomization_file_in(input.path) : input.path;
}

void describe(SourceNode& node) {
  InputRecord& record = node.parsed.record;
  record.type = type_of(node);
  if (node.input != nullptr) {
    if (record.name.empty()) record.name = printable(name_of_file(path_in(".", node.input->path)));
    if (record.origin.file.empty()) record.origin = {printable(name_of_file(file_of(*node.input)))};
    return;
  }
  const Meta& meta = node.release ? node.release->meta : node.deployer->meta;
  record.kind = node.release ? node.release->declared_as : meta.kind;
  record.name = meta.name;
  record.origin = meta.origin;
  if (node.release && !node.release->is_unplaced) record.ns = node.release->ns;
}

void note_failures(ParsedInput& parsed) {
  if (!parsed.warnings.incomplete) return;
  parsed.record.fall_to(InputRecord::Status::kUnread, "A part of it is broken.",
                        "Mend what the warnings name.");
  parsed.record.is_broken = true;
}

std::vector<InputRecord> records_of(SourceNodes& nodes) {
  for (auto node = nodes.rbegin(); node != nodes.rend(); ++node) {
    if (!node->counts()) continue;
    note_failures(node->parsed);
    if (has_own_entry(*node)) continue;
    const InputRecord& part = node->parsed.record;
    InputRecord& whole = node->parent->parsed.record;
    whole.fall_to(part.status, part.reason, part.next_step);
    whole.is_broken = whole.is_broken || part.is_broken;
  }
  std::vector<InputRecord> records;
  for (SourceNode& node : nodes) {
    if (!node.counts()) continue;
    if (has_own_entry(node) && node.parsed.is_listed) {
      describe(node);
      records.push_back(node.parsed.record);
    }
    records.insert(records.end(), node.parsed.parts.begin(), node.parsed.parts.end());
  }
  return records;
}

// Those whose edit would arrive after an edit of the release's own values. Until then an old number
// of theirs would stand beside the new ones, or in the place of one that is removed.
std::set<std::string> files_deployed_later(const Release& release,
                                           const std::set<std::string>& chart) {
  if (release.chart_update == Release::ChartUpdate::kAtOnce) return {};
  if (release.chart_update == Release::ChartUpdate::kPinned) return chart;
  std::vector<const ValuesSource*> sizing;
  for (const ValuesSource& layer : release.layers) {
    const auto is_set = [&](Resource which) {
      return find_key(layer.values, key_of(which)) != nullptr;
    };
    if (std::ranges::any_of(kResources, is_set)) sizing.push_back(&layer);
  }
  std::set<std::string> files = chart;
  if (sizing.empty()) {
    std::erase_if(files, [&](const std::string& file) {
      return release.replaces_defaults || !file.ends_with("/values.yaml");
    });
    return files;
  }
  // Flux packs `valuesFiles` into the chart. The highest layer with numbers can change alone.
  for (const ValuesSource* layer : sizing) {
    if (release.replaces_defaults && layer->is_values_file) files.insert(real_path(layer->file));
  }
  files.erase(real_path(sizing.back()->file));
  return files;
}

void add_release_files(const SourceNode& node, Unit& unit, Graph& graph) {
  const Release& release = *node.release;
  // A copy of a chart is not the one that is installed, and what failed to render cannot be
  // checked.
  if (!release.has_own_chart || release.chart.empty()) {
    for (const std::string& file : std::exchange(unit.files, {}))
      graph.unsure_files.emplace(file, unit.subject);
  }
  for (const std::string& file : files_deployed_later(release, unit.files)) {
    graph.unsure_files.emplace(file,
                               unit.subject + ", which installs a fixed version of that chart");
  }
  for (const ValuesSource& layer : release.layers) {
    if (layer.is_inline || !is_file(layer.file)) continue;
    unit.files.insert(real_path(layer.file));
    if (release.has_own_chart && release.chart.empty())
      graph.unsure_files.erase(real_path(layer.file));
  }
}

void add_unit(SourceNode& node, Graph& graph) {
  ParsedInput& parsed = node.parsed;
  Unit unit{
      .type = type_of(node), .files = std::move(parsed.files), .is_generated = parsed.is_generated};
  unit.is_whole = parsed.record.status == InputRecord::Status::kRead && !parsed.warnings.incomplete;
  unit.subject = node.release               ? node.release->subject()
                 : node.deployer != nullptr ? node.deployer->subject()
                                            : printable(node.input->path);
  // A deployer that deploys its own input takes that input's place.
  if (node.parent != nullptr && node.parent->counts()) unit.parent = node.parent->key;
  if (node.input != nullptr && node.input->kind == &kPlainSource) unit.files.insert(node.key);
  if (node.is_deployer()) {
    const Origin& origin = node.deployer->meta.origin;
    if (node.is_whole) graph.followed.emplace(real_path(origin.file), origin.line);
    for (const Declared* one : node.used) unit.files.insert(real_path(one->meta.origin.file));
  }
  if (node.release) {
    add_release_files(node, unit, graph);
    unit.release = graph.releases.size();
    unit.is_made = node.parent->deployer != nullptr && node.parent->deployer->is_made;
    graph.releases.push_back(std::move(*node.release));
  }
  if (parsed.is_failed) {
    for (const std::string& file : unit.files) graph.unsure_files.emplace(file, unit.subject);
    // An edit of what it builds on must not be taken as checked for it.
    const bool is_overlay = node.input != nullptr && node.input->kind == &kKustomizeSource;
    if (is_overlay) graph.overlays.emplace(node.key, node.input->path);
  } else {
    graph.kustomizations.merge(parsed.kustomizations);
    for (const std::string& folder : parsed.overlays)
      graph.overlays.emplace(real_path(folder), folder);
  }
  graph.files.insert(unit.files.begin(), unit.files.end());
  // A folder can be two kinds of input.
  Unit& entry = graph.units.try_emplace(node.key, unit).first->second;
  entry.files.merge(unit.files);
}

// Nobody knows how many clusters or previews run these, so one history cannot speak for them.
void hold_open_sets(const SourceNodes& nodes, ParsedInput& whole) {
  std::map<std::string, std::string> sets;  // By unit.
  for (const SourceNode& node : nodes) {
    if (node.parent == nullptr || !node.counts()) continue;
    if (const auto above = sets.find(node.parent->key); above != sets.end()) {
      sets.emplace(node.key, above->second);
    } else if (node.is_deployer() && node.deployer->is_open) {
      sets.emplace(node.key, node.parent->deployer->subject());
    }
  }
  for (const Controller& one : whole.inventory.controllers) {
    const auto set = sets.find(unit_key(one.meta.bundle));
    if (set == sets.end()) continue;
    const std::string reason =
        "It is deployed by " + set->second +
        ", whose Applications are not all known, and the history is of one "
        "of them. Save them with 'argocd appset generate', and --exclude the set.";
    for (const Resource which : kResources) {
      whole.unknowns.holds.emplace(key_of(one.meta), Hold{which, "ApplicationSet", reason});
    }
  }
}

// Teams commit what their Jsonnet prints. Such a file is no second definition, and no source.
void find_saved_outputs(SourceNodes& nodes, Graph& graph) {
  std::map<WorkloadKey, std::string> printed;
  for (const SourceNode& node : nodes) {
    if (!node.counts() || !node.parsed.is_generated) continue;
    for (const Controller& one : node.parsed.inventory.controllers)
      printed[key_of(one.meta)] = one.meta.origin.file;
  }
  for (SourceNode& node : nodes) {
    if (printed.empty() || node.parsed.is_generated || !node.counts()) continue;
    const auto& controllers = node.parsed.inventory.controllers;
    const auto is_printed = [&](const Controller& one) {
      return one.meta.rendered_as.empty() && printed.contains(key_of(one.meta));
    };
    for (const Controller& one : controllers) {
      if (is_printed(one))
        graph.saved_outputs[real_path(one.meta.origin.file)] = printed.at(key_of(one.meta));
    }
    const bool is_file = node.input != nullptr && node.input->kind == &kPlainSource;
    if (is_file && !controllers.empty() && std::ranges::all_of(controllers, is_printed))
      node.is_live = false;
  }
}

// Their content is judged by what it makes of the workloads.
void drop_carriers(const SourceNodes& nodes, std::vector<KeptObject>& objects) {
  std::set<std::tuple<std::string, std::string, std::string>> used;
  for (const SourceNode& node : nodes) {
    for (const Declared* one : node.used)
      used.emplace(one->meta.bundle, one->meta.kind, one->meta.name);
  }
  std::erase_if(objects, [&](const KeptObject& one) {
    return used.contains({one.bundle, (*one.doc)["kind"].text(), name_of_object(*one.doc)});
  });
}

}  // namespace

Manifests gather(SourceNodes& nodes, std::vector<Input> inputs, const ManifestOptions& options,
                 Warnings& warnings) {
  Graph graph{.inputs = std::move(inputs)};
  find_saved_outputs(nodes, graph);
  Manifests made{.inputs = records_of(nodes)};
  for (const InputRecord& one : made.inputs) {
    const bool is_unrendered = one.status != InputRecord::Status::kRead && one.kind.empty() &&
                               one.type == InputRecord::Type::kHelm;
    if (one.status == InputRecord::Status::kUnread || is_unrendered)
      graph.unread.emplace(real_path(one.origin.file), one.origin.line);
  }
  for (SourceNode& node : nodes) {
    if (!node.counts()) continue;
    add_unit(node, graph);
    std::ranges::move(node.parsed.kept, std::back_inserter(graph.objects));
    std::ranges::move(node.parsed.addons, std::back_inserter(graph.addons));
  }
  drop_carriers(nodes, graph.objects);

  ParsedInput whole;
  for (SourceNode& node : nodes) {
    if (!node.counts()) continue;
    ParsedInput& part = node.parsed;
    whole.absorb({.inventory = std::move(part.inventory),
                  .warnings = std::move(part.warnings),
                  .unknowns = std::move(part.unknowns)});
  }
  if (options.inline_blocks) add_block_workloads(graph.releases, options, whole);
  hold_open_sets(nodes, whole);
  warnings.absorb(whole.warnings);
  place_with_workloads(whole.inventory, whole.inventory, whole.unknowns.unplaced);
  std::erase_if(whole.unknowns.unplaced,
                [&](const WorkloadKey& key) { return key.ns != options.ns; });
  made.inventory = std::move(whole.inventory);
  made.unknowns = std::move(whole.unknowns);
  made.graph = std::make_shared<const Graph>(std::move(graph));
  return made;
}

}  // namespace snug
