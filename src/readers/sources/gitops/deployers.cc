#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "kube/manager_object.h"
#include "sources/gitops/release.h"
#include "sources/read/documents.h"
#include "sources/read/source_tree.h"

namespace snug {
namespace {

// A path from the repository's root, which is one of the folders above `file`. Empty if absent.
std::string resolved(const std::string& relative, const std::string& file) {
  if (relative.empty()) return "";
  const std::vector<std::string> roots = folders_above(file);
  for (auto root = roots.rbegin(); root != roots.rend(); ++root) {
    const std::string path = path_in(*root, "./" + relative);
    if (*root != "/" && (is_file(path) || is_folder(path))) return real_path(path);
  }
  return "";
}

// Argo CD's start at the chart, or at the root of another source. Flux's start at the root.
std::string value_file(const InlineRelease& release, const std::string& name,
                       const std::string& file) {
  if (name.starts_with('$')) return resolved(name.substr(name.find('/') + 1), file);
  const bool is_from_root = release.is_flux() || name.starts_with('/');
  return resolved(is_from_root ? name : release.chart_path + "/" + name, file);
}

void add_deployers(const Doc& object, const std::string& file, bool is_in_shared_base,
                   std::vector<Deployer>& all) {
  const ObjectContext context{.ns = "", .file = file};
  const Meta meta = meta_in(object, context);
  const Deployer blank{.subject = "the " + excerpt(meta.kind + " " + meta.name),
                       .file = file,
                       .is_many = is_in_shared_base || meta.kind == "ApplicationSet"};
  const std::vector<InlineRelease> releases = read_releases(object, context);
  for (const InlineRelease& release : releases) {
    Deployer& one = all.emplace_back(blank);
    one.ns = release.ns;
    one.folder = resolved(release.chart_path, file);
    one.chart_name = release.chart_name;
    for (const std::string& name : release.value_files) {
      one.value_files.push_back(value_file(release, name, file));
    }
  }
  const auto manager = read_manager_object(meta, object);
  if (!releases.empty() || !manager) return;
  for (const DeploySource& source : manager->sources) {
    Deployer& one = all.emplace_back(blank);
    const bool is_argo = meta.kind == "Application";
    one.ns = object["spec"].at_path(is_argo ? "destination.namespace" : "targetNamespace").text();
    one.folder = resolved(source.path, file);
  }
}

}  // namespace

std::vector<Deployer> find_deployers(const Checkout& checkout) {
  std::vector<Deployer> all;
  for (const std::string& file : checkout.yaml_files()) {
    const std::string text = real_path(file) == file ? text_if_small(file) : "";
    if (!contains(text, "argoproj.io/") && !contains(text, ".toolkit.fluxcd.io/")) continue;
    try {
      const bool is_in_shared_base = checkout.tops_of(checkout.users_of(file)).size() > 1;
      for (const DocumentText& document : split_documents(text)) {
        for_each_object(document, file, [&](const Doc& object) {
          add_deployers(object, file, is_in_shared_base, all);
        });
      }
    } catch (const Error&) {
      continue;
    }
  }
  return all;
}

}  // namespace snug
