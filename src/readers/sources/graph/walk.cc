// From the inputs, through every deployer and release, to the workloads.

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/parallel.h"
#include "base/text.h"
#include "sources/graph/node.h"
#include "sources/helm/chart_files.h"
#include "sources/kustomize/kustomization.h"
#include "sources/read/excludes.h"
#include "sources/releases/rendering.h"

namespace snug {
namespace {

// A chart can render an Application of itself, under a new name each time.
constexpr std::size_t kDeepestDeployer = 12;
constexpr std::size_t kMostDeployers = 20'000;

// Each goes after those that can tell it more, or make it needless.
enum class Turn : std::uint8_t {
  kFiles,
  kKustomizationsWithDeployers,
  kDeployers,
  kKustomizations,
  kWaitingDeployers,
  kCoveredKustomizations,
  kReleases,
  kChartsWithDeployers,
  kCharts,
};

bool may_hold_deployers(const Input& input) {
  const std::set<std::string> files = input.kind == &kHelmSource
                                          ? ChartFiles(input.path, {}).real_files
                                          : read_kustomization(input.path).resources;
  return std::ranges::any_of(files, [](const std::string& file) {
    const std::string text = has_manifest_extension(file) ? text_if_small(file) : "";
    return contains(text, "kustomize.toolkit.fluxcd.io/v") ||
           (contains(text, "argoproj.io/v") && contains(text, "Application"));
  });
}

// Its namespace may differ, since its own deployment can give it one.
bool is_same_deployer(const Declared& one, const Declared& other) {
  return one.meta.kind == other.meta.kind && one.meta.name == other.meta.name &&
         real_path(one.meta.origin.file) == real_path(other.meta.origin.file);
}

class GraphWalk {
 public:
  GraphWalk(const std::vector<Input>& inputs, const ManifestOptions& options)
      : options_(options), around_{references_, options} {
    for (const Input& input : inputs) {
      SourceNode& node = nodes.emplace_back();
      node.key = real_path(input.path);
      node.root = &node;
      node.input = &input;
      if (input.kind == &kHelmSource) charts_.push_back(chart_at(input.path));
      if (input.kind == &kHelmSource && input.named) named_charts_.insert(node.key);
      const bool is_rendered = input.kind == &kKustomizeSource || input.kind == &kHelmSource;
      node.waits = is_rendered && inputs.size() > 1 && !may_hold_deployers(input);
    }
  }

  void run() {
    for (std::vector<SourceNode*> due = next_turn(); !due.empty(); due = next_turn()) {
      parallel_for(due.size(), core_count(), [&](std::size_t at) { read(*due[at]); });
      for (SourceNode* node : due) add_children(*node);
      settle_inputs(nodes);
    }
  }

  SourceNodes nodes;

 private:
  static Turn turn_of(const SourceNode& node) {
    if (node.release) return Turn::kReleases;
    if (node.deployer != nullptr) {
      if (node.deployer->meta.kind == "HelmRelease") return Turn::kReleases;
      return node.waits ? Turn::kWaitingDeployers : Turn::kDeployers;
    }
    if (node.input->kind == &kHelmSource)
      return node.waits ? Turn::kCharts : Turn::kChartsWithDeployers;
    if (node.input->kind != &kKustomizeSource) return Turn::kFiles;
    if (!node.waits) return Turn::kKustomizationsWithDeployers;
    return node.is_covered ? Turn::kCoveredKustomizations : Turn::kKustomizations;
  }

  std::vector<SourceNode*> next_turn() {
    std::map<Turn, std::vector<SourceNode*>> turns;
    for (SourceNode& node : nodes) {
      if (!node.is_done && node.counts()) turns[turn_of(node)].push_back(&node);
    }
    if (turns.empty()) return {};
    for (SourceNode* node : turns.begin()->second) {
      if (node->is_deployer()) followed_[node];  // The threads then only fill it.
    }
    return turns.begin()->second;
  }

