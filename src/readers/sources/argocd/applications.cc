// What Argo CD's repository server makes of an Application's sources.

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <functional>

#include "base/json.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/argocd/application_sets.h"
#include "sources/generators/jsonnet.h"
#include "sources/graph/deployers.h"
#include "sources/helm/chart.h"
#include "sources/helm/values_layer.h"
#include "sources/kustomize/kustomization.h"

namespace snug {
namespace {

constexpr auto kGenerateStep =
    "Save them in the repository with 'argocd appset generate -o yaml', and leave the set's own "
    "file out with --exclude.";

// Argo CD's globs take "{a,b}", and their * crosses folders.
bool matches_glob(const std::string& glob, const std::string& path) {
  const std::size_t open = glob.find('{');
  const std::size_t close = glob.find('}', open);
  if (close == std::string::npos) return fnmatch(glob.c_str(), path.c_str(), 0) == 0;
  const std::string choices = glob.substr(open + 1, close - open - 1);
  return std::ranges::any_of(split(choices, ','), [&](std::string_view choice) {
    return matches_glob(glob.substr(0, open) + std::string(choice) + glob.substr(close + 1), path);
  });
}

void list_directory(const std::string& folder, const std::string& way, const Doc& settings,
                    std::vector<std::string>& files) {
  const std::string& include = settings["include"].text();
  const std::string& exclude = settings["exclude"].text();
  for (const std::string& path : list_folder(folder)) {
    const std::string relative = way + last_name_of(path);
    if (is_folder(path)) {
      if (settings["recurse"].is_true() && lies_in(real_path(path), real_path(folder)) &&
          !is_chart_folder(path)) {
        list_directory(path, relative + "/", settings, files);
      }
    } else if ((has_manifest_extension(path) || path.ends_with(".jsonnet")) &&
               (include.empty() || matches_glob(include, relative)) &&
               (exclude.empty() || !matches_glob(exclude, relative))) {
      files.push_back(path);
    }
  }
}

// From "old=new:tag", "name:tag" or "name@digest", as `kustomize edit set image` takes it.
Doc image_entry(const std::string& text) {
  const std::string image = text.substr(text.find('=') + 1);
  const std::size_t end = std::min(image.find('@'), image.find(':', image.rfind('/') + 1));
  const std::string name = image.substr(0, end);
  Doc entry = Doc::map(
      {{"name", contains(text, "=") ? text.substr(0, text.find('=')) : name}, {"newName", name}});
  if (end != std::string::npos)
    entry.set(image[end] == '@' ? "digest" : "newTag", image.substr(end + 1));
  return entry;
}

Doc kustomize_additions(const Doc& settings) {
  Doc additions = Doc::map();
  for (const char* key :
       {"namespace", "namePrefix", "nameSuffix", "patches", "components", "replicas"}) {
    if (!is_blank(settings[key])) additions.set(key, settings[key]);
  }
  Doc images = Doc::list();
  for (const Doc& image : settings["images"]) images.push(image_entry(image.text()));
  if (!is_blank(images)) additions.set("images", std::move(images));
  return additions;
}

// Such as v1.2.0 or 3f2a9c1, which a merge does not move.
bool is_tag_or_commit(std::string_view revision) {
  const std::size_t digit = revision.find_first_of("0123456789");
  return (digit != std::string_view::npos && contains(revision.substr(digit), ".")) ||
         (revision.size() >= 7 &&
          revision.find_first_not_of("0123456789abcdef") == std::string_view::npos);
}

// Files beside the source that outrank the Application. Argo CD merges each into the source.
struct SourceOverride {
  std::string file;
  Doc source;
};

class ApplicationReader {
 public:
  ApplicationReader(const Declared& deployer, const Surroundings& around)
      : deployer_(deployer),
        spec_(deployer.object["spec"]),
        around_(around),
        repository_(deployer) {}

  Followed read() {
    followed_.record.ns = name_for(spec_.at_path("destination.namespace").text());
    // Argo CD passes over `source` if there are `sources`.
    for (std::size_t at = 0; at < spec_["sources"].children().size(); ++at) {
      add_source(Path{{"spec"}, {"sources"}, {.index = at}});
    }
    if (is_blank(spec_["sources"])) add_source(path_of("spec.source"));
    return std::move(followed_);
  }

