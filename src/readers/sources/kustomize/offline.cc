#include "sources/kustomize/offline.h"

#include <algorithm>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "kube/edit.h"
#include "kube/meta.h"
#include "sources/helm/chart.h"
#include "sources/helm/pull.h"
#include "sources/kustomize/kustomization.h"

namespace snug {
namespace {

constexpr const char* kChartHome = "snug-charts";

bool is_address(std::string_view text) { return contains(text, "://") && !contains(text, "\n"); }

// kustomize also takes "github.com/org/repo" and "git@host:repo" for a repository.
bool is_remote_base(const std::string& entry, const std::string& folder) {
  if (is_address(entry)) return true;
  const std::string path = path_in(folder, entry);
  const std::string_view host = split(entry, '/').front();
  return !is_file(path) && !is_folder(path) && contains(entry, "/") && !host.starts_with('.') &&
         (contains(host, ".") || contains(host, ":"));
}

// kustomize's loader fetches any path that is an address.
bool loads_address(const Doc& entry) {
  if (entry.is_scalar()) return is_address(entry.text());
  return std::ranges::any_of(entry, [&](const Doc& part) {
    return (entry.is_list() ||
            is_one_of(part.key(), {"path", "paths", "files", "env", "envs", "replacements",
                                   "targetFilePath", "valuesFile", "additionalValuesFiles"})) &&
           loads_address(part);
  });
}

// The settings that an entry of `generators`, `transformers` or `validators` stands for.
std::vector<Doc> plugin_settings(const std::string& entry, const std::string& folder) {
  if (contains(entry, "\n")) return objects_in(entry, "a plugin");
  const std::string path = path_in(folder, entry);
  if (!has_kustomization(path)) return objects_in(text_if_small(path), path);
  std::vector<Doc> all;
  for (const std::string& file : read_kustomization(path).resources) {
    for (Doc& one : objects_in(text_if_small(file), file)) all.push_back(std::move(one));
  }
  return all;
}

// Helm would take it for a flag, such as --post-renderer.
bool has_flag(const Doc& entry) {
  return entry.text().starts_with('-') || std::ranges::any_of(entry, [](const Doc& part) {
           return part.key() != "valuesInline" && has_flag(part);
         });
}

class Stripper {
 public:
  Stripper(const Doc& doc, const std::string& file, const ManifestOptions& options)
      : written_(doc), file_(file), folder_(folder_of(file)), options_(options), made_{doc} {}

  OfflineKustomization run() {
    for (const Doc& field : written_) {
      const std::string& key = field.key();
      if (key == "openapi" && is_fetched(field)) drop(key);
      if (!field.is_list()) continue;
      Doc kept = Doc::list();
      for (const Doc& entry : field) {
        if (std::optional<Doc> own = kept_of(key, entry)) kept.push(std::move(*own));
      }
      made_.doc.set(key, std::move(kept));
    }
    if (!made_.charts.empty()) made_.doc.set("helmGlobals", Doc::map({{"chartHome", kChartHome}}));
    return std::move(made_);
  }

 private:
  void drop(const std::string& key) { made_.doc = edited(made_.doc, {{{key}}}); }

  bool is_fetched(const Doc& entry) {
    if (options_.pulls || !loads_address(entry)) return false;
    made_.remotes.emplace_back("a file at an address");
    return true;
  }

  std::optional<Doc> kept_of(const std::string& key, const Doc& entry) {
    if (is_one_of(key, {"resources", "bases", "components"})) {
      if (options_.pulls || !is_remote_base(entry.text(), folder_)) return entry;
      made_.remotes.push_back(excerpt(without_login(entry.text()), 100));
      return std::nullopt;
    }
    if (key == "helmCharts") return kept_chart(entry);
    if (key == "helmChartInflationGenerator") {
      made_.plugins.push_back(key);
      return std::nullopt;
    }
    const bool is_plugin = is_one_of(key, {"generators", "transformers", "validators"});
    const bool is_kept = !is_fetched(entry) && (!is_plugin || is_built_in(entry.text())) &&
                         (key != "secretGenerator" || has_its_files(entry));
    return is_kept ? std::optional(entry) : std::nullopt;
  }

  bool is_built_in(const std::string& entry) {
    return std::ranges::all_of(plugin_settings(entry, folder_), [&](const Doc& settings) {
      const std::string& kind = settings["kind"].text();
      if (settings["apiVersion"].text() == "builtin" && kind != "HelmChartInflationGenerator") {
        return !is_fetched(settings);
      }
      // Secrets size nothing.
      if (!contains(lower(kind), "sops") && !contains(lower(kind), "secret")) {
        made_.plugins.push_back(excerpt(kind));
      }
      return false;
    });
  }

  // A Secret's files are often kept out of the repository.
  bool has_its_files(const Doc& generator) const {
    std::vector<std::string> names = generator["files"].texts();
    for (const std::string& name : generator["envs"].texts()) names.push_back(name);
    if (generator["env"].is_scalar()) names.push_back(generator["env"].text());
    return std::ranges::all_of(names, [&](const std::string& name) {
      return is_file(path_in(folder_, name.substr(name.find('=') + 1)));
    });
  }

  std::string chart_for(const Doc& entry) const {
    const std::string& name = entry["name"].text();
    const std::string& version = entry["version"].text();
    const std::string& home = written_["helmGlobals"]["chartHome"].text();
    const std::string charts = path_in(folder_, home.empty() ? "charts" : home);
    for (const std::string& way : {name + "-" + version + "/" + name, name}) {
      if (is_chart_folder(path_in(charts, way))) return path_in(charts, way);
    }
    if (!options_.pulls || entry["repo"].is_null()) return "";
    try {
      return pull_chart({name, version, entry["repo"].text()}, options_);
    } catch (const Error&) {
      return "";  // The release that stands for it says why.
    }
  }

  std::optional<Doc> kept_chart(const Doc& entry) {
    const bool is_safe =
        !has_flag(entry) && !contains(entry["name"].text(), "..") && !is_fetched(entry);
    made_.charts.push_back({entry, file_, is_safe ? chart_for(entry) : ""});
    if (made_.charts.back().folder.empty()) return std::nullopt;
    return edited(edited(entry, {path_of("repo")}), {path_of("version")});
  }

  const Doc& written_;
  const std::string& file_;
  std::string folder_;
  const ManifestOptions& options_;
  OfflineKustomization made_;
};

}  // namespace

OfflineKustomization offline(const Doc& doc, const std::string& file,
                             const ManifestOptions& options) {
  return Stripper(doc, file, options).run();
}

std::string chart_home(const InflatedChart& chart) {
  return std::string(kChartHome) + "/" + chart.entry["name"].text();
}

}  // namespace snug
