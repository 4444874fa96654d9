#include "sources/literals/plan.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

using Goals = std::vector<const LiteralGoal*>;

// One pass over a set of goals. Those that it refuses then need what they have, so the rest are
// planned again.
class LiteralPlanner {
 public:
  LiteralPlanner(const LiteralScene& scene, const Goals& goals) : scene_(scene), goals_(goals) {
    for (const LiteralGoal* goal : goals) {
      if (goal->site) by_site_[*goal->site] = goal;
    }
    for (const auto& [slot, route] : scene.routes.slots) feeds_[route.spot].push_back(slot);
  }

  LiteralPlan run() {
    remove_limits();
    for (const auto& [spot, slots] : feeds_) settle(spot, slots);
    add_missing();
    set_fields();
    for (const auto& [site, planned] : plan_.planned) check_site(site, planned);
    for (const LiteralGoal* goal : goals_) check_goal(*goal);
    return std::move(plan_);
  }

 private:
  const ContainerSite& site(std::size_t at) const { return scene_.sites[at]; }
  static ValueName name_of_slot(const SiteSlot& slot) { return kValueNames.at(slot.second); }
  Amount today_of(const SiteSlot& slot) const { return site(slot.first).today[name_of_slot(slot)]; }
  Amount need_of(const SiteSlot& slot) const {
    return by_site_.contains(slot.first) ? by_site_.at(slot.first)->wanted[name_of_slot(slot)]
                                         : today_of(slot);
  }
  std::string place_of(Spot spot) const {
    const std::size_t position =
        spot.is_entry ? scene_.files.entry(spot).begin : scene_.files.literal(spot).begin;
    return fmt::format("{}:{}", shown_path(scene_.files.all()[spot.file].path),
                       scene_.files.line_of(spot.file, position));
  }
  std::string title_of_site(std::size_t at) const {
    const Unit& unit = scene_.today.tree.graph().units.at(Rendering::unit_in(site(at).object));
    return site(at).object.ends_with('\0') ? site(at).title
                                           : site(at).title + " of " + unit.subject;
  }

  // An init container that nothing was measured for takes what its pod's others get, in all but its
  // memory limit.
  bool follows(const SiteSlot& slot, const std::vector<SiteSlot>& others) const {
    const ValueName name = name_of_slot(slot);
    if (!site(slot.first).is_init || by_site_.contains(slot.first) ||
        (name.is_limit && name.resource == Resource::kMemory))
      return false;
    return std::ranges::any_of(others, [&](const SiteSlot& other) {
      return by_site_.contains(other.first) && site(other.first).object == site(slot.first).object;
    });
  }

  void plan(const SiteSlot& slot, Amount amount, std::size_t splice) {
    plan_.planned.try_emplace(slot.first, site(slot.first).today)
        .first->second[name_of_slot(slot)] = amount;
    splices_of_[slot.first].insert(splice);
  }
  std::size_t add(TextSplice splice) {
    plan_.splices.push_back(std::move(splice));
    return plan_.splices.size() - 1;
  }

  // The entries that a slot gets its value through.
  std::vector<Spot> entries_of(const SiteSlot& slot) const {
    std::vector<Spot> entries;
    const LiteralRoutes& routes = scene_.routes;
    const auto entry = routes.slots.contains(slot)
                           ? scene_.files.entry_of(routes.slots.at(slot).spot)
                           : std::nullopt;
    if (entry) entries.push_back(*entry);
    if (routes.expressions.contains(slot)) entries.push_back(routes.expressions.at(slot));
    return entries;
  }

  void remove_limits() {
    std::map<Spot, std::vector<SiteSlot>> users;
    std::set<SiteSlot> going;
    for (std::size_t at = 0; at < scene_.sites.size(); ++at) {
      for (const ValueName& name : kValueNames) {
        for (const Spot& entry : entries_of({at, index_of(name)}))
          users[entry].emplace_back(at, index_of(name));
      }
    }
    for (const auto& [limit, removal] : scene_.routes.removals) {
      if (removal.is_complete && !need_of(limit)) going.insert(limit);
    }
    // A limit that must stay keeps those that rest on the same entry.
    const auto is_blocked = [&](const SiteSlot& limit) {
      for (const Spot& entry : scene_.routes.removals.at(limit).entries) {
        const auto stays = [&](const SiteSlot& one) {
          return !going.contains(one) && !follows(one, users[entry]);
        };
        const auto keeper = std::ranges::find_if(users[entry], stays);
        if (keeper == users[entry].end()) continue;
        why_[limit] = fmt::format("{} also sets it for {}, which keeps it", place_of(entry),
                                  title_of_site(keeper->first));
        return true;
      }
      return false;
    };
    while (std::erase_if(going, is_blocked) > 0) {
    }
    std::map<Spot, std::size_t> splices;
    for (const SiteSlot& limit : going) {
      for (const Spot& entry : scene_.routes.removals.at(limit).entries) {
        if (!splices.contains(entry)) splices[entry] = add(scene_.files.without(entry));
        plan(limit, std::nullopt, splices.at(entry));
      }
    }
    for (const auto& [entry, splice] : splices) {
      for (const SiteSlot& slot : users[entry]) plan(slot, std::nullopt, splice);
      gone_.insert(users[entry].begin(), users[entry].end());
    }
  }