 private:
  std::string name_for(const std::string& written) const {
    return deployer_.is_open ? with_gaps_named(written) : written;
  }

  // Argo CD fills these in, in the name of a values file.
  std::string with_build_variables(std::string text) const {
    for (const auto& [name, value] :
         {std::pair("ARGOCD_APP_NAMESPACE", followed_.record.ns),
          std::pair("ARGOCD_APP_NAME", deployer_.meta.name),
          std::pair("ARGOCD_APP_PROJECT_NAME", spec_["project"].text())}) {
      for (const std::string& variable : {fmt::format("${{{}}}", name), fmt::format("${}", name)}) {
        for (auto at = text.find(variable); at != std::string::npos;
             at = text.find(variable, at + value.size())) {
          text.replace(at, variable.size(), value);
        }
      }
    }
    return text;
  }

  void leave_unread(const std::string& reason, const std::string& next_step) {
    followed_.is_whole = false;
    followed_.record.fall_to(InputRecord::Status::kUnread, reason, next_step);
  }

  std::vector<SourceOverride> overrides_in(const std::string& folder) {
    std::vector<SourceOverride> found;
    for (const std::string& suffix : {std::string(), "-" + deployer_.meta.name}) {
      const std::string file = path_in(folder, ".argocd-source" + suffix + ".yaml");
      if (folder.empty() || !is_file(file)) continue;
      found.push_back({file, parse_yaml(around_.options.text_of(file), file)});
      followed_.files.insert(real_path(file));
    }
    return found;
  }

  void add_source(const Path& place) {
    const Doc& written = value_at(deployer_.object, place);
    const std::string& url = written["repoURL"].text();
    const bool is_packed = written["chart"].is_scalar() || url.starts_with("oci://");
    if (!written.is_map() ||
        (!is_packed && written["path"].is_null() && written["ref"].is_scalar()))
      return;
    const std::string folder =
        is_packed ? "" : repository_.find_folder(url, written["path"].text());
    const std::vector<SourceOverride> overrides = overrides_in(folder);
    Doc source = written;
    for (const SourceOverride& one : overrides) source = overlaid(source, one.source);

    const auto is_set = [&](const char* key) { return !source[key].is_null(); };
    if (is_set("plugin")) {
      return leave_unread("A plugin renders it, and snug runs none.",
                          "Give the plugin's command with --render.");
    }
    const bool is_other = is_set("kustomize") || !is_blank(source["directory"]);
    if (is_packed || is_set("helm") || (!is_other && !folder.empty() && is_chart_folder(folder))) {
      return add_release(place, source, folder, overrides);
    }
    if (folder.empty() && deployer_.is_open && has_placeholder(written["path"])) {
      return leave_unread(
          fmt::format("Its path '{}' is not known.", excerpt(written["path"].text())),
          kGenerateStep);
    }
    if (folder.empty() && repository_.is_named(url)) {
      return leave_unread(fmt::format("Its path '{}' does not exist in this checkout.",
                                      excerpt(written["path"].text())),
                          "Check out its revision, or mend the path.");
    }
    if (folder.empty()) {
      return leave_unread(fmt::format("The path '{}' of {} is not in this checkout.",
                                      excerpt(written["path"].text()), excerpt(without_login(url))),
                          "Run snug in that repository too.");
    }
    Deployment deployment{.folder = folder, .ns = followed_.record.ns};
    if (has_kustomization(folder)) {
      deployment.additions = kustomize_additions(source["kustomize"]);
    } else {
      list_directory(folder, "", source["directory"], deployment.files);
      split_off_jsonnet(deployment, source);
    }
    followed_.deployments.push_back(std::move(deployment));
  }

