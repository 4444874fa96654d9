// The deployers of a checkout, as their files have them. Nothing is built or rendered for this.

#include "sources/graph/deployers.h"
#include "base/os/paths.h"
#include "base/text.h"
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

// Argo CD's values files start at the chart, or at the root of another source.
Deployer with_argo_source(Deployer one, const Doc& spec, const Doc& source) {
  const Doc& helm = source["helm"];
  const std::string& path = source["path"].text();
  one.ns = (helm["namespace"].is_null() ? spec.at_path("destination.namespace") : helm["namespace"])
               .text();
  one.folder = resolved(path, one.file);
  one.chart_name = last_name_of(source["chart"].text());
  one.reshapes =
      !is_blank(source["kustomize"]["patches"]) || !is_blank(source["kustomize"]["components"]);
  for (const std::string& name : helm["valueFiles"].texts()) {
    const std::string way = name.starts_with('$')   ? name.substr(name.find('/') + 1)
                            : name.starts_with('/') ? name
                                                    : path + "/" + name;
    one.value_files.push_back(resolved(way, one.file));
  }
  return one;
}

Deployer with_helm_release(Deployer one, const Doc& object) {
  const Doc& spec = object["spec"];
  const Doc& chart = spec.at_path("chart.spec");
  one.ns =
      spec["targetNamespace"].is_null() ? namespace_of(object) : spec["targetNamespace"].text();
  if (is_one_of(chart.at_path("sourceRef.kind").text(), {"GitRepository", "Bucket"})) {
    one.folder = resolved(chart["chart"].text(), one.file);
  } else {
    one.chart_name =
        last_name_of((chart.is_null() ? spec.at_path("chartRef.name") : chart["chart"]).text());
  }
  for (const Doc& name : chart["valuesFiles"])
    one.value_files.push_back(resolved(name.text(), one.file));
  return one;
}

Deployer with_flux_kustomization(Deployer one, const Doc& spec) {
  one.ns = spec["targetNamespace"].text();
  one.folder = resolved(spec["path"].text(), one.file);
  one.reshapes = !is_blank(spec["patches"]) || !is_blank(spec["components"]);
  for (const Doc& path : spec["components"]) {
    if (!one.folder.empty()) one.components.push_back(real_path(path_in(one.folder, path.text())));
  }
  return one;
}

void add_deployers(const Doc& object, const std::string& file, bool is_in_shared_base,
                   std::vector<Deployer>& all) {
  const std::string& kind = object["kind"].text();
  const Deployer blank{.subject = "the " + excerpt(kind + " " + name_of_object(object)),
                       .file = file,
                       .line = object.line(),
                       .is_many = is_in_shared_base || kind == "ApplicationSet"};
  if (kind == "HelmRelease") return all.push_back(with_helm_release(blank, object));
  if (kind == "Kustomization") return all.push_back(with_flux_kustomization(blank, object["spec"]));
  const Doc& spec = object.at_path(kind == "Application" ? "spec" : "spec.template.spec");
  for (const Doc& source : spec["sources"]) all.push_back(with_argo_source(blank, spec, source));
  if (is_blank(spec["sources"])) all.push_back(with_argo_source(blank, spec, spec["source"]));
}

}  // namespace

std::vector<std::string> Deployer::folders() const {
  std::vector<std::string> all = components;
  if (!folder.empty()) all.push_back(folder);
  return all;
}

std::vector<Deployer> find_deployers(const Checkout& checkout) {
  std::vector<Deployer> all;
  for (const std::string& file : checkout.yaml_files()) {
    const std::string text = real_path(file) == file ? text_if_small(file) : "";
    if (!contains(text, "argoproj.io/") && !contains(text, ".toolkit.fluxcd.io/")) continue;
    const bool is_in_shared_base = checkout.tops_of(checkout.users_of(file)).size() > 1;
    for (const Doc& object : objects_in(text, file)) {
      if (is_deployer(object)) add_deployers(object, file, is_in_shared_base, all);
    }
  }
  return all;
}

}  // namespace snug
