#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sources/graph/graph.h"
#include "sources/kustomize/kustomization.h"
#include "sources/read/source_kind.h"

namespace snug {

// What lies around the inputs: their repository, or with none the folder above each. All its paths
// are real, but for a YAML file that is itself a link.
class Checkout {
 public:
  // Looks around this folder too. None is read twice.
  void add(const std::string& folder);

  // By folder.
  const std::map<std::string, Kustomization>& kustomizations() const { return kustomizations_; }
  const std::set<std::string>& yaml_files() const { return yaml_files_; }

  // The folders of the kustomizations that use this file or folder, through others too.
  std::vector<std::string> users_of(const std::string& path) const;
  // Those among `folders` that no other among them builds on.
  std::vector<std::string> tops_of(const std::vector<std::string>& folders) const;

 private:
  void search(const std::string& folder, int depth);

  std::map<std::string, Kustomization> kustomizations_;
  std::set<std::string> yaml_files_;
  std::map<std::string, int> searched_;  // To what depth.
};

// Of a real path. "/" if it is in none.
std::string repository_of(const std::string& real);

// An Argo CD Application or a Flux object, with what it deploys from the checkout. Paths are real.
struct Deployer {
  std::string subject;  // "the Application shop"
  std::string file;
  int line = 0;
  std::string ns;      // Where it deploys. Empty if it does not say.
  std::string folder;  // Of manifests, a kustomization or a chart. Empty if it lies elsewhere.
  std::string chart_name;
  std::vector<std::string> value_files;
  bool is_many = false;   // It stands for several: an ApplicationSet, or one in a shared base.
  bool reshapes = false;  // It has patches or components of its own.
  std::vector<std::string> components;

  std::vector<std::string> folders() const;
};

// A file that does not parse has none.
std::vector<Deployer> find_deployers(const Checkout& checkout);

// All that may build on the inputs. Paths are real.
struct SourceUsers {
  Checkout checkout;
  std::set<std::string> inputs;
  std::vector<Deployer> deployers;
  std::map<std::string, std::string> links;  // From a file to a link to it that is no input.
};

class UnreadUsers;

// What -f names, and what lies around it. Each part is read once, when it is first asked for, so
// one of these serves one run on one thread.
class SourceTree : public ManifestOptions {
 public:
  explicit SourceTree(const ManifestOptions& options, std::shared_ptr<const Graph> graph = nullptr)
      : ManifestOptions(options), graph_(std::move(graph)) {}

  const Graph& graph() const;
  const std::vector<Input>& inputs() const { return graph().inputs; }
  const std::vector<Release>& releases() const { return graph().releases; }
  const SourceUsers& users() const;
  const UnreadUsers& unread_users() const;

  // The same sources as they would be with these texts, with their objects.
  SourceTree with_texts(std::shared_ptr<const EditedTexts> texts) const;

  // Throws Error for a file that -f does not name, or that is excluded, generated or vendored.
  void require_editable(const std::string& file) const;

  // Whether the edits may rest on one environment's history.
  bool is_measured = false;

 private:
  mutable std::shared_ptr<const Graph> graph_;
  mutable std::shared_ptr<const SourceUsers> users_;
  mutable std::shared_ptr<const UnreadUsers> unread_users_;
};

}  // namespace snug
