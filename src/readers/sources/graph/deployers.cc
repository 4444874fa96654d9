#include "sources/graph/deployers.h"

#include <algorithm>
#include <tuple>

#include "base/os/paths.h"
#include "base/text.h"
#include "kube/neighbours.h"
#include "sources/reach/reach.h"
#include "sources/read/documents.h"
#include "sources/read/source_tree.h"

namespace snug {
namespace {

// "ops", from "git@example.org:team/ops.git".
std::string repository_name(std::string_view address) {
  while (address.ends_with('/')) address.remove_suffix(1);
  if (address.ends_with(".git")) address.remove_suffix(4);
  return lower(address.substr(address.find_last_of("/:") + 1));
}

// Not those that are folders: a clone of a clone says nothing about the repository's address.
std::set<std::string> remotes_of(const std::string& root) {
  std::set<std::string> names;
  const std::string config = text_if_small(path_in(root, ".git/config"));
  for (const std::string_view line : split(config, '\n')) {
    const std::size_t sign = line.find('=');
    if (sign == std::string_view::npos || trim(line.substr(0, sign)) != "url") continue;
    const std::string_view address = trim(line.substr(sign + 1));
    if (contains(address, ":") && !address.starts_with("file:"))
      names.insert(repository_name(address));
  }
  return names;
}

}  // namespace

bool is_deployer(const Doc& object) {
  const std::string& kind = object["kind"].text();
  const std::string_view group = group_of(object["apiVersion"].text());
  return (kind == "HelmRelease" && group == "helm.toolkit.fluxcd.io") ||
         (kind == "Kustomization" && group == "kustomize.toolkit.fluxcd.io") ||
         (group == "argoproj.io" && is_one_of(kind, {"Application", "ApplicationSet"}));
}

std::vector<Declared> references_in(const Doc& object, const SourceContext& context) {
  const std::string& kind = object["kind"].text();
  if (kind == "ConfigMap" || group_of(object["apiVersion"].text()) == "source.toolkit.fluxcd.io") {
    return {{object, context, meta_in(object, context)}};
  }
  if (kind != "Secret" && kind != "ArtifactGenerator") return {};
  Declared bare{Doc::map({{"metadata", Doc::map({{"namespace", namespace_of(object)}})}}), context,
                meta_in(object, context)};
  std::vector<Declared> all;
  for (const Doc& artifact : object["spec"]["artifacts"]) {
    Declared& one = all.emplace_back(bare);
    one.meta.kind = "ExternalArtifact";
    one.meta.name = artifact["name"].text();
    one.object.set("copy", artifact["copy"]);
    one.object.set("sources", object["spec"]["sources"]);
  }
  if (kind != "Secret") return all;
  Doc keys = Doc::map();
  for (const char* field : {"data", "stringData"}) {
    for (const Doc& entry : object[field]) keys.set(entry.key(), "");
  }
  bare.object.set("data", std::move(keys));
  return {std::move(bare)};
}

const Declared* References::find(const Declared& user, const Doc& reference) const {
  const std::string& given = reference["namespace"].text();
  const std::string& ns = given.empty() ? user.meta.ns : given;
  const Declared* best = nullptr;
  std::tuple<bool, bool, std::ptrdiff_t, std::size_t, std::size_t> closest;
  for (auto [at, end] = by_name_.equal_range(reference["name"].text()); at != end; ++at) {
    const Declared& one = *at->second;
    // What applies a file may give it its namespace.
    const bool is_open = one.lineage.size() == 1 && namespace_of(one.object).empty();
    if (one.meta.kind != reference["kind"].text() || (one.meta.ns != ns && !is_open) ||
        (one.lineage[0] != user.lineage[0] &&
         are_other_environments(from_working_folder(one.lineage[0]),
                                from_working_folder(user.lineage[0])))) {
      continue;
    }
    const std::tuple closeness(
        one.meta.bundle == user.meta.bundle, one.meta.ns == ns,
        std::ranges::mismatch(one.lineage, user.lineage).in1 - one.lineage.begin(),
        nearness({.bundle = one.lineage[0]}, {.bundle = user.lineage[0]}),
        nearness(one.meta, user.meta));
    if (best != nullptr && closeness <= closest) continue;
    best = &one;
    closest = closeness;
  }
  return best;
}

Repository::Repository(const Declared& deployer) {
  const std::string& file = deployer.meta.origin.file;
  if (!is_file(file) && !is_folder(folder_of(file))) return;
  // A dump of a cluster's objects is no checkout of what they deploy.
  if (deployer.meta.is_stored() || deployer.lineage[0] == "-") return;
  // A pulled chart lies outside the repository whose release installs it.
  const std::string& input = deployer.lineage[0];
  const bool is_near = repository_of(real_path(file)) == repository_of(input);
  roots_ = folders_above(is_near ? file : path_in(input, "."));
  if (roots_.empty()) roots_ = {input};
  // Without a `.git` to mark the checkout's root, any folder above may be it.
  const std::string mark = path_in(roots_.back(), ".git");
  if (is_folder(mark) || is_file(mark)) roots_ = {roots_.back()};
  if (roots_.size() == 1) remotes_ = remotes_of(roots_[0]);
  std::erase_if(roots_, [](const std::string& root) { return real_path(root) == "/"; });
}

bool Repository::is_named(const std::string& address) const {
  const std::string name = repository_name(address);
  return remotes_.contains(name) ||
         (roots_.size() == 1 && lower(last_name_of(real_path(roots_[0]))) == name);
}

bool Repository::may_be(const std::string& address) const {
  return address.empty() || remotes_.empty() || has_variable(address) || is_named(address);
}

std::string Repository::root() const {
  if (roots_.size() == 1) return roots_[0];
  const auto here = std::ranges::find(roots_, real_path("."), real_path);
  return here == roots_.end() ? "" : *here;
}

std::string Repository::find(const std::string& relative) const {
  for (const std::string& root : roots_) {
    std::string path = path_in(root, "./" + relative);
    if ((is_file(path) || is_folder(path)) && lies_in(real_path(path) + "/", real_path(root))) {
      return path;
    }
  }
  return "";
}

std::string Repository::find_folder(const std::string& address, const std::string& relative) const {
  // Every repository has a root, so that path says nothing.
  const bool is_root = path_in(".", "./" + relative) == ".";
  if (!may_be(address) ||
      (is_root && (roots_.size() != 1 || !(address.empty() || is_named(address)))))
    return "";
  std::string path = find(relative);
  return is_folder(path) ? path : "";
}

Followed follow(const Declared& deployer, const Surroundings& around) {
  const std::string& kind = deployer.meta.kind;
  if (kind == "Kustomization") return follow_flux_kustomization(deployer, around);
  if (kind == "HelmRelease") return follow_helm_release(deployer, around);
  return follow_application(deployer, around);
}

}  // namespace snug
