#include "sources/graph/graph.h"

#include <algorithm>

#include "base/text.h"

namespace snug {

std::string unit_key(const std::string& bundle) {
  if (is_release_bundle(bundle)) {
    // The workload of a block has more after it.
    const std::size_t mark = bundle.find(" <", bundle.rfind(kReleaseMark));
    return mark == std::string::npos ? bundle : bundle.substr(0, mark + 1);
  }
  const std::size_t mark = bundle.find(kDeployerMark);
  return mark == std::string::npos ? bundle : bundle.substr(mark);
}

const Unit* Graph::unit_of(const std::string& bundle) const {
  const auto found = units.find(unit_key(bundle));
  return found == units.end() ? nullptr : &found->second;
}

const Release* Graph::release_of(const std::string& bundle) const {
  const Unit* unit = is_release_bundle(bundle) ? unit_of(bundle) : nullptr;
  return unit != nullptr && unit->release ? &releases[*unit->release] : nullptr;
}

const Unit* Graph::parent_of(const Unit& unit) const {
  return unit.parent.empty() ? nullptr : &units.at(unit.parent);
}

std::set<std::string> Graph::files_behind(const Unit& unit) const {
  std::set<std::string> all;
  for (const Unit* at = &unit; at != nullptr; at = parent_of(*at)) {
    all.insert(at->files.begin(), at->files.end());
  }
  return all;
}

bool Graph::has_deployers() const {
  return std::ranges::any_of(units, [](const auto& entry) { return !entry.second.parent.empty(); });
}

}  // namespace snug
