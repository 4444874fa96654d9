#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sources/helm/routes.h"
#include "sources/read/source_tree.h"

namespace snug {

// All that the sources come to with some edits. A release with no chart comes to its values.
class Rendering {
 public:
  Rendering(const SourceTree& sources, std::shared_ptr<const EditedTexts> texts);

  SourceTree tree;
  RenderedObjects objects;

  // Empty if there is no such object.
  std::string id_of(const Meta& object) const;
  static std::string id_of(const Release& release) { return release.bundle + '\0'; }
  static std::string unit_in(const std::string& id) { return id.substr(0, id.find('\0')); }

  // Every container, and every block of such values. That of a block is named by its path.
  std::vector<ContainerSite> find_sites() const;
  // The units that have fewer objects than in `before`, as one does that no longer renders.
  std::set<std::string> units_lost_since(const Rendering& before) const;

 private:
  std::map<std::string, int> counts_;  // By unit.
};

// The sites of one rendering, by their objects and names.
class SiteIndex {
 public:
  explicit SiteIndex(const std::vector<ContainerSite>& sites);
  std::optional<std::size_t> find(const std::string& object, const std::string& container) const;

 private:
  std::map<std::pair<std::string, std::string>, std::size_t> places_;
};

}  // namespace snug
