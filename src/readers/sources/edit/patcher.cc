#include "sources/edit/patcher.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "sources/addon/addon_patcher.h"
#include "sources/gitops/gitops_patcher.h"
#include "sources/helm/helm_patcher.h"
#include "sources/kustomize/kustomize_patcher.h"
#include "sources/live/live_patcher.h"
#include "sources/plain/plain_patcher.h"

namespace snug {
namespace {

using State = ChangeOutcome::State;

std::vector<Patcher> patchers() {
  return {
      // One row for each kind of source, the most particular first.
      gitops_patcher(),    addon_patcher(), helm_patcher(),
      kustomize_patcher(), plain_patcher(), live_patcher(),
  };
}

// For each group that cannot be made whole, why not.
using Withdrawn = std::map<int, std::string>;

std::vector<ChangeOutcome> try_changes(std::span<const Change> changes, const Withdrawn& withdrawn,
                                       const PatchInput& input, Drafts& drafts) {
  std::vector<ChangeOutcome> outcomes(changes.size(), {.notes = {"snug found no source for it."}});
  std::vector<const Change*> waiting;
  for (const Change& change : changes) {
    if (!withdrawn.contains(change.group)) waiting.push_back(&change);
  }
  for (const Patcher& patcher : patchers()) {
    const auto claimed = std::ranges::stable_partition(
        waiting, [&](const Change* change) { return !patcher.claims(*change, input); });
    if (claimed.empty()) continue;
    std::vector<ChangeOutcome> made = patcher.apply(claimed, input, drafts);
    for (std::size_t at = 0; at < claimed.size(); ++at) {
      outcomes[claimed[at] - changes.data()] = std::move(made.at(at));
    }
    waiting.erase(claimed.begin(), claimed.end());
  }
  return outcomes;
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

}  // namespace snug
