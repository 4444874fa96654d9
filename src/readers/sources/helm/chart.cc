#include "sources/helm/chart.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/input_guard.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/helm/chart_files.h"
#include "sources/helm/set_values.h"
#include "sources/read/documents.h"
#include "sources/read/render_cache.h"

namespace snug {
namespace {

// Indentation is a part of the text: it tells a container's name from a port's.
using LinesByText = std::map<std::string_view, std::vector<int>>;

void index_lines(const DocumentText& document, LinesByText& index) {
  int number = document.first_line;
  for (const std::string_view line : split(document.text, '\n')) {
    index[line.substr(0, line.find_last_not_of(" \t\r") + 1)].push_back(number++);
  }
}

// The lines of a Helm template, by the rendered lines that came from them. It has only those that
// the template spells out, and that cannot be mistaken for another. `rendered` is all that it gave.
std::map<int, int> lines_in_template(std::string_view template_text,
                                     std::span<const DocumentText> rendered) {
  LinesByText written;
  index_lines({template_text}, written);
  const std::vector<std::string_view> template_lines = split(template_text, '\n');
  LinesByText made;
  for (const DocumentText& document : rendered) index_lines(document, made);
  std::map<int, int> lines;
  for (const auto& [text, numbers] : made) {
    const auto found = written.find(text);
    // With equal counts, no branch left one out and no value or loop added one.
    if (found == written.end() || found->second.size() != numbers.size()) continue;
    if (numbers.size() > 1 && rendered.size() > 1 && contains(template_text, "range ")) continue;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const int line = found->second[i];
      lines[numbers[i]] = line;
      // A list's first item follows its key, whatever fills in its name.
      if (text.ends_with(':') && line < std::ssize(template_lines) &&
          trim(template_lines[line]).starts_with("- ")) {
        lines.try_emplace(numbers[i] + 1, line + 1);
      }
    }
  }
  return lines;
}

// The same value with the template's lines, and 0 for each that is not known.
Doc with_lines(const Doc& part, const std::map<int, int>& lines) {
  Doc copy(part.type(), part.text());
  if (const auto found = lines.find(part.line()); found != lines.end())
    copy.set_line(found->second);
  for (const Doc& child : part) add_child(copy, child.key(), with_lines(child, lines));
  return copy;
}

// Helm heads each document with "# Source: CHART/templates/FILE".
std::string template_named_in(std::string_view document) {
  constexpr std::string_view kMark = "---\n# Source: ";
  if (!document.starts_with(kMark)) return "";
  const std::string_view name = document.substr(0, document.find('\n', kMark.size()));
  return std::string(trim(name.substr(name.find('/') + 1)));
}

std::string run_helm(const ChartInstall& install, const std::vector<std::string>& layers,
                     ChartFiles& files, const ManifestOptions& options,
                     const std::vector<std::string>& flags) {
  const ScratchFolder scratch;
  std::vector<std::string> command{"helm", "template", "--namespace=" + install.ns};
  const auto give = [&](const std::string& text) {
    command.push_back("--values=" + scratch.write(fmt::format("{}.yaml", command.size()), text));
  };
  for (const std::string& file : install.files) {
    const std::string* edit = options.edit_of(file);
    edit != nullptr ? give(*edit) : command.push_back("--values=" + file);
  }
  std::ranges::for_each(layers, give);
  for (const std::string& setting : options.sets) command.push_back("--set=" + setting);
  if (!options.kube_version.empty()) command.push_back("--kube-version=" + options.kube_version);
  // Helm offers these only with a cluster, and a chart may ask before it adds its autoscaler.
  for (const char* api :
       {"autoscaling/v1/HorizontalPodAutoscaler", "autoscaling/v2/HorizontalPodAutoscaler",
        "keda.sh/v1alpha1", "keda.sh/v1alpha1/ScaledObject", "autoscaling.k8s.io/v1",
        "autoscaling.k8s.io/v1/VerticalPodAutoscaler"}) {
    command.push_back(fmt::format("--api-versions={}", api));
  }
  command.insert(command.end(), flags.begin(), flags.end());
  if (files.has_remote_schema && !options.pulls) command.emplace_back("--skip-schema-validation");
  command.emplace_back("--");
  if (!install.name.empty()) command.push_back(install.name);
  // Helm would take a bare name for that of a chart in a repository.
  const std::string chart = files.prepared();
  command.push_back(chart.starts_with('/') ? chart : "./" + chart);
  const std::string failure = "cannot render the chart " + printable(install.chart);
  const std::string step =
      "Mend the chart, or give the values that it needs with --values or --set";
  try {
    auto output = output_of_tool(
        {.arguments = std::move(command), .most_seconds = kMostToolSeconds}, failure, step);
    if (output) return std::move(*output);
  } catch (const Error& error) {
    if (options.sets.empty() || !error.cause().starts_with(failure)) throw;
    throw Error(failure + without_set_values(error.cause().substr(failure.size()), options.sets),
                step);
  }
  throw Error(failure + ": helm is not on the PATH", "Install Helm, or give its output with -f -");
}

std::string render_files(const ChartInstall& install, ChartFiles& files,
                         const ManifestOptions& options, const std::vector<std::string>& flags) {
  std::vector<std::string> layers;
  for (const Doc& layer : install.layers) {
    if (!layer.is_null()) layers.push_back(to_yaml(layer));
  }
  std::set<std::string> read = files.real_files;
  for (const auto& [file, text] : options.edits()) {
    const auto is_it = [&, own = &text](const std::string& one) {
      return options.edit_of(one) == own;
    };
    if (std::ranges::any_of(install.files, is_it)) read.insert(file);
  }
  const std::string key =
      fmt::format("helm\n{}\n{}\n{}\n{}\n{}\n{}\n{}", install.chart, install.name, install.ns,
                  install.replaces_defaults, join(install.files, "\n"), join(flags, " "),
                  join(layers, "---\n"));
  return render_once(options, key, read,
                     [&] { return run_helm(install, layers, files, options, flags); });
}

}  // namespace

