#include "sources/edit/rounds.h"

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/graph/audit.h"
#include "sources/literals/literal_editor.h"

namespace snug {
namespace {

using Places = std::vector<std::size_t>;

bool is_edited(const ChangeOutcome& outcome) {
  return outcome.state == ChangeOutcome::State::kEdited;
}

bool are_same_change(const Change& one, const Change& other) {
  const auto is_same_edit = [](const Edit& left, const Edit& right) {
    return left.path == right.path &&
           same_value(left.value.value_or(Doc()), right.value.value_or(Doc()));
  };
  return (!one.resources || (one.resources->written == other.resources->written &&
                             one.resources->after == other.resources->after)) &&
         std::ranges::equal(one.edits, other.edits, is_same_edit);
}

class EditRounds {
 public:
  EditRounds(std::span<const Change* const> changes, const PatchInput& input, Drafts& drafts)
      : changes_(changes),
        input_(input),
        drafts_(drafts),
        outcomes_(changes.size(), {.notes = {"snug found no source for it."}}) {}

  std::vector<ChangeOutcome> run() {
    Places all(changes_.size());
    for (std::size_t at = 0; at < all.size(); ++at) all[at] = at;
    edit_first_literals(all);
    std::erase_if(all, [&](std::size_t at) { return is_edited(outcomes_[at]); });
    Places by_kind = all;
    std::erase_if(by_kind, [&](std::size_t at) { return is_generated(*changes_[at]); });
    edit_by_kind(by_kind);
    edit_last_literals(all);
    for (std::size_t at = 0; at < changes_.size(); ++at) note_new_version(at);
    return std::move(outcomes_);
  }

 private:
  void note_new_version(std::size_t at) {
    const Unit* unit = unit_of(*changes_[at]);
    if (!is_edited(outcomes_[at]) || unit == nullptr || !unit->release) return;
    const Release& release = input_.sources.releases()[*unit->release];
    if (release.chart_update != Release::ChartUpdate::kWithNewVersion ||
        !lies_in(real_path(outcomes_[at].file), real_path(release.chart)))
      return;
    outcomes_[at].notes.emplace_back(
        "Flux deploys it only once the version in Chart.yaml changes.");
  }

  std::vector<const Change*> changes_at(const Places& places) const {
    std::vector<const Change*> chosen;
    for (const std::size_t at : places) chosen.push_back(changes_[at]);
    return chosen;
  }

  const Unit* unit_of(const Change& change) const {
    return input_.sources.paths.empty() || change.object == nullptr
               ? nullptr
               : input_.sources.graph().unit_of(change.object->bundle);
  }
  bool is_generated(const Change& change) const {
    return unit_of(change) != nullptr && unit_of(change)->is_generated;
  }

  // With the drafts as they are now.
  const Rendering& rendering() {
    const auto texts = drafts_.texts();
    if (!rendering_ || rendering_->tree.edits() != *texts)
      rendering_.emplace(input_.sources, texts);
    return *rendering_;
  }

  void edit_first_literals(Places places) {
    std::erase_if(places, [&](std::size_t at) {
      const Unit* unit = unit_of(*changes_[at]);
      // These editors find all that theirs could.
      const bool is_its_own =
          unit != nullptr && unit->parent.empty() && !unit->release &&
          (unit->type == InputRecord::Type::kTerraform || !input_.sources.values.empty());
      return is_its_own || is_generated(*changes_[at]) ||
             !may_have_literals(*changes_[at], input_.sources);
    });
    if (places.empty()) return;
    auto made =
        edit_literals(changes_at(places), LiteralTurn::kFirst, rendering(), input_, drafts_);
    for (std::size_t at = 0; at < places.size(); ++at)
      outcomes_[places[at]] = made[at].value_or(outcomes_[places[at]]);
  }

  // Several deployments of one object ask for one edit. This leaves the first of those that agree,
  // and gives the others with its place. Those that disagree are all taken out.
  std::map<std::size_t, std::size_t> take_out_twins(Places& places) {
    std::map<std::tuple<std::string, std::string, int, std::string>, Places> twins;
    for (const std::size_t at : places) {
      const Meta* object = changes_[at]->object;
      if (object == nullptr || object->bundle == source_of(object->bundle)) continue;
      twins[{source_of(object->bundle), object->origin.file, object->origin.line,
             changes_[at]->resources ? changes_[at]->resources->container : ""}]
          .push_back(at);
    }
    std::map<std::size_t, std::size_t> copies;
    std::set<std::size_t> taken;
    for (const auto& [place, same] : twins) {
      const Change& first = *changes_[same[0]];
      const auto is_elsewhere = [&](std::size_t at) {
        return changes_[at]->object->bundle != first.object->bundle;
      };
      if (!std::all_of(same.begin() + 1, same.end(), is_elsewhere)) continue;
      const bool agree = std::ranges::all_of(
          same, [&](std::size_t at) { return are_same_change(first, *changes_[at]); });
      for (const std::size_t at : std::span(same).subspan(agree ? 1 : 0)) {
        taken.insert(at);
        if (agree) copies[at] = same[0];
        outcomes_[at].notes = {
            "Its file is deployed more than once, and each deployment wants other values. Give "
            "each an overlay."};
      }
    }
    std::erase_if(places, [&](std::size_t at) { return taken.contains(at); });
    return copies;
  }