  void read(SourceNode& node) {
    node.is_done = true;
    try {
      if (node.input != nullptr) {
        node.parsed = node.input->kind->read(*node.input, options_);
      } else if (node.release) {
        read_release(node);
      } else if (node.deployment) {
        node.parsed = read_deployment(*node.deployment, *node.deployer,
                                      node.key.substr(kDeployerMark.size()), options_);
      } else {
        followed_.at(&node) = follow(*node.deployer, around_);
      }
    } catch (const Error& error) {
      fail(node, error);
    }
  }

  // What a deployer fails on is an input too, and says for itself whether it is broken.
  static void fail(SourceNode& node, const Error& error) {
    ParsedInput& parsed = node.parsed;
    parsed.record.fall_to(InputRecord::Status::kUnread, sentence_of(error.cause()),
                          next_step_of(error) + ".");
    parsed.is_failed = true;
    node.is_whole = false;
    if (node.input != nullptr) parsed.warnings.add_failure(error.what());
    if (node.deployment) parsed.files = node.covers;
  }

  void read_release(SourceNode& node) const {
    Release& release = *node.release;
    // One that stands for a part of its input has been rendered with that.
    if (release.declared_as.empty()) return merge_values(release);
    Warnings warnings;
    // With --values or --release, the charts that -f names are rendered as the flags say.
    const bool has_flags = !options_.values.empty() || !options_.release.empty();
    if (!has_flags) find_given_chart(release, charts_, named_charts_, warnings);
    if (has_flags && node.root->input->kind != &kHelmSource && is_given(release.chart)) {
      release.chart.clear();
    }
    const bool is_named = named_charts_.contains(real_path(release.chart));
    node.parsed = render_release(release, is_named, options_);
    for (const auto& [file, error] : release.broken_files) {
      if (!contains(error, "like a template")) warnings.add_failure(error);
    }
    node.parsed.warnings.absorb(warnings);
    merge_values(release);
  }

  bool is_given(const std::string& chart) const {
    return std::ranges::any_of(
        charts_, [&](const ChartIdentity& one) { return real_path(one.path) == real_path(chart); });
  }

  SourceNode& add_child(SourceNode& parent, const std::string& name) {
    SourceNode& child = nodes.emplace_back();
    child.parent = &parent;
    child.root = parent.root;
    child.top = parent.top != nullptr ? parent.top : &child;
    child.key = fmt::format("{} {} ", name, ++uses_of_name_[name]);
    return child;
  }

  void add_release(SourceNode& parent, Release release) {
    const Meta& meta = release.meta;
    SourceNode& child = add_child(parent, fmt::format("{}{}{} {} {}", meta.bundle, kReleaseMark,
                                                      meta.kind, meta.ns, printable(meta.name)));
    release.bundle = child.key;
    child.release = std::move(release);
  }

  void add_deployment(SourceNode& parent, Deployment deployment) {
    if (is_excluded(deployment.folder, options_)) return;
    SourceNode& child =
        add_child(parent, fmt::format("{}{:x}", kDeployerMark, fingerprint(parent.key)));
    child.deployer = parent.deployer;
    child.covers = covered_by(deployment, *parent.deployer);
    child.deployment = std::move(deployment);
  }

  void add_deployer(SourceNode& parent, const Declared& deployer) {
    for (const SourceNode* above = &parent; above != nullptr; above = above->parent) {
      if (above->deployer != nullptr && is_same_deployer(*above->deployer, deployer)) return;
    }
    if (deployer.lineage.size() > kDeepestDeployer || ++deployers_ > kMostDeployers) {
      return parent.parsed.record.fall_to(
          InputRecord::Status::kUnread,
          fmt::format("It leads to over {} deployers, or over {} in a row.", kMostDeployers,
                      kDeepestDeployer),
          "Name a smaller part with -f.");
    }
    const Meta& meta = deployer.meta;
    SourceNode& child =
        add_child(parent, fmt::format("{}\n{} {} {}", parent.key, meta.kind, meta.ns, meta.name));
    child.deployer = &deployer;
  }