bool is_chart_folder(const std::string& folder) { return is_file(path_in(folder, "Chart.yaml")); }

bool is_chart(const std::string& path) { return path.ends_with(".tgz") || is_chart_folder(path); }

std::optional<std::string> enclosing_chart(const std::string& path) {
  std::optional<std::string> chart;
  std::string below = path;
  for (const std::string& folder : folders_above(path)) {
    if (is_one_of(last_name_of(real_path(below)),
                  {"templates", "charts", "Chart.yaml", "values.yaml"}) &&
        is_chart_folder(folder)) {
      chart = folder;
    }
    below = folder;
  }
  return chart;
}

ChartIdentity chart_at(const std::string& path) {
  if (is_folder(path)) {
    const std::string file = path_in(path, "Chart.yaml");
    try {
      const Doc chart = parse_yaml(read_text(file), file);
      return {path, chart["name"].text(), chart["version"].text()};
    } catch (const Error&) {
      return {path};  // Rendering it reports the fault.
    }
  }
  // Helm names an archive NAME-VERSION.tgz.
  std::string stem = last_name_of(path);
  stem.resize(std::min(stem.size(), stem.rfind('.')));
  const std::size_t dash = stem.rfind('-', stem.find('.'));
  if (!contains(stem, ".") || dash == std::string::npos) return {path, stem};
  return {path, stem.substr(0, dash), stem.substr(dash + 1)};
}

bool is_chart_broken(const std::string& message) {
  return contains(message, "parse error") || contains(message, "cannot load") ||
         contains(message, "validation: chart.metadata");
}

std::string render_chart(const ChartInstall& install, const ManifestOptions& options,
                         const std::vector<std::string>& flags) {
  ChartFiles files(install.chart, options, install.replaces_defaults);
  return render_files(install, files, options, flags);
}

ParsedInput read_chart(const ChartInstall& install, const std::string& bundle,
                       const ManifestOptions& options) {
  ChartFiles files(install.chart, options, install.replaces_defaults);
  std::ranges::for_each(install.files, note_input);
  const std::string output = render_files(install, files, options, {});

  ParsedInput parsed;
  std::map<std::string, std::vector<DocumentText>> by_template;
  std::string name;
  for (const DocumentText& document : split_documents(output)) {
    if (std::string own = template_named_in(document.text); !own.empty()) name = std::move(own);
    by_template[name].push_back(document);
  }
  SourceContext context = context_for(install.chart, options);
  context.ns = install.ns;
  context.bundle = bundle;
  context.rendered_as = install.name.empty() ? "release-name" : install.name;
  for (const auto& [relative, documents] : by_template) {
    const std::string file = files.source_of(relative);
    context.file = printable(file);
    // One that is inside an archive has no lines to point at.
    const auto lines = lines_in_template(is_file(file) ? read_text(file) : "", documents);
    const auto add = [&](const Doc& object) {
      if (is_left_out(object, file, options)) return;
      Doc placed = with_lines(object, lines);
      if (placed.line() == 0) placed.set_line(placed["kind"].line());
      parsed.add(placed, context);
    };
    for (const DocumentText& document : documents) {
      try {
        for_each_object(document, "what Helm renders from " + context.file, add);
      } catch (const Error& error) {
        parsed.warnings.add_failure(error.what());
      }
    }
  }
  return parsed;
}

}  // namespace snug
