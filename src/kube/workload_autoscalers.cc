#include "kube/workload_autoscalers.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>

#include "base/text.h"
#include "kube/runtimes/launch.h"
#include "kube/workload_kinds.h"

namespace snug {
namespace {

// No object can have it, so a script has yet to replace it: "__APP__" or "<name>".
bool is_stand_in(std::string_view name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") != std::string_view::npos;
}

// Whether `written` could be `actual` once its variables are filled in. Empty is anything.
bool may_be(std::string_view written, std::string_view actual) {
  if (!has_variable(written)) return written.empty() || written == actual;
  const std::size_t close = written.find_last_of("})");
  return actual.starts_with(written.substr(0, written.find_first_of("${"))) &&
         (close == std::string_view::npos || actual.ends_with(written.substr(close + 1)));
}

std::string_view folder_part(std::string_view file) { return file.substr(0, file.rfind('/') + 1); }

bool may_scale(const UnreadAutoscaler& autoscaler, const Workload& workload) {
  const auto is_target = [&](const std::string& kind, const std::string& name) {
    return (stands_for_inline_values(kind) || may_be(autoscaler.target.kind, kind)) &&
           may_be(autoscaler.target.name, name);
  };
  const Reference& owner = workload.meta->owner;
  return may_be(autoscaler.ns, workload.key.ns) &&
         (autoscaler.written_at.file.empty() ||
          workload.meta->origin.file.starts_with(folder_part(autoscaler.written_at.file))) &&
         (is_target(workload.key.kind, workload.key.name) ||
          (!owner.empty() && is_target(owner.kind, owner.name)));
}

bool can_be_scaled(const Workload& workload) {
  return !workload.is_batch && !is_one_of(workload.key.kind, {"DaemonSet", "Pod", kStaticPod});
}

std::vector<Hold> holds_for_targets(const Hpa& hpa, const std::string& label,
                                    const std::string& reason) {
  std::vector<Hold> holds = hpa.holds;
  for (const ResourceMetric& metric : hpa.metrics) {
    if (metric.percent) holds.push_back({metric.resource, label, reason, metric.container});
  }
  return holds;
}

void add_holds(Workload& workload, const std::vector<Hold>& holds) {
  for (const Hold& hold : holds) {
    if (!has(workload.holds, hold)) workload.holds.push_back(hold);
  }
}

// One target cannot move with the requests of two workloads, nor with those of an operator's copy.
void join_through_owners(const Inventory& inventory, std::span<Workload> workloads) {
  std::map<WorkloadKey, std::vector<Workload*>> by_owner;
  for (Workload& workload : workloads) {
    const Reference& owner = workload.meta->owner;
    if (owner.empty() || !can_be_scaled(workload)) continue;
    if (owner == Reference{workload.key.kind, workload.key.name}) continue;
    by_owner[{workload.key.ns, owner.name, owner.kind}].push_back(&workload);
  }
  for (const Hpa& hpa : inventory.hpas) {
    const WorkloadKey target = key_of(hpa.meta, hpa.target);
    const auto owned = by_owner.find(target);
    if (owned == by_owner.end()) continue;
    const bool is_alone = owned->second.size() == 1 &&
                          !std::ranges::binary_search(workloads, target, {}, &Workload::key);
    for (Workload* workload : owned->second) {
      if (is_alone) {
        workload->hpas.push_back(&hpa);
        continue;
      }
      add_holds(*workload,
                holds_for_targets(
                    hpa, "autoscaled by its owner",
                    fmt::format("{0} {1} scales {2} {3}, which makes this workload, so a smaller "
                                "request could bring more replicas. Name the file of that {2} with "
                                "-f.",
                                hpa.meta.kind, hpa.meta.name, target.kind, target.name)));
    }
  }
}

// What stands for a release's values has the name of the real workload, but not its kind, and may
// lack some of its containers. So no target can be worked out for it.
void hold_stand_ins(const Inventory& inventory, std::span<Workload> workloads) {
  std::multimap<WorkloadKey, Workload*> by_name;
  for (Workload& one : workloads) {
    if (stands_for_inline_values(one.key.kind))
      by_name.emplace(WorkloadKey{one.key.ns, one.key.name}, &one);
  }
  const auto hold = [&](const auto& scaler, const auto& holds_with) {
    const auto [first, last] = by_name.equal_range({scaler.meta.ns, scaler.target.name});
    for (auto at = first; at != last; ++at) {
      add_holds(*at->second,
                holds_with(fmt::format("{} {} scales it, and without the chart the rest of its pod "
                                       "is unknown. Add --pull, or give the chart with -f too.",
                                       scaler.meta.kind, excerpt(scaler.meta.name))));
    }
  };
  const std::string label = "autoscaler, no chart";
  for (const Hpa& hpa : inventory.hpas) {
    hold(hpa, [&](const std::string& reason) { return holds_for_targets(hpa, label, reason); });
  }
  for (const Vpa& vpa : inventory.vpas) {
    hold(vpa, [&](const std::string& reason) {
      std::vector<Hold> holds;
      if (vpa.updates_pods) hold_all(holds, label, reason);
      return holds;
    });
  }
}

// An operator rewrites the HPA that it makes from the block.
void drop_copies(Workload& workload) {
  if (std::ranges::none_of(workload.hpas, &Hpa::is_embedded)) return;
  std::erase_if(workload.hpas,
                [](const Hpa* hpa) { return !hpa->is_embedded() && !hpa->meta.owner.empty(); });
}

// One whose variables are spelled as in a workload's own name has found its target.
std::vector<UnreadAutoscaler> with_unknown_targets(const Inventory& inventory,
                                                   std::span<const Workload> workloads) {
  std::vector<UnreadAutoscaler> unread;
  for (const Hpa& hpa : inventory.hpas) {
    const WorkloadKey target = key_of(hpa.meta, hpa.target);
    if ((!has_variable(target.ns + target.kind) && !is_stand_in(target.name)) ||
        std::ranges::binary_search(workloads, target, {}, &Workload::key)) {
      continue;
    }
    unread.push_back(
        {.ns = target.ns,
         .target = {target.kind,
                    is_stand_in(target.name) && !has_variable(target.name) ? "" : target.name},
         .holds = holds_for_targets(
             hpa, "autoscaler unknown",
             fmt::format("{} {} names its workload by a variable, and it may be this one. Fill in "
                         "the variable, or read the cluster with --context.",
                         hpa.meta.kind, excerpt(hpa.meta.name)))});
  }
  return unread;
}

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
      add_holds(target, {hold});
    }
  }
}

}  // namespace

