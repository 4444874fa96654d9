#include <map>
#include <set>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/input_guard.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/helm/template_lines.h"
#include "sources/read/documents.h"
#include "sources/read/render.h"
#include "sources/read/tool.h"

namespace snug {
namespace {

bool is_library(const std::string& chart) {
  const std::string file = path_in(chart, "Chart.yaml");
  return is_file(file) && parse_yaml(read_text(file), file)["type"].text() == "library";
}

// Helm heads each document with "# Source: CHART/templates/FILE".
std::string template_named_in(std::string_view document) {
  constexpr std::string_view kMark = "---\n# Source: ";
  if (!document.starts_with(kMark)) return "";
  const std::string_view name = document.substr(0, document.find('\n', kMark.size()));
  return std::string(trim(name.substr(name.find('/') + 1)));
}

// Helm loads a chart whole, and a template can read any of its files.
void note_chart_files(const std::string& path, std::set<std::string>& seen) {
  if (!is_folder(path)) return note_input(path);
  if (!seen.insert(real_path(path)).second) return;
  try {
    for (const std::string& inner : list_folder(path)) note_chart_files(inner, seen);
  } catch (const Error&) {
    return;  // Helm says so, unless it ignores that folder.
  }
}

}  // namespace

std::string render_chart(const std::string& chart, const ManifestOptions& options,
                         const std::vector<std::string>& flags) {
  std::vector<std::string> command{"helm", "template", "--namespace=" + options.ns};
  for (const std::string& file : options.values) command.push_back("--values=" + file);
  command.insert(command.end(), flags.begin(), flags.end());
  command.emplace_back("--");
  if (!options.release.empty()) command.push_back(options.release);
  // Helm would take a bare name for that of a chart in a repository.
  command.push_back(chart.starts_with('/') ? chart : "./" + chart);
  const std::string failure = "cannot render the chart " + printable(chart);
  auto output = output_of_tool(std::move(command), failure,
                               "Mend the chart, or give the values that it needs with --values");
  if (output) return std::move(*output);
  throw Error(failure + ": helm is not on the PATH", "Install Helm, or give its output with -f -");
}

ParsedInput read_chart(const std::string& path, const ManifestOptions& options) {
  ParsedInput parsed;
  std::set<std::string> seen;
  note_chart_files(path, seen);
  for (const std::string& file : options.values) note_input(file);
  if (is_library(path)) return parsed;
  const std::string output = render_chart(path, options);

  std::map<std::string, std::vector<DocumentText>> by_template;
  std::string name;
  for (const DocumentText& document : split_documents(output)) {
    if (std::string own = template_named_in(document.text); !own.empty()) name = std::move(own);
    by_template[name].push_back(document);
  }
  ObjectContext context = context_for(path, options);
  context.rendered_as = options.release.empty() ? "release-name" : options.release;
  for (const auto& [relative, documents] : by_template) {
    const std::string file = path_in(path, relative);
    context.file = printable(file);
    // One that is inside an archive has no lines to point at.
    const TemplateLines lines(is_file(file) ? read_text(file) : "", documents);
    for (const DocumentText& document : documents) {
      try {
        for_each_object(document, "what Helm renders from " + context.file,
                        [&](const Doc& object) { parsed.add(lines.placed(object), context); });
      } catch (const Error& error) {
        parsed.warnings.add_failure(error.what());
      }
    }
  }
  return parsed;
}

}  // namespace snug