  void settle(Spot spot, std::vector<SiteSlot> slots) {
    std::erase_if(slots, [&](const SiteSlot& slot) { return gone_.contains(slot); });
    if (slots.empty()) return;
    const Resource which = name_of_slot(slots[0]).resource;
    const std::int64_t unit = scene_.routes.slots.at(slots[0]).unit;
    Amount largest;
    std::size_t neediest = 0;
    for (const SiteSlot& slot : slots) {
      if (name_of_slot(slot).resource != which || scene_.routes.slots.at(slot).unit != unit) return;
      const Amount need = need_of(slot) ? need_of(slot) : today_of(slot);
      if (follows(slot, slots) || need <= largest) continue;
      largest = need;
      neediest = slot.first;
    }
    if (!largest) return;
    const std::int64_t amount = scene_.files.rounded(spot, which, unit, *largest);
    for (const SiteSlot& slot : slots) {
      if (!need_of(slot) || need_of(slot) == amount) continue;
      const std::string other = neediest == slot.first ? "the other of its request and limit"
                                                       : "it for " + title_of_site(neediest);
      why_[slot] = need_of(slot) == largest
                       ? place_of(spot) + " takes a whole number"
                       : fmt::format("{} also sets {}, and must be {}", place_of(spot), other,
                                     quantity_of(which, *largest));
    }
    if (amount == today_of(slots[0])) return;
    const std::size_t splice = add(scene_.files.with_amount(spot, which, unit, amount));
    for (const SiteSlot& slot : slots) plan(slot, amount, splice);
  }

  // Beside another slot of the same block, on the same side if there is one.
  std::optional<TextSplice> room_for(std::size_t at, ValueName missing) const {
    for (const bool is_limit : {missing.is_limit, !missing.is_limit}) {
      for (const Resource which : kResources) {
        const std::vector<Spot> entries = entries_of({at, index_of({which, is_limit})});
        if (entries.empty()) continue;
        if (auto room = scene_.files.room_for(entries.back(), missing)) return room;
      }
    }
    return std::nullopt;
  }

  void add_missing() {
    using Room = std::tuple<std::size_t, std::size_t, std::size_t, std::string>;
    std::map<Room, std::vector<SiteSlot>> rooms;
    for (const ValueName& name : kValueNames) {
      const auto wants_it = [&](const auto& entry) {
        return entry.second->wanted[name] && !site(entry.first).today[name];
      };
      if (std::ranges::none_of(by_site_, wants_it)) continue;
      for (std::size_t at = 0; at < scene_.sites.size(); ++at) {
        const auto room = site(at).today[name] ? std::nullopt : room_for(at, name);
        if (room)
          rooms[{room->file, room->begin, index_of(name), room->text}].emplace_back(at,
                                                                                    index_of(name));
      }
    }
    std::set<std::pair<std::size_t, std::size_t>> headed;
    for (const auto& [room, slots] : rooms) {
      const auto& [file, position, index, start] = room;
      Amount largest;
      for (const SiteSlot& slot : slots) largest = std::max(largest, need_of(slot));
      const auto agrees = [&, all = &slots](const SiteSlot& slot) {
        return need_of(slot) || follows(slot, *all);
      };
      if (!largest || !std::ranges::all_of(slots, agrees)) continue;
      // Two that need the same new header get it once.
      const std::size_t last_line = start.rfind(contains(start, "\r") ? "\r\n" : "\n");
      const std::string text =
          headed.emplace(file, position).second ? start : start.substr(last_line);
      const std::size_t splice = add(
          {file, position, position, text + quantity_of(kValueNames.at(index).resource, *largest)});
      for (const SiteSlot& slot : slots) plan(slot, largest, splice);
    }
  }

  void set_fields() {
    std::map<Spot, std::pair<std::string, std::size_t>> set;
    for (const LiteralGoal* goal : goals_) {
      for (const auto& [field, text] : goal->fields) {
        const auto spot = scene_.routes.fields.find(field);
        if (spot != scene_.routes.fields.end() && !set.contains(spot->second)) {
          const Literal& own = scene_.files.literal(spot->second);
          set[spot->second] = {text, add({spot->second.file, own.begin, own.end(), text})};
        }
        if (spot != scene_.routes.fields.end() && set.at(spot->second).first == text) {
          plan_.met[goal].insert(set.at(spot->second).second);
        } else {
          plan_.refused.emplace(goal, "No literal of its files sets this for it alone.");
        }
      }
    }
  }