  // What a deployer will stand for is known before anything is built for it.
  void look_ahead(SourceNode& node) const {
    const std::string& kind = node.deployer->meta.kind;
    if (kind == "HelmRelease" || (kind != "Kustomization" && node.parent != node.root)) return;
    try {
      const Followed followed = follow(*node.deployer, around_);
      node.waits = followed.waits;
      for (const Deployment& one : followed.deployments)
        node.covers.merge(covered_by(one, *node.deployer));
    } catch (const Error&) {
      return;  // Its own turn says so.
    }
  }

  void add_followed(SourceNode& node, Followed followed) {
    ParsedInput& parsed = node.parsed;
    if (!parsed.is_failed) parsed.record = std::move(followed.record);
    node.is_whole = node.is_whole && followed.is_whole;
    parsed.files = std::move(followed.files);
    node.used = std::move(followed.used);
    for (Deployment& one : followed.deployments) add_deployment(node, std::move(one));
    for (Release& one : followed.releases) add_release(node, std::move(one));
    for (Declared& one : followed.made) parsed.deployers.push_back(std::move(one));
  }

  void add_children(SourceNode& node) {
    ParsedInput& parsed = node.parsed;
    if (node.is_deployer()) add_followed(node, std::move(followed_.at(&node)));
    if (node.release) add_layer_files(*node.release, node.covers);
    if (!node.release) node.covers.clear();
    const bool is_bare = node.input != nullptr && node.input->kind == &kKustomizeSource;
    if (!is_bare && !(node.deployment && parsed.is_failed)) {
      node.covers.insert(parsed.files.begin(), parsed.files.end());
      node.covers.insert(parsed.kustomizations.begin(), parsed.kustomizations.end());
    }
    // Of a kustomization that is an input, only the charts that it renders.
    for (const std::string& file : parsed.files) {
      if (is_bare && file.ends_with("/Chart.yaml")) node.covers.insert(file);
    }
    if (node.deployment && !has_kustomization(node.deployment->folder)) {
      node.covers.erase(real_path(node.deployment->folder));
    }

    std::vector<std::string> lineage;
    for (const SourceNode* at = &node; at != nullptr; at = at->parent) {
      if (at->input != nullptr || at->is_deployer()) lineage.insert(lineage.begin(), at->key);
    }
    for (Declared& one : parsed.references) {
      one.lineage = lineage;
      references_.add(one);
    }
    const std::size_t first = nodes.size();
    for (Declared& one : parsed.deployers) {
      one.lineage = lineage;
      one.is_placed = (node.deployment && !node.deployment->ns.empty()) ||
                      (node.release && !node.release->is_unplaced);
      add_deployer(node, one);
    }
    parallel_for(nodes.size() - first, core_count(),
                 [&](std::size_t at) { look_ahead(nodes[first + at]); });
    for (Release& one : std::exchange(parsed.releases, {})) add_release(node, std::move(one));
  }

  static void add_layer_files(const Release& release, std::set<std::string>& files) {
    for (const ValuesSource& layer : release.layers) {
      if (layer.is_values_file) files.insert(real_path(layer.file));
    }
    for (const auto& [file, error] : release.broken_files) files.insert(file);
  }

  const ManifestOptions& options_;
  References references_;
  Surroundings around_;
  std::vector<ChartIdentity> charts_;
  std::set<std::string> named_charts_;
  std::map<std::string, int> uses_of_name_;
  std::map<const SourceNode*, Followed> followed_;
  std::size_t deployers_ = 0;
};

}  // namespace

Manifests read_manifests(const ManifestOptions& options, Warnings& warnings) {
  std::vector<Input> inputs = find_inputs(options, warnings);
  if ((!options.values.empty() || !options.release.empty()) &&
      paths_of(kHelmSource, inputs).empty()) {
    throw Error("--values and --release are for a Helm chart, and -f names none",
                "Give the folder that holds Chart.yaml, or leave them out");
  }
  GraphWalk walk(inputs, options);
  walk.run();
  return gather(walk.nodes, inputs, options, warnings);
}

}  // namespace snug