  // Only its literals can be edited, which must not hold for the plain files beside it.
  void split_off_jsonnet(Deployment& plain, const Doc& source) {
    Deployment jsonnet = plain;
    std::erase_if(jsonnet.files, has_manifest_extension);
    if (jsonnet.files.empty()) return;
    std::erase_if(plain.files, std::not_fn(has_manifest_extension));
    jsonnet.jsonnet = with_variables_filled(
        source["directory"]["jsonnet"],
        {{"ARGOCD_APP_NAME", deployer_.meta.name},
         {"ARGOCD_APP_NAMESPACE", plain.ns},
         {"ARGOCD_APP_PROJECT_NAME", spec_["project"].text()},
         {"ARGOCD_APP_SOURCE_PATH", source["path"].text()},
         {"ARGOCD_APP_SOURCE_REPO_URL", source["repoURL"].text()},
         {"ARGOCD_APP_SOURCE_TARGET_REVISION", source["targetRevision"].text()}});
    followed_.deployments.push_back(std::move(jsonnet));
  }

  // A file's path starts at the chart, at the repository's root, or at that of another source.
  void add_value_file(const std::string& name, const Doc& source, Release& release) const {
    const bool may_lack = source["helm"]["ignoreMissingValueFiles"].is_true();
    std::string file;
    bool is_here = release.has_own_chart;
    if (contains(name, "://"))
      return release.lacks("a file at an address");  // It may hold a password.
    if (name.starts_with('$') && !name.starts_with("${")) {
      const std::string ref = name.substr(1, name.find('/') - 1);
      const auto other = std::ranges::find(spec_["sources"], ref,
                                           [](const Doc& one) { return one["ref"].text(); });
      is_here = other != spec_["sources"].end() && repository_.may_be((*other)["repoURL"].text());
      if (is_here) file = repository_.find(name.substr(ref.size() + 1));
      is_here = is_here && repository_.is_named((*other)["repoURL"].text());
    } else if (release.has_own_chart) {
      file = repository_.find(name.starts_with('/') ? name : source["path"].text() + "/" + name);
    } else {
      return release.files_in_chart.push_back(name);
    }
    if (is_file(file)) return release.add_values_file(file, around_.options);
    if (may_lack && is_here && name.find_first_of("$*?[{", 1) == std::string::npos &&
        !name.starts_with("${"))
      return;
    release.lacks("the file " + excerpt(name));
    if (!is_here || has_placeholder(name) || name.find_first_of("*?[") != std::string::npos) return;
    // Argo CD renders nothing then.
    release.chart.clear();
    release.why_no_chart = fmt::format("Its values file {} does not exist.", excerpt(name));
    release.chart_step = "Add the file, or give what its name is made from with --values or --set.";
  }

  void add_own_values(const Path& place, const Doc& helm, std::span<const SourceOverride> overrides,
                      Release& release) const {
    const auto is_overridden = [&](const char* key) {
      return std::ranges::any_of(
          overrides, [&](const SourceOverride& one) { return !one.source["helm"][key].is_null(); });
    };
    // The two are not merged: with a `valuesObject`, `values` is not read at all.
    const char* key =
        helm["valuesObject"].is_null() && !helm["values"].is_null() ? "values" : "valuesObject";
    const Path field = Path{{"helm"}, {key}};
    const Path parameters = path_of("helm.parameters");
    // A merge replaces a list or a string, and adds to a map.
    if (!is_overridden("values") || helm["valuesObject"].is_map()) {
      release.add_inline_values(deployer_.object, place + field,
                                is_overridden("parameters") ? Path() : place + parameters);
    }
    for (const SourceOverride& one : overrides) {
      const bool counts = same_value(one.source["helm"]["parameters"], helm["parameters"]);
      const InlineValues own =
          read_inline_values(one.source, field, counts ? parameters : Path(), {.file = one.file});
      if (!own.values.is_null()) release.layers.push_back({own.values, one.file});
    }
    // The Application's own parameters outrank the values of those files too.
    if (!is_overridden("parameters") &&
        (is_overridden("values") || is_overridden("valuesObject"))) {
      const Doc set = read_inline_values(deployer_.object, Path{{"none"}}, place + parameters,
                                         deployer_.context)
                          .values;
      if (!set.is_null()) release.layers.push_back({set, deployer_.meta.origin.file});
    }
    for (const char* list : {"parameters", "fileParameters"}) {
      for (const Doc& parameter : helm[list]) {
        if (parameter["path"].is_null() && is_plain_parameter(parameter)) continue;
        release.pinned.push_back(path_of_key(parameter["name"].text()));
        release.unread.push_back("the parameter " + excerpt(parameter["name"].text()));
      }
    }
  }

