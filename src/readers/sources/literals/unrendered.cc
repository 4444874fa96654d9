#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/literals/literal_editor.h"
#include "sources/literals/probe.h"
#include "sources/reach/editable.h"
#include "sources/text/lines.h"

namespace snug {
namespace {

// As the diff counts it.
std::int64_t line_before_edits(int line, const std::string& edited, const std::string& original) {
  std::int64_t shift = 0;
  for (const LineChange& change : changes_between(lines_of(original), lines_of(edited))) {
    if (std::cmp_less(change.new_end, line))
      shift = static_cast<std::int64_t>(change.old_end) - static_cast<std::int64_t>(change.new_end);
  }
  return line + shift;
}

}  // namespace

std::vector<std::string> find_unrendered_cpu_limits(const SourceTree& sources,
                                                    const Drafts& drafts) {
  const SourceTree drafted = sources.with_texts(drafts.texts());
  const EditableFiles editable(sources);
  LiteralFiles files;
  // A release's values may well override a default, so only charts that are inputs count.
  std::set<std::string> paths;
  for (const auto& [key, unit] : sources.graph().units) {
    if (unit.type == InputRecord::Type::kHelm && !unit.release)
      paths.insert(unit.files.begin(), unit.files.end());
  }
  for (const std::string& path : paths) {
    if (!contains(path, "/templates/") && !path.ends_with("/values.yaml")) continue;
    files.add(path, drafted, [&] { return editable.why_not(path).empty(); });
  }
  std::set<Spot> limits;
  for (std::size_t file = 0; file < files.all().size(); ++file) {
    for (const LiteralEntry& entry : files.all()[file].found.entries) {
      if (entry.literal && entry.key == "cpu" && entry.parent == "limits")
        limits.insert({file, *entry.literal});
    }
  }
  if (limits.empty()) return {};
  const Rendering today(sources, drafts.texts());
  const std::vector<ContainerSite> sites = today.find_sites();
  const LiteralRoutes routes = LiteralProber(today, sites, files).find(limits, {}, {});
  for (const auto& [slot, route] : routes.slots) limits.erase(route.spot);
  std::vector<std::string> places;
  for (const Spot& spot : limits) {
    const LiteralFiles::File& file = files.all()[spot.file];
    const int line = files.line_of(spot.file, files.literal(spot).begin);
    places.push_back(fmt::format("{}:{}", shown_path(file.path),
                                 line_before_edits(line, file.text, sources.text_of(file.path))));
  }
  return places;
}

}  // namespace snug
