
#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "base/text.h"
#include "fargate/billing.h"
#include "kube/coredns_memory.h"
#include "kube/eks/fargate_sizes.h"
#include "kube/pod_math.h"
#include "kube/quotas.h"
#include "sizing/advise.h"
#include "sizing/known_need.h"

namespace snug {
namespace {

using Rows = std::vector<const Advice*>;

const Advice& advice_for(const Container& container, const Rows& rows) {
  static const Advice kNothingKnown;
  const auto found = std::ranges::find_if(
      rows, [&](const Advice* row) { return row->key.container == container.name; });
  return found != rows.end() ? **found : kNothingKnown;
}

bool holds(Total size, const PodSpec& spec) {
  const Total request = effective_request(spec);
  const Total room = largest_request(size);
  return request.cpu <= room.cpu && request.memory <= room.memory;
}

bool is_cut(const Resources& offered, const Resources& today, Resource which) {
  return offered.requests[which] < today.requests[which] ||
         (offered.limits[which] && offered.limits[which] < today.limits[which]);
}

// The first hold that the offer goes against. Without history, only the workload has any.
const Hold* hold_against(const Offer& offer, const Bill& bill, const Rows& rows, Resource which) {
  const bool cuts_pod = is_cut(offer.spec.pod_level, bill.spec.pod_level, which);
  for (const Container& container : offer.spec.containers) {
    if (!cuts_pod &&
        !is_cut(container.resources, bill.spec.find(container.name)->resources, which)) {
      continue;
    }
    for (const std::vector<Hold>* list :
         {&advice_for(container, rows).held,
          bill.workload != nullptr ? &bill.workload->holds : nullptr}) {
      if (list == nullptr) continue;
      const auto found = std::ranges::find_if(*list, [&](const Hold& hold) {
        return hold.resource == which &&
               (hold.container.empty() || hold.container == container.name);
      });
      if (found != list->end()) return &*found;
    }
  }
  return nullptr;
}

// What bounds the container: its own limit, or its pod's.
Amount limit_in(const PodSpec& pod, const std::string& name, Resource which) {
  const Amount& own = pod.find(name)->resources.limits[which];
  return own > 0 ? own : pod.pod_level.limits[which];
}

std::optional<std::string> why_too_little(const Bill& bill, const Container& container,
                                          const Advice& advice, const ObjectCounts& counts,
                                          Resource which, std::int64_t limit) {
  if (which == Resource::kCpu) {
    // Fargate's own sizing lets the rarest peaks be throttled.
    const auto usual = advice.usage ? advice.usage->cpu_p95 : std::nullopt;
    if (usual <= static_cast<double>(limit)) return std::nullopt;
    return "its CPU p95 is " + format_cpu(*usual);
  }
  // A bill with no workload is the CoreDNS add-on's.
  const auto dns = bill.workload != nullptr ? dns_memory(*bill.workload, container, counts)
                                            : dns_memory(container, counts);
  if (dns && limit < dns->least_limit()) {
    return fmt::format("CoreDNS needs about {} at this cluster's size",
                       format_memory(static_cast<double>(dns->need)));
  }
  return why_too_low(advice, container, which, limit);
}

// A sentence on the first limit that the offer adds or lowers too far.
std::optional<std::string> harm_from(const Offer& offer, const Bill& bill, const Rows& rows,
                                     const ObjectCounts& counts, Resource which) {
  for (const Container& container : offer.spec.containers) {
    const Amount limit = limit_in(offer.spec, container.name, which);
    const Amount today = limit_in(bill.spec, container.name, which);
    if (!limit || (today > 0 && limit >= today)) continue;
    if (const auto why =
            why_too_little(bill, container, advice_for(container, rows), counts, which, *limit)) {
      return fmt::format("A limit of {} is too little for {}: {}.", quantity_of(which, *limit),
                         container.name, *why);
    }
  }
  return std::nullopt;
}

// The pod with the requests that its history calls for. Nothing, and `usage` says why, if any of
// them is unknown.
std::optional<PodSpec> need_of(const Bill& bill, Drop& drop, const Rows& rows) {
  PodSpec need = bill.spec;
  need.pod_level = {};
  std::vector<std::string> unknown;
  for (Container& container : need.containers) {
    if (has(bill.injected, container.name)) continue;
    const Advice& advice = advice_for(container, rows);
    if (advice.is_measured()) {
      container.resources = *advice.suggested;
    } else if (advice.fargate && advice.fargate->too_large && advice.usage) {
      drop.usage_allows = false;
      drop.usage = "Its usage fits no size.";
      return std::nullopt;
    } else if (container.role != Role::kInit ||
               !holds(drop.offer.size, {.containers = {container}})) {
      unknown.push_back(container.name);
    }
  }
  if (unknown.empty()) return need;
  drop.usage = fmt::format("There is too little history of {}.", join(unknown, ", "));
  return std::nullopt;
}

void weigh_usage(const Bill& bill, Drop& drop, const Rows& rows) {
  const Total size = drop.offer.size;
  auto need = need_of(bill, drop, rows);
  if (!need) return;
  const auto needed = billed_size(effective_request(*need));
  const std::string name = needed ? fargate_size_name(*needed) : "more than any size";
  if (holds(size, *need)) {
    drop.usage_allows = true;
    drop.usage = needed == size ? "Its usage fits that size."
                                : fmt::format("Its usage even fits {}: see snug recommend.", name);
    need->pod_level = bill.spec.pod_level;
    if (auto by_need = offer_for(bill, *need, size)) drop.offer = std::move(*by_need);
    return;
  }
  // What is held counts at today's numbers, which are not its usage.
  for (const Resource which : kResources) {
    if (const Hold* hold = hold_against(drop.offer, bill, rows, which)) {
      drop.usage = hold->reason;
      return;
    }
  }
  if (drop.offer.is_withheld()) return;
  drop.usage_allows = false;
  drop.usage = fmt::format("Its usage needs {}.", name);
}

void leave_out_first_limits(Offer& fill, const Bill& bill, const Rows& rows) {
  for (Container& container : fill.spec.containers) {
    Amount& limit = container.resources.limits.memory;
    const Amount& today = bill.spec.find(container.name)->resources.limits.memory;
    if (limit && !(today > 0) &&
        !may_get_first_limit(bill.spec, container, advice_for(container, rows), *limit)) {
      limit = today;
    }
  }
}

void weigh_quotas(Offer& offer, const Bill& bill, QuotaLedger& ledger) {
  if (bill.workload == nullptr) return;
  for (const Resource which : kResources) {
    if (const auto excess = ledger.take_raise(*bill.workload, bill.spec, offer.spec, which)) {
      take_back(offer, bill, which, excess->sentence());
    }
  }
}

}  // namespace

bool may_get_first_limit(const PodSpec& pod, const Container& container, const Advice& advice,
                         Bytes limit) {
  if (advice.suggested && advice.suggested->limits.memory.value_or(kMaxAmount) <= limit)
    return true;
  const auto running = std::ranges::count_if(
      pod.containers, [](const Container& one) { return one.role != Role::kInit; });
  return running == 1 && !why_too_low(advice, container, Resource::kMemory, limit);
}

void weigh_need(Offer& offer, const Bill& bill, const Rows& rows, const ObjectCounts& counts) {
  for (const Resource which : kResources) {
    if (const Hold* hold = hold_against(offer, bill, rows, which)) {
      take_back(offer, bill, which, hold->reason);
    } else if (const auto harm = harm_from(offer, bill, rows, counts, which)) {
      take_back(offer, bill, which, *harm);
    }
  }
}

void weigh_offers(std::span<Bill> bills, const ClusterState& state, const Settings& settings) {
  if (bills.empty()) return;
  const std::vector<Advice> advice = advise(state, settings, {.forced = Platform::kFargate});
  std::map<WorkloadKey, Rows> rows_of;
  for (const Advice& row : advice) rows_of[row.key.workload].push_back(&row);
  const ObjectCounts& counts = state.inventory().counts;
  // All the Fills must fit together, and so must all the Drops.
  QuotaLedger fills(state.all_workloads());
  QuotaLedger drops = fills;

  for (Bill& bill : bills) {
    const Rows& rows = rows_of[bill.key];
    for (const Advice* row : rows) {
      if (row->hpa)
        std::ranges::copy(row->hpa->idle_metrics, std::back_inserter(bill.idle_metrics));
    }
    if (!bill.idle_metrics.empty()) bill.fill = fill_offer(bill);
    if (bill.fill) {
      const PodSpec unweighed = bill.fill->spec;
      leave_out_first_limits(*bill.fill, bill, rows);
      weigh_need(*bill.fill, bill, rows, counts);
      weigh_quotas(*bill.fill, bill, fills);
      if (bill.fill->spec != unweighed) bill.addon.reset();
    }
    if (!bill.drop) continue;
    Drop& drop = *bill.drop;
    if (!state.history.is_absent()) {
      weigh_usage(bill, drop, rows);
      if (drop.usage_allows != true && !drop.offer.is_withheld()) {
        withhold(drop.offer, bill, drop.usage);
      }
    }
    weigh_need(drop.offer, bill, rows, counts);
    weigh_quotas(drop.offer, bill, drops);
  }
}

}  // namespace snug