  bool is_scaled(std::size_t at) const {
    const std::string unit = Rendering::unit_in(site(at).object);
    const RenderedObjects& objects = scene_.today.objects;
    const std::string& name = name_of_object(object_in(objects, site(at).object));
    for (auto one = objects.lower_bound(unit); one != objects.end() && one->first.starts_with(unit);
         ++one) {
      if (one->second->at_path("spec.scaleTargetRef.name").text() == name) return true;
    }
    return false;
  }

  // As one file is that two environments deploy.
  bool are_twins(std::size_t one, std::size_t other) const {
    const auto name = [&](std::size_t at) {
      return name_of_object(object_in(scene_.today.objects, site(at).object));
    };
    return name(one) == name(other) &&
           (site(one).container == site(other).container || site(one).object == site(other).object);
  }

  // Empty if the plan does the site no harm. `cause` is a site that shares a literal with it.
  std::string harm_to(std::size_t at, const Resources& planned, std::size_t cause) const {
    const Resources& today = site(at).today;
    for (const Resource which : kResources) {
      if (planned.limits[which] && planned.requests[which] > planned.limits[which]) {
        return fmt::format("put the {} request of {} over its limit", name_of(which),
                           title_of_site(at));
      }
      if (today.limits[which] && !planned.limits[which] && !planned.requests[which] &&
          !site(at).is_init) {
        return fmt::format("leave {} with no {} request", title_of_site(at), name_of(which));
      }
      const Amount need = std::max(today.requests[which], need_of({at, index_of({which, false})}));
      const bool is_dragged =
          cause != at && !site(at).is_init && need && planned.requests[which] > need;
      if (is_dragged && (!are_twins(at, cause) || is_scaled(at))) {
        return fmt::format("also raise the {} request of {}", name_of(which), title_of_site(at));
      }
    }
    return "";
  }

  void check_site(std::size_t at, const Resources& planned) {
    if (sites_of_splice_.empty()) {
      for (const auto& [one, splices] : splices_of_) {
        for (const std::size_t splice : splices) {
          if (by_site_.contains(one)) sites_of_splice_[splice].push_back(one);
        }
      }
    }
    const bool is_as_wanted = by_site_.contains(at) && by_site_.at(at)->wanted == planned;
    if (is_as_wanted) return;
    for (const std::size_t splice : splices_of_.at(at)) {
      for (const std::size_t cause : sites_of_splice_[splice]) {
        const std::string harm = harm_to(at, planned, cause);
        const LiteralGoal* goal = by_site_.at(cause);
        if (!harm.empty())
          plan_.refused.emplace(goal, "An edit of its literals would " + harm + ".");
        const bool is_bystander = !by_site_.contains(at) && !site(at).is_init;
        if (goal->is_exact && is_bystander)
          plan_.refused.emplace(
              goal, "An edit of its literals would also change " + title_of_site(at) + ".");
      }
    }
  }

  void check_goal(const LiteralGoal& goal) {
    if (!goal.site) return;
    const bool changes = plan_.planned.contains(*goal.site);
    const Resources& planned = changes ? plan_.planned.at(*goal.site) : site(*goal.site).today;
    std::vector<std::string> notes;
    for (const ValueName& name : kValueNames) {
      if (planned[name] == goal.wanted[name]) continue;
      const auto why = why_.find({*goal.site, index_of(name)});
      const Amount amount = planned[name];
      notes.push_back(
          fmt::format("Its {} {} {}, because {}.", name_of(name.resource), name.noun(),
                      amount == site(*goal.site).today[name] || !amount
                          ? "stays"
                          : "is " + quantity_of(name.resource, *amount),
                      why != why_.end() ? why->second : "no literal that may be edited sets it"));
    }
    if (!notes.empty() && (goal.is_exact || !changes)) {
      plan_.refused.emplace(&goal, join(notes, " "));
    } else if (changes) {
      plan_.met[&goal].insert(splices_of_.at(*goal.site).begin(), splices_of_.at(*goal.site).end());
      plan_.shortfalls[&goal] = std::move(notes);
    }
  }

  const LiteralScene& scene_;
  const Goals& goals_;
  std::map<std::size_t, const LiteralGoal*> by_site_;
  std::map<Spot, std::vector<SiteSlot>> feeds_;
  std::set<SiteSlot> gone_;
  std::map<SiteSlot, std::string> why_;  // It falls short of what is wanted, as a clause.
  std::map<std::size_t, std::set<std::size_t>> splices_of_;
  std::map<std::size_t, std::vector<std::size_t>> sites_of_splice_;  // Those that have a goal.
  LiteralPlan plan_;
};

}  // namespace

LiteralPlan plan_literals(const LiteralScene& scene, Goals goals) {
  std::map<const LiteralGoal*, std::string> refused;
  for (;;) {
    LiteralPlan plan = LiteralPlanner(scene, goals).run();
    const bool is_settled = plan.refused.empty();
    refused.merge(plan.refused);
    if (is_settled) {
      plan.refused = std::move(refused);
      return plan;
    }
    std::erase_if(goals, [&](const LiteralGoal* goal) { return refused.contains(goal); });
  }
}

}  // namespace snug
