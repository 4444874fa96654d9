#include "sources/edit/patcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.h"
#include "sources/edit/rounds.h"
#include "sources/kustomize/kustomize_patcher.h"

namespace snug {
namespace {

using State = ChangeOutcome::State;

// For each group that cannot be made whole, why not.
using Withdrawn = std::map<int, std::string>;

std::vector<ChangeOutcome> try_changes(std::span<const Change> changes, const Withdrawn& withdrawn,
                                       const PatchInput& input, Drafts& drafts) {
  std::vector<ChangeOutcome> outcomes(changes.size());
  std::vector<const Change*> waiting;
  for (const Change& change : changes) {
    if (!withdrawn.contains(change.group)) waiting.push_back(&change);
  }
  std::vector<ChangeOutcome> made = edit_in_rounds(waiting, input, drafts);
  for (std::size_t at = 0; at < waiting.size(); ++at) {
    outcomes[waiting[at] - changes.data()] = std::move(made[at]);
  }
  return outcomes;
}

const Hpa* hpa_of(const Change& change) {
  if (change.workload == nullptr) return nullptr;
  const auto found = std::ranges::find(change.workload->hpas, change.object,
                                       [](const Hpa* hpa) { return &hpa->meta; });
  return found == change.workload->hpas.end() ? nullptr : *found;
}

// As `ResourceMetric::path` spells it.
std::string dotted(const Path& path) {
  std::vector<std::string> steps;
  for (const Step& step : path)
    steps.push_back(step.index ? std::to_string(*step.index) : step.key);
  return join(steps, ".");
}

// The value is the percent, or a whole list of metrics that holds one.
std::optional<std::int64_t> percent_in(const Doc& value) {
  for (const Doc& child : value) {
    if (const auto percent = percent_in(child)) return percent;
  }
  return parse_integer(value.text());
}

// Without edits or resources if it raises nothing.
Change raising_part(Change change) {
  const Hpa* hpa = hpa_of(change);
  std::erase_if(change.edits, [&](const Edit& edit) {
    return hpa == nullptr || std::ranges::none_of(hpa->metrics, [&](const ResourceMetric& metric) {
             return metric.path == dotted(edit.path) &&
                    percent_in(edit.value.value_or(Doc())) > metric.percent;
           });
  });
  if (!change.resources) return change;
  ResourcesChange& own = *change.resources;
  for (const Resource which : kResources) {
    if (own.after.requests[which] > own.before.requests[which]) continue;
    own.after.requests[which] = own.written.requests[which];
    own.after.limits[which] = own.written.limits[which];
  }
  if (own.after == own.written) change.resources.reset();
  return change;
}

// Those with an HPA whose edits may lie in several files.
std::set<int> split_groups(std::span<const Change> changes,
                           std::span<const ChangeOutcome> outcomes) {
  std::map<int, std::set<std::string>> files;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    if (outcomes[at].state == State::kEdited) files[changes[at].group].insert(outcomes[at].file);
  }
  std::set<int> groups;
  for (const Change& change : changes) {
    if (change.group == 0 || hpa_of(change) == nullptr || !files.contains(change.group)) continue;
    if (files[change.group].size() > 1 || is_kustomized(*change.object))
      groups.insert(change.group);
  }
  return groups;
}

}  // namespace

std::string tied_to(const Change& left) {
  const std::string what = left.resources ? left.resources->container + " in " : "";
  return printable(fmt::format("It is safe only with the change to {}{} {}, which was left alone.",
                               what, left.object->kind, left.object->name));
}

ChangeOutcome left_because(const Error& error) { return {.notes = {error.what()}}; }

std::vector<ChangeOutcome> make_changes(std::span<const Change> changes, const PatchInput& input,
                                        Drafts& drafts) {
  Withdrawn withdrawn;
  std::map<std::size_t, ChangeOutcome> causes;
  for (;;) {
    Drafts attempt = drafts;
    std::vector<ChangeOutcome> outcomes = try_changes(changes, withdrawn, input, attempt);
    const Withdrawn not_tried = withdrawn;
    for (std::size_t at = 0; at < changes.size(); ++at) {
      const int group = changes[at].group;
      if (group == 0 || not_tried.contains(group) || outcomes[at].state != State::kLeft) continue;
      withdrawn.emplace(group, tied_to(changes[at]));
      causes[at] = outcomes[at];
    }
    bool is_whole = true;
    for (std::size_t at = 0; at < changes.size(); ++at) {
      if (!withdrawn.contains(changes[at].group)) continue;
      is_whole = is_whole && outcomes[at].state == State::kLeft;
      outcomes[at] =
          causes.contains(at) ? causes[at] : ChangeOutcome{.notes = {withdrawn[changes[at].group]}};
    }
    if (is_whole) {
      drafts = std::move(attempt);
      return outcomes;
    }
  }
}

std::vector<FileChange> raises_first(std::span<const Change> changes,
                                     std::span<const ChangeOutcome> outcomes,
                                     const PatchInput& input) {
  const std::set<int> groups = split_groups(changes, outcomes);
  std::vector<Change> raises;
  for (const Change& change : changes) {
    if (!groups.contains(change.group)) continue;
    Change part = raising_part(change);
    if (part.resources || !part.edits.empty()) raises.push_back(std::move(part));
  }
  Drafts drafts;
  for (const ChangeOutcome& outcome : make_changes(raises, input, drafts)) {
    if (outcome.state != State::kLeft) continue;
    throw Error("the files cannot be replaced in an order that is safe at every moment",
                "Every file is unchanged. Leave out --write, and pass the diff to git apply");
  }
  return drafts.changes();
}

}  // namespace snug
