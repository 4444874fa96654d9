#include "sources/graph/rendering.h"

#include "base/text.h"
#include "sources/read/documents.h"
#include "sources/releases/blocks.h"

namespace snug {
namespace {

std::string id_start(const std::string& bundle, const std::string& kind, const std::string& name) {
  return unit_key(bundle) + '\0' + kind + '\0' + name + '\0';
}

}  // namespace

Rendering::Rendering(const SourceTree& sources, std::shared_ptr<const EditedTexts> texts)
    : tree(sources.with_texts(std::move(texts))) {
  for (const KeptObject& one : tree.graph().objects) {
    std::string id =
        id_start(one.bundle, (*one.doc)["kind"].text(), name_of_object(*one.doc)) + one.ns;
    while (!objects.emplace(id, one.doc).second) id += '+';
    ++counts_[unit_key(one.bundle)];
  }
  for (const Release& release : tree.releases()) {
    if (!release.chart.empty() || !release.unreadable.empty()) continue;
    // Under a key of their own, so that no values pass for an object.
    objects[id_of(release)] =
        std::make_shared<const Doc>(Doc::map({{"kind", "the values of"},
                                              {"metadata", Doc::map({{"name", release.meta.name}})},
                                              {"values", release.values}}));
  }
  for (const auto& [key, unit] : tree.graph().units) counts_[key] += unit.is_whole ? 1 : 0;
}

std::string Rendering::id_of(const Meta& object) const {
  const std::string start = id_start(object.bundle, object.kind, object.name);
  if (objects.contains(start + object.ns))
    return objects.contains(start + object.ns + '+') ? "" : start + object.ns;
  // One that names no namespace may have been given that of its workload.
  const auto first = objects.lower_bound(start);
  const auto is_it = [&](auto at) { return at != objects.end() && at->first.starts_with(start); };
  return is_it(first) && !is_it(std::next(first)) ? first->first : "";
}

std::vector<ContainerSite> Rendering::find_sites() const {
  std::vector<ContainerSite> sites = snug::find_sites(objects, tree.declared_kinds);
  for (const Release& release : tree.releases()) {
    if (!objects.contains(id_of(release))) continue;
    for (const InlineBlock& block : find_blocks(release)) {
      sites.push_back({.object = id_of(release),
                       .container = text_of(block.path),
                       .title = printable(text_of(block.path)) + " of " + release.subject(),
                       .block = path_of("values") + block.path,
                       .written = value_at(release.values, block.path),
                       .today = block.container.resources});
    }
  }
  return sites;
}

std::set<std::string> Rendering::units_lost_since(const Rendering& before) const {
  std::set<std::string> lost;
  for (const auto& [unit, count] : before.counts_) {
    const auto now = counts_.find(unit);
    if (now == counts_.end() || now->second < count) lost.insert(unit);
  }
  return lost;
}

SiteIndex::SiteIndex(const std::vector<ContainerSite>& sites) {
  for (std::size_t at = 0; at < sites.size(); ++at)
    places_[{sites[at].object, sites[at].container}] = at;
}

std::optional<std::size_t> SiteIndex::find(const std::string& object,
                                           const std::string& container) const {
  const auto found = places_.find({object, container});
  return found == places_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace snug