  void apply_kinds(Places waiting, const PatchInput& input) {
    for (const SourceKind* kind : kSourceKinds) {
      if (kind->claims == nullptr) continue;
      const auto claimed = std::ranges::stable_partition(
          waiting, [&](std::size_t at) { return !kind->claims(*changes_[at], input); });
      if (claimed.empty()) continue;
      std::vector<ChangeOutcome> made =
          kind->apply(changes_at({claimed.begin(), claimed.end()}), input, drafts_);
      for (std::size_t at = 0; at < claimed.size(); ++at)
        outcomes_[claimed[at]] = std::move(made.at(at));
      waiting.erase(claimed.begin(), claimed.end());
    }
  }

  void edit_by_kind(Places places) {
    if (places.empty()) return;
    const Places all = places;
    const std::map<std::size_t, std::size_t> copies = take_out_twins(places);
    if (input_.sources.paths.empty() || !input_.sources.graph().has_deployers())
      return apply_kinds(places, input_);
    const Rendering before = rendering();
    const Drafts start = drafts_;
    const PatchInput input{input_.state,           before.tree,       input_.addon,
                           input_.patch_folder,    input_.kubeconfig, input_.removes_limits_unseen,
                           input_.is_passed_around};
    for (;;) {
      apply_kinds(places, input);
      for (const auto& [copy, first] : copies) outcomes_[copy] = outcomes_[first];
      std::vector<ChangeOutcome> made;
      for (const std::size_t at : all) made.push_back(outcomes_[at]);
      const auto faults = audit_edits(changes_at(all), made, before, rendering());
      if (faults.empty()) return;
      drafts_ = start;
      for (const auto& [index, fault] : faults) {
        const std::size_t at = copies.contains(all[index]) ? copies.at(all[index]) : all[index];
        outcomes_[at] = {.notes = {fault}};
        std::erase(places, at);
      }
    }
  }

  void edit_last_literals(Places places) {
    // Of a change that was made in part, only the limit is tried: the rest stayed for a reason.
    const auto keeps_limit = [&](std::size_t at) {
      return outcomes_[at].reached && outcomes_[at].reached->limits.cpu &&
             !changes_[at]->resources->after.limits.cpu;
    };
    std::erase_if(places, [&](std::size_t at) {
      const bool is_open = outcomes_[at].state == ChangeOutcome::State::kLeft ||
                           (is_edited(outcomes_[at]) && keeps_limit(at) &&
                            changes_[at]->object->bundle.find(" <") == std::string::npos);
      return !is_open || !may_have_literals(*changes_[at], input_.sources);
    });
    if (places.empty()) return;
    std::vector<Change> rest;
    std::vector<const Change*> pointers;
    rest.reserve(places.size());
    for (const std::size_t at : places) {
      Change& change = rest.emplace_back(*changes_[at]);
      pointers.push_back(&change);
      if (!is_edited(outcomes_[at])) continue;
      change.edits.clear();
      change.resources->written = change.resources->after = *outcomes_[at].reached;
      change.resources->after.limits.cpu.reset();
    }
    auto made = edit_literals(pointers, LiteralTurn::kLast, rendering(), input_, drafts_);
    for (std::size_t at = 0; at < places.size(); ++at) {
      if (made[at]) add_outcome(places[at], std::move(*made[at]), rest[at]);
    }
  }

  void add_outcome(std::size_t at, ChangeOutcome last, const Change& rest) {
    ChangeOutcome& outcome = outcomes_[at];
    if (!is_edited(outcome) && (is_edited(last) || is_generated(rest))) {
      outcome = std::move(last);
    } else if (!is_edited(last)) {
      // Its own editor has said why the limit stays.
      const auto says_why = [](const std::string& note) {
        return note.starts_with("Its CPU limit stays");
      };
      if (is_edited(outcome) || std::ranges::any_of(outcome.notes, says_why)) return;
      outcome.notes.insert(outcome.notes.begin(), last.notes.begin(), last.notes.end());
    } else {
      std::erase_if(outcome.notes, [](const std::string& note) {
        return contains(note, "CPU limit") || contains(note, "post-render");
      });
      outcome.notes.push_back("Its CPU limit goes from " + last.file + ".");
      outcome.reached = rest.resources->after == changes_[at]->resources->after
                            ? std::nullopt
                            : std::optional(rest.resources->after);
    }
  }

  std::span<const Change* const> changes_;
  const PatchInput& input_;
  Drafts& drafts_;
  std::vector<ChangeOutcome> outcomes_;
  std::optional<Rendering> rendering_;
};

}  // namespace

std::vector<ChangeOutcome> edit_in_rounds(std::span<const Change* const> changes,
                                          const PatchInput& input, Drafts& drafts) {
  return EditRounds(changes, input, drafts).run();
}

}  // namespace snug
