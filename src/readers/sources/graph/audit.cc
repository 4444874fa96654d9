#include "sources/graph/audit.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/helm/side_effects.h"
#include "sources/releases/blocks.h"

namespace snug {
namespace {

bool is_autoscaler(const Doc& object) {
  return object["spec"]["scaleTargetRef"].is_map() || object["spec"]["targetRef"].is_map();
}

class Auditor {
 public:
  Auditor(std::span<const Change* const> changes, std::span<const ChangeOutcome> outcomes,
          const Rendering& before, const Rendering& after)
      : changes_(changes),
        outcomes_(outcomes),
        before_(before),
        after_(after),
        graph_(before.tree.graph()),
        sites_(before.find_sites()),
        lost_(after.units_lost_since(before)) {}

  std::map<std::size_t, std::string> run() {
    const SiteIndex index(sites_);
    for (std::size_t at = 0; at < changes_.size(); ++at) {
      if (outcomes_[at].state == ChangeOutcome::State::kEdited) check_arrival(at, index);
    }
    for (const std::string& unit : lost_)
      blame(unit, "", "would keep " + subject_of(unit) + " from rendering");
    for (std::size_t at = 0; at < sites_.size(); ++at) {
      if (!edited_sites_.contains(at)) check_bystander(sites_[at]);
    }
    for (const auto& [id, object] : before_.objects) {
      if (!is_autoscaler(*object) || edited_objects_.contains(id) ||
          same_value(*object, object_in(after_.objects, id)))
        continue;
      const std::string unit = Rendering::unit_in(id);
      blame(unit, "",
            fmt::format("would also change {} of {}", title_of(*object), subject_of(unit)));
    }
    return std::move(faults_);
  }

 private:
  const std::string& subject_of(const std::string& unit) const {
    return graph_.units.at(unit).subject;
  }

  void check_arrival(std::size_t at, const SiteIndex& index) {
    const Change& change = *changes_[at];
    const std::vector<const Release*> releases = releases_behind(change, before_.tree);
    const bool is_block = releases.size() == 1 && releases[0]->chart.empty();
    const std::string id =
        is_block ? Rendering::id_of(*releases[0]) : before_.id_of(*change.object);
    if (id.empty()) return;
    edited_objects_.insert(id);
    edited_units_.insert(Rendering::unit_in(id));
    const Doc& object = object_in(after_.objects, id);
    if (object.is_null()) return;  // Its name is new at each render, or its unit is lost.
    bool has_arrived = std::ranges::all_of(change.edits, [&](const Edit& edit) {
      return !edit.value || !edit.value->is_scalar() ||
             value_at(object, edit.path).text() == edit.value->text();
    });
    const auto site = change.resources ? index.find(id, is_block ? outcomes_[at].where
                                                                 : change.resources->container)
                                       : std::nullopt;
    if (site) {
      edited_sites_.insert(*site);
      const Resources wanted = outcomes_[at].reached.value_or(change.resources->after);
      has_arrived = has_arrived && std::ranges::all_of(kValueNames, [&](const ValueName& slot) {
                      // A block need not have all that its container has.
                      return (is_block && wanted[slot] == change.resources->written[slot]) ||
                             has_slot(after_.objects, sites_[*site], slot, wanted[slot]);
                    });
    }
    if (has_arrived) return;
    faults_[at] = fmt::format(
        "An edit of {} would not give {} these values, because something sets them after it.",
        outcomes_[at].file, subject_of(Rendering::unit_in(id)));
  }

  void check_bystander(const ContainerSite& site) {
    const Doc& object = object_in(after_.objects, site.object);
    const std::string unit = Rendering::unit_in(site.object);
    const auto stays = [&](const ValueName& slot) {
      return has_slot(after_.objects, site, slot, site.today[slot]);
    };
    if (object.is_null() || std::ranges::all_of(kValueNames, stays)) return;
    // One value of a chart may feed several of its containers, and its editor has seen to those.
    const Unit& own = graph_.units.at(unit);
    const bool is_chart = own.type == InputRecord::Type::kHelm ||
                          (own.release && !graph_.releases[*own.release].chart.empty());
    if (is_chart && edited_units_.contains(unit)) return;
    blame(unit, site.container,
          fmt::format("would also change {} of {}", site.title, subject_of(unit)));
  }

  // Those that edited a file of the unit, and of them those for a container of that name.
  void blame(const std::string& unit, const std::string& container, const std::string& harm) {
    const std::set<std::string> files = graph_.files_behind(graph_.units.at(unit));
    std::map<int, std::vector<std::size_t>, std::greater<>> suspects;
    for (std::size_t at = 0; at < changes_.size(); ++at) {
      if (outcomes_[at].state != ChangeOutcome::State::kEdited) continue;
      const auto& resources = changes_[at]->resources;
      const bool is_alike =
          resources ? resources->container == container || outcomes_[at].where == container
                    : container.empty();
      suspects[(files.contains(real_path(outcomes_[at].file)) ? 2 : 0) + (is_alike ? 1 : 0)]
          .push_back(at);
    }
    if (suspects.empty()) return;
    for (const std::size_t at : suspects.begin()->second) {
      faults_.emplace(at, fmt::format("An edit of {} {}. Give each its own overlay or values file.",
                                      outcomes_[at].file, harm));
    }
  }

  std::span<const Change* const> changes_;
  std::span<const ChangeOutcome> outcomes_;
  const Rendering& before_;
  const Rendering& after_;
  const Graph& graph_;
  std::vector<ContainerSite> sites_;
  std::set<std::string> lost_;
  std::set<std::size_t> edited_sites_;
  std::set<std::string> edited_objects_;
  std::set<std::string> edited_units_;
  std::map<std::size_t, std::string> faults_;
};

}  // namespace

std::map<std::size_t, std::string> audit_edits(std::span<const Change* const> changes,
                                               std::span<const ChangeOutcome> outcomes,
                                               const Rendering& before, const Rendering& after) {
  return Auditor(changes, outcomes, before, after).run();
}

}  // namespace snug
