#include "kube/canaries.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.h"

namespace snug {
namespace {

constexpr std::string_view kPrimary = "-primary";

bool is_primary(const Meta& meta) {
  return meta.owner.kind == "Canary" && meta.name.ends_with(kPrimary);
}

std::string target_name(const Meta& primary) {
  return primary.name.substr(0, primary.name.size() - kPrimary.size());
}

// Flagger copies the autoscaler that the Canary names, so the primary's own follows that one.
void join_canary_autoscalers(const Inventory& inventory, const ManagerObject& canary,
                             Workload& target) {
  const Reference primary{target.key.kind, target.served_by};
  bool has_named = canary.autoscaler.empty();
  for (const Hpa& hpa : inventory.hpas) {
    if (hpa.meta.ns != canary.meta.ns) continue;
    const bool is_named = canary.autoscaler == Reference{hpa.meta.kind, hpa.meta.name};
    has_named = has_named || is_named;
    // One that is aimed at the target has found it already.
    if (hpa.target.name == target.key.name || has(target.hpas, &hpa)) continue;
    if (is_named || (hpa.target == primary && hpa.meta.owner.empty())) target.hpas.push_back(&hpa);
  }
  if (has_named) return;
  hold_all(target.holds, "autoscaler unknown",
           fmt::format("Canary {} names {} {}, which snug did not find, so a smaller request could "
                       "bring more replicas. Name its file with -f.",
                       canary.meta.name, canary.autoscaler.kind, canary.autoscaler.name));
}

void mind_kills(const Workload& primary, Workload& target) {
  for (const Pod* pod : primary.pods) {
    for (const ContainerTrouble& trouble : pod->troubles) {
      if (!trouble.oom_killed_at) continue;
      const Hold hold{Resource::kMemory, "primary killed",
                      fmt::format("It was OOM-killed in {}, which serves for it. Its memory can be "
                                  "cut once no pod there shows a kill.",
                                  primary.key.name),
                      trouble.container};
      if (!has(target.holds, hold)) target.holds.push_back(hold);
    }
  }
}

}  // namespace

void infer_canaries(Inventory& inventory) {
  std::set<WorkloadKey> known;
  for (const ManagerObject& object : inventory.managers) {
    if (!object.canary_of.empty()) known.insert(key_of(object.meta));
  }
  for (const Controller& controller : inventory.controllers) {
    const Meta& meta = controller.meta;
    if (!is_primary(meta) || !known.insert({meta.ns, meta.owner.name, "Canary"}).second) continue;
    inventory.managers.push_back(
        {.meta = {.kind = "Canary", .ns = meta.ns, .name = meta.owner.name},
         .group = "flagger.app",
         .canary_of = {meta.kind, target_name(meta)}});
  }
}

void join_canaries(const Inventory& inventory, std::span<Workload> workloads) {
  for (const ManagerObject& canary : inventory.managers) {
    if (canary.canary_of.empty()) continue;
    const auto named = [&](const std::string& name) {
      const WorkloadKey key{canary.meta.ns, name, canary.canary_of.kind};
      return std::ranges::equal_range(workloads, key, {}, &Workload::key);
    };
    for (Workload& target : named(canary.canary_of.name)) {
      target.served_by = target.key.name + std::string(kPrimary);
      join_canary_autoscalers(inventory, canary, target);
      for (const Workload& primary : named(target.served_by)) mind_kills(primary, target);
    }
  }
  for (Workload& workload : workloads) {
    if (!is_primary(*workload.meta)) continue;
    workload.owner.changeable = false;
    workload.owner.setting.clear();
    workload.owner.how = fmt::format("Flagger copies it from {} {}: change that.",
                                     workload.key.kind, target_name(*workload.meta));
  }
}

}  // namespace snug
