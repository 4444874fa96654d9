#include "sources/literals/trial.h"

#include <algorithm>

#include "base/text.h"
#include "sources/helm/side_effects.h"
#include "sources/read/render_cache.h"

namespace snug {
namespace {

using Goals = std::vector<const LiteralGoal*>;

constexpr int kMostLiteralTrials = 64;

// A sentence for each object that is not as planned. The id is empty for a unit that fails.
using Faults = std::map<std::string, std::string>;

class LiteralTrial {
 public:
  LiteralTrial(const LiteralScene& scene, const std::vector<FieldPlace>& fields)
      : scene_(scene), fields_(fields) {}

  LiteralPlan run(Goals goals) {
    meet(std::move(goals));
    verified_.refused = std::move(refused_);
    return std::move(verified_);
  }

 private:
  // Tries them on top of those met so far. A fault with no known culprit is found by halving.
  void meet(Goals goals) {
    if (goals.empty()) return;
    Goals all = goals;
    for (const auto& [goal, splices] : verified_.met) all.push_back(goal);
    LiteralPlan plan = plan_literals(scene_, all);
    refused_.merge(plan.refused);
    std::erase_if(goals, [&](const LiteralGoal* goal) { return !plan.met.contains(goal); });
    if (goals.empty()) return;
    const Faults faults =
        ++trials_ > kMostLiteralTrials
            ? Faults{{"", "Too many other edits failed to try it. Run fix again."}}
            : faults_of(plan);
    if (faults.empty()) {
      verified_ = std::move(plan);
      return;
    }
    const bool is_last = goals.size() == 1 || trials_ > kMostLiteralTrials;
    const auto refuse = [&](const LiteralGoal* goal) {
      const auto own = faults.find(goal->object);
      if (own == faults.end() && !is_last) return false;
      refused_[goal] = (own != faults.end() ? own : faults.begin())->second;
      return true;
    };
    if (std::erase_if(goals, refuse) > 0) return meet(std::move(goals));
    const auto middle = goals.begin() + std::ssize(goals) / 2;
    meet({goals.begin(), middle});
    meet({middle, goals.end()});
  }

  Faults faults_of(const LiteralPlan& plan) {
    const Rendering& today = scene_.today;
    const Rendering actual(today.tree, scene_.files.texts_with(plan.splices, today.tree.edits()));
    if (const auto lost = actual.units_lost_since(today); !lost.empty()) {
      return {{"", "With an edit of its literals, " +
                       today.tree.graph().units.at(*lost.begin()).subject + " would not render."}};
    }
    Faults faults;
    for (std::size_t at = 0; at < scene_.sites.size(); ++at) {
      const ContainerSite& site = scene_.sites[at];
      const Resources& planned = plan.planned.contains(at) ? plan.planned.at(at) : site.today;
      const auto is_right = [&](const ValueName& slot) {
        return has_slot(actual.objects, site, slot, planned[slot]);
      };
      if (!actual.objects.contains(site.object) || std::ranges::all_of(kValueNames, is_right))
        continue;
      faults[site.object] = "With an edit of its literals, " + site.title +
                            " would get other resources than were meant.";
    }
    for (const SideEffect& effect :
         find_side_effects(scene_.sites, today.objects, actual.objects)) {
      if (effect.is_checksum || is_meant(effect, plan, actual) || is_unsteady(effect)) continue;
      faults.emplace(effect.object,
                     "An edit of its literals would also change " + effect.title + ".");
    }
    return faults;
  }

  bool is_meant(const SideEffect& effect, const LiteralPlan& plan, const Rendering& actual) const {
    const Doc& object = object_in(actual.objects, effect.object);
    return std::ranges::any_of(plan.met, [&](const auto& entry) {
      return entry.first->object == effect.object &&
             std::ranges::any_of(entry.first->fields, [&](const auto& field) {
               const Doc* value = find_at(object, fields_[field.first].path);
               return value != nullptr && value == find_at(object, effect.field) &&
                      value->text() == field.second;
             });
    });
  }

  // Whether it differs between unchanged renders, as a generated password or name does.
  bool is_unsteady(const SideEffect& effect) {
    const RenderedObjects& today = scene_.today.objects;
    if (!again_) {
      SourceTree fresh = scene_.today.tree;
      fresh.cache = std::make_shared<RenderCache>();
      again_.emplace(fresh, fresh.edited);
    }
    if (!today.contains(effect.object)) {
      const std::string unit = Rendering::unit_in(effect.object);
      return std::ranges::any_of(today, [&](const auto& entry) {
        return entry.first.starts_with(unit) && !again_->objects.contains(entry.first);
      });
    }
    return !same_value(value_at(object_in(today, effect.object), effect.field),
                       value_at(object_in(again_->objects, effect.object), effect.field));
  }

  const LiteralScene& scene_;
  const std::vector<FieldPlace>& fields_;
  LiteralPlan verified_;
  std::map<const LiteralGoal*, std::string> refused_;
  std::optional<Rendering> again_;
  int trials_ = 0;
};

}  // namespace

LiteralPlan verified_plan(const LiteralScene& scene, const std::vector<FieldPlace>& fields,
                          Goals goals) {
  return LiteralTrial(scene, fields).run(std::move(goals));
}

}  // namespace snug
