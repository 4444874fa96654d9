// What Flux's helm-controller installs.

#include "base/json.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/flux/sources.h"
#include "sources/helm/chart.h"
#include "sources/kustomize/kustomization.h"

namespace snug {
namespace {

class HelmReleaseReader {
 public:
  HelmReleaseReader(const Declared& deployer, const Surroundings& around)
      : deployer_(deployer),
        spec_(deployer.object["spec"]),
        around_(around),
        release_(release_for(deployer, InputRecord::Type::kFlux)) {}

  Followed read() {
    const std::string& target = spec_["targetNamespace"].text();
    release_.ns = target.empty() ? deployer_.meta.ns : target;
    release_.name = spec_["releaseName"].text();
    if (release_.name.empty())
      release_.name = (target.empty() ? "" : target + "-") + deployer_.meta.name;
    // Flux installs a release where the HelmRelease is, which its file may leave open.
    release_.is_unplaced =
        target.empty() && namespace_of(deployer_.object).empty() && !deployer_.is_placed;
    find_chart();
    for (const Doc& from : spec_["valuesFrom"]) {
      if (from["targetPath"].is_null()) add_values_from(from);
    }
    release_.add_inline_values(deployer_.object, path_of("spec.values"));
    for (const Doc& from : spec_["valuesFrom"]) {
      if (!from["targetPath"].is_null()) add_values_from(from);
    }
    if (!is_blank(spec_["postRenderers"])) note_post_renderers();
    followed_.record.ns = release_.ns;
    followed_.releases.push_back(std::move(release_));
    return std::move(followed_);
  }

 private:
  void find_chart() {
    const Doc& reference = spec_["chartRef"];
    if (reference.is_null()) return take_chart(spec_.at_path("chart.spec"), deployer_);
    release_.address.name = reference["name"].text();
    const Declared* source = around_.references.find(deployer_, reference);
    if (source == nullptr) return;
    const Doc& spec = source->object["spec"];
    if (source->meta.kind == "ExternalArtifact") {
      return take_chart(Doc::map({{"chart", "."}, {"sourceRef", reference}}), deployer_);
    }
    if (source->meta.kind == "HelmChart") return take_chart(spec, *source);
    const std::string& url = spec["url"].text();
    const Doc& tag = spec.at_path("ref.tag");
    release_.address = {last_name_of(url),
                        (tag.is_null() ? spec.at_path("ref.semver") : tag).text(),
                        url.substr(0, url.rfind('/'))};
  }

  // From a HelmChart's spec.
  void take_chart(const Doc& spec, const Declared& holder) {
    const Doc& source_ref = spec["sourceRef"];
    const std::string& chart = spec["chart"].text();
    const bool is_by_path =
        is_one_of(source_ref["kind"].text(), {"GitRepository", "Bucket", "ExternalArtifact"});
    release_.address.name = last_name_of(path_in(".", chart));
    if (is_by_path) {
      const std::string folder = folder_in_source(holder, source_ref, chart, around_.references);
      release_.has_own_chart = !folder.empty() && is_chart_folder(folder);
      if (release_.has_own_chart) release_.chart = folder;
      if (spec["reconcileStrategy"].text() != "Revision" &&
          source_ref["kind"].text() != "ExternalArtifact") {
        release_.chart_update = Release::ChartUpdate::kWithNewVersion;
      }
    } else if (const Declared* source = around_.references.find(holder, source_ref)) {
      release_.address = {chart, spec["version"].text(), source->object["spec"]["url"].text()};
    } else {
      release_.address.version = spec["version"].text();
    }
    std::vector<std::string> names = spec["valuesFiles"].texts();
    if (spec["valuesFile"].is_scalar()) names.insert(names.begin(), spec["valuesFile"].text());
    release_.replaces_defaults = !names.empty();
    for (const std::string& name : names) {
      if (!is_by_path) {
        release_.files_in_chart.push_back(name);
      } else if (const std::string file = Repository(holder).find(name);
                 is_file(file) && release_.has_own_chart) {
        release_.add_values_file(file, around_.options);
      } else if (!spec["ignoreMissingValuesFiles"].is_true() || !release_.has_own_chart) {
        release_.lacks("the file " + excerpt(name));
      }
    }
  }

  // A configMapGenerator copies a file, which is then the one to edit. Empty if there is none.
  std::string file_behind(const Declared& map, const Doc& text) const {
    const std::string folder = source_of(map.meta.bundle);
    if (text.line() != 0 || !has_kustomization(folder)) return "";
    std::vector<std::string> files;
    for (const std::string& file : read_kustomization(folder).other_files) {
      if (is_small_file(file) && (file.ends_with(".yaml") || file.ends_with(".yml")) &&
          around_.options.text_of(file) == text.text())
        files.push_back(file);
    }
    return files.size() == 1 ? from_working_folder(files[0]) : "";
  }

  void add_values_from(const Doc& from) {
    const std::string name = excerpt("the " + from["kind"].text() + " " + from["name"].text());
    const Declared* map =
        from["kind"].text() == "ConfigMap" ? around_.references.find(deployer_, from) : nullptr;
    const std::string key = from["valuesKey"].is_null() ? "values.yaml" : from["valuesKey"].text();
    const Doc* text = map != nullptr ? map->object["data"].find(key) : nullptr;
    const Path target = path_of_key(from["targetPath"].text());
    const bool is_whole = from["targetPath"].is_null();
    if (text == nullptr ||
        (!is_whole && (contains(from["targetPath"].text(), "[") || target.size() > kMaxDocDepth))) {
      if (is_whole) return release_.lacks(name);
      release_.unread.push_back(name);
      return release_.pinned.push_back(target);
    }
    followed_.used.push_back(map);
    const std::string file = map->context.origin_of(*text).file;
    if (!is_whole) {
      return release_.layers.push_back(
          {with_value({}, target, value_of_parameter(*text, false)), file});
    }
    if (const std::string behind = file_behind(*map, *text); !behind.empty()) {
      return release_.add_values_file(behind, around_.options);
    }
    try {
      release_.layers.push_back({parse_embedded(*text, map->context), file});
    } catch (const Error&) {
      release_.lacks(name + ", which does not parse");
    }
  }

  void note_post_renderers() {
    const std::string text = to_json(spec_["postRenderers"]);
    release_.unread.emplace_back("its postRenderers");
    release_.may_add_autoscaler = contains(text, "Autoscaler");
    release_.is_resized_later = contains(text, "resources");
  }

  const Declared& deployer_;
  const Doc& spec_;
  const Surroundings& around_;
  Release release_;
  Followed followed_;
};

}  // namespace

Followed follow_helm_release(const Declared& deployer, const Surroundings& around) {
  return HelmReleaseReader(deployer, around).read();
}

}  // namespace snug
