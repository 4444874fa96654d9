#include "sources/helm/verification.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "kube/edit.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

class Verifier {
 public:
  Verifier(ProbedChart& chart, const std::vector<const ChartGoal*>& goals)
      : chart_(chart), goals_(goals), expected_(chart.renderer.unchanged()) {
    for (const ChartGoal* goal : goals) {
      if (goal->site && goal->change->resources) {
        needs_.wanted[*goal->site] = goal->change->resources->after;
      }
      if (goal->edits.empty()) continue;
      auto& object = expected_.at(goal->object);
      object = std::make_shared<const Doc>(with_edits(*object, goal->edits));
    }
  }

  // Each round that asks for another has pinned a site, or given up a removal or a cut, so this
  // ends.
  Verification run() {
    for (bool again = true; again;) {
      made_.derived.clear();
      write();
      check_plan();
      if (!made_.fault.empty() || same_value(made_.values, chart_.contents.layer.own())) break;
      const RenderedObjects actual = chart_.renderer.render(made_.values);
      again = learn_from(actual);
      if (again) continue;
      check_render(actual);
      again = made_.fault.empty() && keep_what_settings_follow(actual);
    }
    made_.pinned = needs_.pinned;
    made_.unremovable = needs_.unremovable;
    return made_;
  }

 private:
  void fail(std::string fault, std::optional<std::size_t> site = std::nullopt) {
    if (!made_.fault.empty()) return;
    made_.fault = std::move(fault);
    const auto goal = std::ranges::find(goals_, site, &ChartGoal::site);
    if (site && goal != goals_.end()) made_.culprit = *goal;
  }

  void write() {
    ValuesLayer layer = chart_.contents.layer;
    made_.reached = write_resources(chart_.sites, needs_, layer);
    for (const auto& [id, today] : chart_.renderer.unchanged()) {
      if (expected_.at(id) == today) continue;
      const auto edits = field_edits(chart_.fields, *today, {id, *expected_.at(id)});
      for (Edit edit : edits.value_or(std::vector<Edit>{})) {
        // A schema may want a number written as a string.
        if (edit.value && edit.value->type() == Doc::Type::kNumber &&
            value_at(layer.effective(), edit.path).type() == Doc::Type::kString) {
          edit.value = Doc(edit.value->text());
        }
        edit.value ? layer.set({edit}) : layer.remove(edit.path);
      }
    }
    made_.values = layer.own();
  }

  void check_plan() {
    for (std::size_t at = 0; at < chart_.sites.size(); ++at) {
      const Resources& then = made_.reached[at];
      for (const Resource which : kResources) {
        if (then == chart_.sites[at].today || !then.limits[which] ||
            then.requests[which] <= then.limits[which]) {
          continue;
        }
        fail(
            fmt::format("The values that can be set would put the {} request of {} over its limit.",
                        name_of(which), chart_.sites[at].title),
            at);
      }
    }
    for (const ChartGoal* goal : goals_) {
      if (goal->change->group == 0 || !goal->site) continue;
      if (made_.reached[*goal->site].requests == goal->change->resources->after.requests) continue;
      fail(made_.kept.empty()
               ? "It is safe only with exactly these requests, and no value sets them for it alone."
               : "Its requests stay, because the chart works out " + made_.kept.begin()->second +
                     " from one. Give that a value of its own first.",
           goal->site);
    }
    for (std::size_t at = 0; at < chart_.sites.size(); ++at) check_autoscaler_of(at);
  }

  // A request that rises only for another's sake would make its autoscaler late.
  void check_autoscaler_of(std::size_t at) {
    const ContainerSite& site = chart_.sites[at];
    const Resources& need = needs_.wanted.contains(at) ? needs_.wanted.at(at) : site.today;
    const auto is_dragged_up = [&](Resource which) {
      const Amount& today = site.today.requests[which];
      return today && made_.reached[at].requests[which] > std::max(today, need.requests[which]);
    };
    if (site.is_init || std::ranges::none_of(kResources, is_dragged_up)) return;
    const std::string& name = name_of_object(chart_.today(site.object));
    for (const auto& [id, object] : chart_.renderer.unchanged()) {
      if (object->at_path("spec.scaleTargetRef.name").text() != name) continue;
      fail(
          fmt::format("The value would also raise a request of {}, and {} would then scale late. "
                      "Give each a value of its own in the chart.",
                      site.title, title_of(*object)));
    }
  }

  // A heap or a count of workers that is worked out from a request would fall with it, though the
  // usage was measured with today's, and one from a CPU limit would be lost with it.
  bool keep_what_settings_follow(const RenderedObjects& actual) {
    if (std::ranges::all_of(made_.derived, &SideEffect::is_checksum)) return false;
    return keep_if_followed(actual, {Resource::kCpu, false}) ||
           keep_if_followed(actual, {Resource::kMemory, false}) ||
           keep_if_followed(actual, {Resource::kCpu, true});
  }

