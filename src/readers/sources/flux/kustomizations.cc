// What Flux's kustomize-controller applies.

#include <fmt/format.h>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/flux/sources.h"
#include "sources/helm/chart.h"
#include "sources/kustomize/kustomization.h"
#include "sources/read/excludes.h"

namespace snug {
namespace {

// For a folder with no kustomization, Flux lists every manifest below it.
void list_manifests(const std::string& folder, const std::string& way,
                    const ManifestOptions& options, Doc& resources) {
  for (const std::string& path : list_folder(folder)) {
    const std::string relative = way + last_name_of(path);
    if (!is_folder(path)) {
      if (!path.ends_with(".yaml") && !path.ends_with(".yml")) continue;
      const std::string text = text_if_small(path);
      if (contains(text, "apiVersion") && contains(text, "metadata") && !is_excluded(path, options))
        resources.push(relative);
    } else if (has_kustomization(path)) {
      if (!read_kustomization(path).is_component) resources.push(relative);
    } else if (!is_chart_folder(path) && lies_in(real_path(path), real_path(folder))) {
      list_manifests(path, relative + "/", options, resources);
    }
  }
}

Doc additions_of(const Doc& spec, const std::string& folder, const ManifestOptions& options) {
  Doc additions = Doc::map();
  if (!has_kustomization(folder)) {
    Doc resources = Doc::list();
    list_manifests(folder, "./", options, resources);
    additions.set("resources", std::move(resources));
  }
  if (spec["targetNamespace"].is_scalar()) additions.set("namespace", spec["targetNamespace"]);
  for (const char* key : {"namePrefix", "nameSuffix", "patches", "images"}) {
    if (!is_blank(spec[key])) additions.set(key, spec[key]);
  }
  Doc components = Doc::list();
  for (const Doc& one : spec["components"]) {
    if (!spec["ignoreMissingComponents"].is_true() || is_folder(path_in(folder, one.text()))) {
      components.push(one);
    }
  }
  if (!is_blank(components)) additions.set("components", std::move(components));
  return additions;
}

std::optional<Variables> variables_of(const Declared& deployer, const References& references,
                                      Followed& followed) {
  const Doc& post_build = deployer.object["spec"]["postBuild"];
  if (is_blank(post_build["substitute"]) && is_blank(post_build["substituteFrom"]))
    return std::nullopt;
  Variables variables;
  for (const Doc& from : post_build["substituteFrom"]) {
    const Declared* source = references.find(deployer, from);
    followed.waits =
        followed.waits || source == nullptr || source->lineage[0] != deployer.lineage[0];
    if (source == nullptr) {
      variables.unread = excerpt("the " + from["kind"].text() + " " + from["name"].text());
      continue;
    }
    followed.used.push_back(source);
    for (const Doc& entry : source->object["data"]) {
      variables.values[entry.key()] =
          source->meta.kind == "Secret" ? std::nullopt : std::optional(entry.text());
    }
  }
  for (const Doc& entry : post_build["substitute"]) variables.values[entry.key()] = entry.text();
  return variables;
}

}  // namespace

Followed follow_flux_kustomization(const Declared& deployer, const Surroundings& around) {
  const Doc& spec = deployer.object["spec"];
  const Doc& source = spec["sourceRef"];
  Followed followed{.record = {.ns = spec["targetNamespace"].text()}};
  followed.waits =
      source["name"].text() != "flux-system" && around.references.find(deployer, source) == nullptr;
  const std::string folder =
      folder_in_source(deployer, source, spec["path"].text(), around.references);
  if (folder.empty()) {
    followed.is_whole = false;
    followed.record.fall_to(
        InputRecord::Status::kUnread,
        fmt::format("The path '{}' of the {} is not in this checkout.",
                    excerpt(spec["path"].text()),
                    excerpt(source["kind"].text() + " " + source["name"].text())),
        source["name"].text() == "flux-system" ? "Check the path."
                                               : "Run snug in that repository too.");
    return followed;
  }
  followed.deployments.push_back(
      {.folder = folder,
       .ns = spec["targetNamespace"].text(),
       .additions = additions_of(spec, folder, around.options),
       .variables = variables_of(deployer, around.references, followed)});
  return followed;
}

}  // namespace snug
