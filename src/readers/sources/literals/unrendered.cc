#include <fmt/format.h>

#include <algorithm>

#include "base/os/paths.h"
#include "sources/literals/literal_editor.h"
#include "sources/literals/probe.h"
#include "sources/reach/editable.h"

namespace snug {

std::vector<std::string> find_unrendered_cpu_limits(const SourceTree& sources,
                                                    const Drafts& drafts) {
  const SourceTree drafted = sources.with_texts(drafts.texts());
  const EditableFiles editable(sources);
  LiteralFiles files;
  for (const std::string& path : sources.graph().files) {
    if (enclosing_chart(path))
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
    places.push_back(fmt::format("{}:{}", shown_path(files.all()[spot.file].path),
                                 files.line_of(spot.file, files.literal(spot).begin)));
  }
  return places;
}

}  // namespace snug