  // A render in which the slot keeps its value shows which settings follow it.
  bool keep_if_followed(const RenderedObjects& actual, ValueName slot) {
    const Resource which = slot.resource;
    SiteNeeds uncut = needs_;
    std::vector<std::size_t> cut;
    for (auto& [at, wanted] : uncut.wanted) {
      const Amount& today = chart_.sites[at].today[slot];
      if (slot.is_limit ? !today || wanted[slot] : wanted[slot] >= today) continue;
      wanted[slot] = today;
      if (wanted.limits[which])
        wanted.limits[which] = std::max(wanted.limits[which], wanted.requests[which]);
      cut.push_back(at);
    }
    if (cut.empty()) return false;
    ValuesLayer layer = chart_.contents.layer;
    write_resources(chart_.sites, uncut, layer);
    const RenderedObjects other = chart_.renderer.render(layer.own());
    const std::size_t kept_before = made_.kept.size();
    for (const SideEffect& effect : made_.derived) {
      const auto value_in = [&](const RenderedObjects& objects) {
        return value_at(object_in(objects, effect.object), effect.field);
      };
      if (effect.is_checksum || same_value(value_in(actual), value_in(other))) continue;
      const auto is_there = [&](std::size_t at) {
        return chart_.sites[at].object == effect.object;
      };
      for (const std::size_t at : cut) {
        if (!is_there(at) && std::ranges::any_of(cut, is_there)) continue;
        needs_.wanted[at] = uncut.wanted[at];
        made_.kept.emplace(std::pair(at, index_of(slot)), effect.title);
      }
    }
    return made_.kept.size() > kept_before;
  }

  bool is_as_planned(const RenderedObjects& actual, std::size_t at, const ValueName& slot) const {
    return has_slot(actual, chart_.sites[at], slot, made_.reached[at][slot]);
  }

  bool learn_from(const RenderedObjects& actual) {
    bool has_learnt = false;
    for (std::size_t at = 0; at < chart_.sites.size(); ++at) {
      const ContainerSite& site = chart_.sites[at];
      for (const ValueName& slot : kValueNames) {
        const std::optional<SlotRoute>& route = site.routes[index_of(slot)];
        if (!route || is_as_planned(actual, at, slot)) continue;
        if (made_.reached[at] == site.today) {
          has_learnt |= needs_.pinned.insert(at).second;
        } else if (slot.is_limit && !made_.reached[at][slot]) {
          has_learnt |= needs_.unremovable.insert(text_of(route->value)).second;
        }
      }
    }
    return has_learnt;
  }

  std::vector<SideEffect> side_effects_in(const RenderedObjects& actual) const {
    std::vector<SideEffect> effects = find_side_effects(chart_.sites, expected_, actual);
    std::erase_if(effects, [&](const SideEffect& effect) {
      return chart_.renderer.is_unsteady(effect.object, effect.field);
    });
    return effects;
  }

  void check_render(const RenderedObjects& actual) {
    for (std::size_t at = 0; at < chart_.sites.size(); ++at) {
      const auto is_right = [&](const ValueName& slot) { return is_as_planned(actual, at, slot); };
      if (std::ranges::all_of(kValueNames, is_right)) continue;
      fail(fmt::format("With the edit, the chart renders other resources for {} than were meant.",
                       chart_.sites[at].title));
    }
    if (!made_.fault.empty()) return;
    made_.derived = side_effects_in(actual);
    if (!made_.derived.empty()) {
      chart_.renderer.find_unsteady_fields();
      made_.derived = side_effects_in(actual);
    }
    for (const SideEffect& effect : made_.derived) {
      const bool was_asked =
          !same_value(value_at(chart_.today(effect.object), effect.field),
                      value_at(object_in(expected_, effect.object), effect.field));
      if (was_asked)
        fail("With the edit, the chart does not render " + effect.title + " as meant.");
      if (!effect.is_derived) fail("The edit would also change " + effect.title + ".");
    }
  }

  ProbedChart& chart_;
  const std::vector<const ChartGoal*>& goals_;
  RenderedObjects expected_;
  SiteNeeds needs_;
  Verification made_;
};

}  // namespace

Verification verify_goals(ProbedChart& chart, const std::vector<const ChartGoal*>& goals) {
  try {
    return Verifier(chart, goals).run();
  } catch (const Error& error) {
    return {.fault = "With the edit, snug " + error.cause() + "."};
  }
}

}  // namespace snug
