#include "sources/gitops/release.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

constexpr std::string_view kBundleMark = "/#release ";

std::string first_set(const Doc& preferred, const std::string& otherwise) {
  return preferred.text().empty() ? otherwise : preferred.text();
}

// A key of `helm --set`, up to any index. A backslash keeps a dot in a name.
Path path_of_key(std::string_view key) {
  Path path(1);
  for (std::size_t at = 0; at < key.size() && key[at] != '['; ++at) {
    if (key[at] == '.') {
      path.emplace_back();
    } else {
      if (key[at] == '\\' && at + 1 < key.size()) ++at;
      path.back().key += key[at];
    }
  }
  return path;
}

// Only in a literal block does each line of a string have a line of the file to itself.
bool is_literal_block(const Origin& origin) {
  if (!is_file(origin.file)) return true;
  const std::string text = read_text(origin.file);
  const std::vector<std::string_view> lines = split(text, '\n');
  if (origin.line < 1 || static_cast<std::size_t>(origin.line) > lines.size()) return false;
  const std::string_view line = lines[origin.line - 1];
  return contains(line.substr(0, line.find_first_of("#\\")), " |");
}

Doc placed_in(const Doc& part, const Doc& holder, bool has_own_lines) {
  Doc made(part.type(), part.text());
  for (const Doc& child : part)
    add_child(made, child.key(), placed_in(child, holder, has_own_lines));
  made.set_line(has_own_lines ? part.line() : holder.line());
  made.set_patch(holder.patch());
  return made;
}

void read_inline_values(InlineRelease& release) {
  const Doc* written = find_at(release.object, release.field);
  if (written == nullptr) return;
  const Origin origin = release.context.origin_of(*written);
  Doc values = *written;
  try {
    if (written->is_scalar()) {
      values = placed_in(parse_yaml(written->text(), origin.file, origin.line + 1), *written,
                         is_literal_block(origin));
    }
    if (!values.is_map() && !values.is_null()) {
      throw Error(fmt::format("{}:{}: they are not a map", origin.file, origin.line),
                  "Write them as in a values file");
    }
    release.values = release.inline_values = std::move(values);
  } catch (const Error& error) {
    release.unreadable = error.what();
  }
}

// Unlike `edited`, this keeps lines, and replaces whatever is in the way, as Helm does.
Doc with_value(Doc map, std::span<const Step> path, const Doc& value) {
  if (path.empty()) return value;
  if (!map.is_map()) map = placed_in(Doc::map(), value, false);
  map.set(path.front().key, with_value(map[path.front().key], path.subspan(1), value));
  return map;
}

// Typed as by `helm --set`.
Doc value_of_parameter(const Doc& parameter) {
  const std::string& text = parameter["value"].text();
  const bool is_typed =
      !parameter["forceString"].is_true() && (is_one_of(text, {"true", "false", "null", "0"}) ||
                                              (parse_integer(text) && !text.starts_with('0')));
  return placed_in(is_typed ? resolve_plain_scalar(text) : Doc(text), parameter["value"], false);
}

void read_parameters(InlineRelease& release, const Doc& helm, const Path& helm_path) {
  for (const Doc& parameter : helm["parameters"]) {
    const std::string& key = parameter["name"].text();
    const Path target = path_of_key(key);
    if (contains(key, "[") || parameter["value"].text().starts_with('{') ||
        target.size() > kMaxDocDepth) {
      release.pinned.push_back(target);
      release.unread.push_back("the parameter " + excerpt(key));
      continue;
    }
    release.parameters.push_back(
        {helm_path + Path{{"parameters"}, {.key = "name", .item = key}}, target});
    release.values = with_value(release.values, target, value_of_parameter(parameter));
  }
  for (const Doc& parameter : helm["fileParameters"]) {
    release.pinned.push_back(path_of_key(parameter["name"].text()));
    release.unread.push_back("the parameter " + excerpt(parameter["name"].text()));
  }
}

// The chart's name is the end of its address.
void read_argo_chart(InlineRelease& release, const Doc& source) {
  release.chart_version = source["targetRevision"].text();
  release.chart_name = last_name_of(source["chart"].text());
  if (!release.chart_name.empty()) return;
  if (const std::string& url = source["repoURL"].text(); url.starts_with("oci://")) {
    release.chart_name = last_name_of(url);
  } else {
    release.chart_path = source["path"].text();
    release.chart_version.clear();
  }
}