  void add_release(const Path& place, const Doc& source, const std::string& folder,
                   std::span<const SourceOverride> overrides) {
    const Doc& helm = source["helm"];
    const auto either = [](const Doc& preferred, const std::string& otherwise) {
      return preferred.text().empty() ? otherwise : preferred.text();
    };
    Release release = release_for(deployer_, InputRecord::Type::kArgoCd);
    release.name = name_for(either(helm["releaseName"], deployer_.meta.name));
    release.ns = name_for(either(
        helm["namespace"], either(spec_.at_path("destination.namespace"), deployer_.context.ns)));
    const std::string& url = source["repoURL"].text();
    const std::string& version = source["targetRevision"].text();
    if (source["chart"].is_scalar()) {
      release.address = {source["chart"].text(), version,
                         contains(url, "://") ? url : "oci://" + url};
    } else if (url.starts_with("oci://")) {
      release.address = {last_name_of(url), version, url.substr(0, url.rfind('/'))};
    } else {
      release.address.name = last_name_of(path_in(".", source["path"].text()));
      release.has_own_chart = !folder.empty() && is_chart_folder(folder);
      followed_.is_whole = followed_.is_whole && release.has_own_chart;
    }
    if (release.has_own_chart) release.chart = folder;
    if (is_tag_or_commit(version)) release.chart_update = Release::ChartUpdate::kPinned;
    for (const std::string& name : helm["valueFiles"].texts()) {
      if (!name.empty()) add_value_file(with_build_variables(name), source, release);
    }
    if (deployer_.lacks_patch) release.lacks("its ApplicationSet's templatePatch");
    if (deployer_.is_open && contains(helm["values"].text(), "{{"))
      release.lacks("the template in its values");
    add_own_values(place, helm, overrides, release);
    followed_.releases.push_back(std::move(release));
  }

  const Declared& deployer_;
  const Doc& spec_;
  const Surroundings& around_;
  Repository repository_;
  Followed followed_;
};

// A merge may name a cluster that this Argo CD does not have, as the lack of its folder shows.
bool is_for_no_folder(const Doc& application, const Repository& repository) {
  const Doc& source = application.at_path("spec.source");
  return !has_placeholder(source["path"]) && repository.is_named(source["repoURL"].text()) &&
         repository.find(source["path"].text()).empty();
}

Followed follow_set(const Declared& set, const Surroundings& around) {
  const Repository repository(set);
  const RootOfRepository root_of = [&](const std::string& url) {
    const std::string root = repository.may_be(url) ? repository.root() : "";
    return root.empty() ? root : real_path(root);
  };
  ExpandedSet expanded = expand_application_set(set.object, root_of, around.options);
  Followed followed{.files = std::move(expanded.files), .is_whole = expanded.unread.empty()};
  std::set<std::string> seen;
  for (GeneratedApplication& one : expanded.applications) {
    if (one.is_open && expanded.applications.size() > 1 && is_for_no_folder(one.object, repository))
      continue;
    for (Doc& object :
         one.is_open ? choices_for_gaps(one.object, root_of) : std::vector{std::move(one.object)}) {
      if (!seen.insert(compact(object)).second) continue;
      const Meta meta = meta_in(object, set.context);
      followed.made.push_back({.object = std::move(object),
                               .context = set.context,
                               .meta = meta,
                               .is_made = true,
                               .is_open = one.is_open,
                               .lacks_patch = one.lacks_patch});
    }
  }
  if (!followed.is_whole) {
    followed.record.fall_to(InputRecord::Status::kUnread,
                            fmt::format("Its Applications are read without {}.", expanded.unread),
                            kGenerateStep);
  }
  return followed;
}

}  // namespace

Followed follow_application(const Declared& deployer, const Surroundings& around) {
  if (deployer.meta.kind == "ApplicationSet") return follow_set(deployer, around);
  return ApplicationReader(deployer, around).read();
}

}  // namespace snug
