#include "defaults/defaults.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "kube/pod_math.h"
#include "sizing/advise.h"
#include "sizing/known_need.h"

namespace snug {
namespace {

Resources before_limit_ranger(const Pod& pod, const Container& container) {
  Resources resources = container.resources;
  for (const ValueName value : kValueNames) {
    if (filled_by_limit_range(pod, container, value)) resources[value].reset();
  }
  return resources;
}

std::vector<Resources> written_forms(const Workload& workload, const Container& container) {
  std::vector<Resources> forms;
  const auto add = [&](const Resources& form) {
    if (const Resources whole = admitted(form, {}); !has(forms, whole)) forms.push_back(whole);
  };
  if (workload.pod_template != nullptr) {
    if (const Container* own = workload.pod_template->spec.find(container.name))
      add(own->resources);
  }
  for (const Pod* pod : workload.pods) {
    if (!pod->is_active() && !forms.empty()) continue;
    if (const Container* own = pod->spec->find(container.name))
      add(before_limit_ranger(*pod, *own));
  }
  return forms;
}

std::vector<ExistingContainer> existing_in(const ClusterState& state) {
  std::vector<Advice> rows = advise(state, {});
  std::vector<ExistingContainer> existing;
  for (const Workload* workload : state.workloads()) {
    for (const WorkloadContainer& own : workload->containers) {
      existing.push_back({workload, &own.container, std::move(rows[existing.size()]),
                          written_forms(*workload, own.container)});
    }
  }
  return existing;
}

void warn_of_unseen_peaks(const AdmissionInput& input, Warnings& warnings) {
  std::vector<std::string> names;
  for (const ExistingContainer& one : input.existing) {
    if (one.advice.usage || one.advice.read_failed) continue;
    const Amounts limits =
        input.choose(input.defaults.entries_for(one.advice.key, one.advice.role)).resources.limits;
    const auto gets_limit = [&](const Resources& own) {
      return (limits.cpu && !own.limits.cpu) || (limits.memory && !own.limits.memory);
    };
    if (std::ranges::any_of(one.written, gets_limit)) names.push_back(one.advice.key.text());
  }
  if (names.empty()) return;
  warnings.add(fmt::format("no history shows whether a default limit is enough for {}: {}.",
                           count_of(std::ssize(names), "container"), excerpt(join(names, ", "))));
}

}  // namespace

std::string Withheld::text() const {
  return fmt::format("{} withheld in {}: {}{}.", object, ns,
                     container.empty() ? "" : workload + "/" + container + " ", reason);
}

std::optional<std::string> ExistingContainer::harm_from(ValueName value,
                                                        const Amount& amount) const {
  const auto lacks_it = [&](const Resources& own) { return !own[value]; };
  if (!amount || std::ranges::none_of(written, lacks_it)) return std::nullopt;
  const Resource which = value.resource;
  std::optional<std::string> reason;
  if (!value.is_limit) {
    reason = why_it_would_scale_out(*workload, advice, which, *amount);
  } else if (advice.read_failed) {
    reason = "its history could not be read";
  } else {
    reason = why_too_low(advice, *container, which, *amount);
  }
  if (!reason) return std::nullopt;
  return fmt::format("would get a {} {} of {}, and {}", name_of(which), value.noun(),
                     quantity_of(which, *amount), *reason);
}

ChosenDefault AdmissionInput::choose(const std::vector<const Default*>& entries) const {
  ChosenDefault chosen = defaults.choose(entries, nodes);
  if (chosen.unknown_tier.empty()) return chosen;
  throw Error(chosen.unknown_tier + ": the size tier is unknown, because no nodes were read",
              "Give their number with --nodes");
}

Doc defaults_metadata(std::string_view name) {
  return Doc::map(
      {{"name", name}, {"labels", Doc::map({{"app.kubernetes.io/managed-by", "snug"}})}});
}

AdmissionPlan plan_admission(const ClusterState& state, const Defaults& defaults,
                             const std::string& policy_version, Warnings& warnings) {
  const AdmissionInput input{defaults, defaults.node_count(state.inventory()), state.inventory(),
                             existing_in(state)};
  const std::vector<std::string>& named = state.scope().namespaces;
  std::set<std::string> namespaces(named.begin(), named.end());
  for (const Workload* workload : state.workloads()) namespaces.insert(workload->key.ns);

  AdmissionPlan plan{.nodes = input.nodes};
  for (const std::string& ns : namespaces) add_limit_range(plan, input, ns, warnings);
  if (!policy_version.empty()) {
    if (named.empty()) add_mutating_policy(plan, input, "", policy_version);
    // One each, so that a run for another namespace replaces nothing.
    for (const std::string& ns : named) add_mutating_policy(plan, input, ns, policy_version);
  }
  warn_of_unseen_peaks(input, warnings);
  return plan;
}

}  // namespace snug