std::vector<Hold> holds_for_unparsed(const std::string& file) {
  std::vector<Hold> holds;
  hold_all(holds, "autoscaler unread",
           printable(file) +
               " seems to hold its autoscaler, and does not parse. Mend or render that file, and "
               "the cut can be made.");
  return holds;
}

std::optional<UnreadAutoscaler> autoscaler_in_text(std::string_view text, const std::string& file) {
  const std::size_t reference = text.find("scaleTargetRef");
  if (reference == std::string_view::npos) return std::nullopt;
  UnreadAutoscaler made;
  const std::vector<std::string_view> words = words_of(text.substr(reference));
  const auto key = std::ranges::find_if(words, [](std::string_view word) {
    return is_one_of(word, {"name", "{name"});
  });
  if (std::distance(key, words.end()) > 1 && !is_stand_in(key[1])) {
    made.target.name = key[1];
  } else {
    made.written_at.file = file;
  }
  made.holds = holds_for_unparsed(file);
  return made;
}

void join_autoscalers(const Inventory& inventory, std::span<Workload> workloads) {
  join_through_owners(inventory, workloads);
  hold_stand_ins(inventory, workloads);
  const std::vector<UnreadAutoscaler> unaimed = with_unknown_targets(inventory, workloads);
  for (Workload& workload : workloads) {
    drop_copies(workload);
    for (const Hpa* hpa : workload.hpas) add_holds(workload, hpa->holds);
    if (!can_be_scaled(workload)) continue;
    for (const auto* list : {&inventory.unread_autoscalers, &unaimed}) {
      for (const UnreadAutoscaler& autoscaler : *list) {
        if (may_scale(autoscaler, workload)) add_holds(workload, autoscaler.holds);
      }
    }
  }
}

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