std::vector<InlineRelease> read_argo(const InlineRelease& blank, const Path& spec_path) {
  const Doc& spec = value_at(blank.object, spec_path);
  // Argo CD passes over `source` if there are `sources`.
  std::vector<Path> sources;
  for (std::size_t at = 0; at < spec["sources"].children().size(); ++at) {
    sources.push_back(spec_path + Path{{"sources"}, {.index = at}});
  }
  if (sources.empty()) sources.push_back(spec_path + path_of("source"));

  std::vector<InlineRelease> releases;
  for (const Path& path : sources) {
    const Doc& source = value_at(blank.object, path);
    if (!source.is_map()) continue;
    const Doc& helm = source["helm"];
    const auto is_set = [&](const char* key) { return !source[key].is_null(); };
    if (helm.is_null() && (is_set("kustomize") || is_set("directory") || is_set("plugin")))
      continue;
    InlineRelease& release = releases.emplace_back(blank);
    release.bundle += fmt::format("{} ", releases.size());
    release.name = first_set(helm["releaseName"], release.meta.name);
    release.ns =
        first_set(helm["namespace"], first_set(spec.at_path("destination.namespace"), blank.ns));
    read_argo_chart(release, source);
    release.value_files = helm["valueFiles"].texts();
    // The two are not merged: with a `valuesObject`, `values` is not read at all.
    const bool is_text = helm["valuesObject"].is_null() && !helm["values"].is_null();
    release.field = path + path_of(is_text ? "helm.values" : "helm.valuesObject");
    read_inline_values(release);
    read_parameters(release, helm, path + path_of("helm"));
  }
  return releases;
}

InlineRelease read_flux(InlineRelease release) {
  const Doc& spec = release.object["spec"];
  const std::string& target = spec["targetNamespace"].text();
  release.ns = target.empty() ? release.meta.ns : target;
  release.name =
      first_set(spec["releaseName"], (target.empty() ? "" : target + "-") + release.meta.name);
  const Doc& chart = spec.at_path("chart.spec");
  if (is_one_of(chart.at_path("sourceRef.kind").text(), {"GitRepository", "Bucket"})) {
    release.chart_path = chart["chart"].text();
  } else {
    release.chart_name =
        last_name_of(first_set(chart["chart"], spec.at_path("chartRef.name").text()));
    release.chart_version = chart["version"].text();
  }
  release.value_files = chart["valuesFiles"].texts();
  release.field = path_of("spec.values");
  read_inline_values(release);
  for (const Doc& from : spec["valuesFrom"]) {
    const std::string& key = from["targetPath"].text();
    if (!key.empty()) release.pinned.push_back(path_of_key(key));
  }
  if (!spec["postRenderers"].children().empty()) release.unread.emplace_back("its postRenderers");
  return release;
}

}  // namespace

std::string InlineRelease::subject() const {
  return fmt::format("the {} {}", meta.kind, excerpt(meta.name));
}

Meta meta_in(const Doc& object, const ObjectContext& context) {
  Meta meta = read_meta(object["metadata"]);
  meta.kind = object["kind"].text();
  if (meta.ns.empty()) meta.ns = context.ns;
  meta.origin = context.origin_of(object);
  meta.bundle = context.bundle;
  return meta;
}

std::vector<InlineRelease> read_releases(const Doc& object, const ObjectContext& context) {
  const std::string& kind = object["kind"].text();
  const std::string_view group = group_of(object["apiVersion"].text());
  const bool is_flux = kind == "HelmRelease" && group == "helm.toolkit.fluxcd.io";
  if (!is_flux && !(group == "argoproj.io" && is_one_of(kind, {"Application", "ApplicationSet"}))) {
    return {};
  }
  const Meta meta = meta_in(object, context);
  InlineRelease blank{.object = object, .meta = meta, .context = context, .ns = context.ns};
  blank.bundle = fmt::format("{}{}{} {} {} {} ", context.bundle, kBundleMark, kind, meta.ns,
                             meta.name, object.line());
  if (is_flux) return {read_flux(std::move(blank))};
  return read_argo(blank, path_of(kind == "Application" ? "spec" : "spec.template.spec"));
}

bool serves_releases(const Doc& object) {
  const std::string& kind = object["kind"].text();
  if (kind != "ConfigMap") return kind == "OCIRepository" || kind == "HelmChart";
  return std::ranges::any_of(object["data"], [](const Doc& entry) {
    return contains(entry.key(), "values") || entry.key().ends_with(".yaml");
  });
}

bool is_release_bundle(const std::string& bundle) { return contains(bundle, kBundleMark); }

bool has_placeholder(const Doc& doc) {
  // Without quotes, `{{x}}` reads as a map whose key is no text.
  const auto holds_one = [&](const Doc& child) {
    return (doc.is_map() && child.key().empty()) || has_placeholder(child);
  };
  return contains(doc.text(), "{{") || contains(doc.text(), "${") || doc.text().starts_with('$') ||
         std::ranges::any_of(doc, holds_one);
}

}  // namespace snug
