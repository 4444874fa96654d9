#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "cost/reach.h"
#include "fargate/billing.h"
#include "kube/admission.h"
#include "kube/eks/fargate_fill.h"
#include "kube/eks/fargate_sizes.h"
#include "kube/hpa_targets.h"

namespace snug {
namespace {

// Calls `visit` with each `resources` block of the offered pod, and today's.
void for_each_block(auto& offered, const PodSpec& today, auto visit) {
  visit(offered.pod_level, today.pod_level);
  for (auto& container : offered.containers) {
    visit(container.resources, today.find(container.name)->resources);
  }
}

std::span<const Hpa* const> hpas_of(const Bill& bill) {
  return bill.workload != nullptr ? bill.workload->hpas : std::span<const Hpa* const>();
}

// Limits equal requests here, so usage cannot pass 100%, whether or not the target is moved.
void mind_autoscalers(Offer& offer, const Bill& bill) {
  for_each_target(hpas_of(bill), [&](const Hpa& hpa, const ResourceMetric& metric) {
    const std::string target = fmt::format("the {} target of {}, {}%", name_of(metric.resource),
                                           hpa.meta.name, *metric.percent);
    const Amount request = metric_request(metric, offer.spec);
    // For one that idles, the advice says how much room today's load needs.
    if (request && !has(bill.idle_metrics, &metric) &&
        *request < least_request(metric, bill.spec, true)) {
      take_back(offer, bill, metric.resource,
                fmt::format("With less, no target that pods can reach would scale out at the same "
                            "load as {}.",
                            target));
    } else if (*metric.percent > kHighestTarget) {
      take_back(offer, bill, metric.resource,
                fmt::format("With limits equal to requests, pods could not pass {}. 'snug fix' "
                            "moves both together.",
                            target));
    }
  });
}

void mind_admission(Offer& offer, const Bill& bill) {
  if (bill.workload == nullptr) return;
  for (const Resource which : kResources) {
    if (const auto refusal = new_refusal(bill.spec, offer.spec, *bill.workload, which)) {
      take_back(offer, bill, which, "Its pods would be refused. " + refusal->message);
    }
  }
}

void add_cautions(Offer& offer, const Bill& bill) {
  offer.cautions.clear();
  if (offer.is_withheld()) return;
  for (const Resource which : kResources) {
    if (offer.kept_because[which].empty()) continue;
    offer.cautions.push_back(
        {Reason::Kind::kCaution, fmt::format("{} stays", name_of(which)),
         fmt::format("Its {} stays as it is. {}", name_of(which), offer.kept_because[which])});
  }
  for_each_target(hpas_of(bill), [&](const Hpa& hpa, const ResourceMetric& metric) {
    const TargetMove move =
        target_after(metric, bill.spec, offer.spec, true, has(bill.idle_metrics, &metric));
    if (move.percent == metric.percent) return;
    offer.cautions.push_back({Reason::Kind::kCaution,
                              fmt::format("HPA target {}% to {}%", *metric.percent, move.percent),
                              fmt::format("Move the {} target of {} from {}% to {}%, {}",
                                          name_of(metric.resource), hpa.meta.name, *metric.percent,
                                          move.percent, why_target_moves(metric, move))});
  });
  if (bill.workload != nullptr && obstacle_to(*bill.workload) == Obstacle::kVpa) {
    offer.cautions.push_back({Reason::Kind::kCaution, "VPA", "A VPA may rewrite these requests."});
  }
}

Offer checked_offer(const Bill& bill, PodSpec spec, Total size) {
  Offer offer{.size = size, .spec = std::move(spec)};
  mind_autoscalers(offer, bill);
  mind_admission(offer, bill);
  add_cautions(offer, bill);
  return offer;
}

}  // namespace

std::optional<Offer> offer_for(const Bill& bill, const PodSpec& shares, Total size) {
  auto filled = fill(shares, size, bill.injected);
  if (!filled) return std::nullopt;
  return checked_offer(bill, std::move(*filled), size);
}

std::optional<Offer> fill_offer(const Bill& bill) {
  if (!bill.size || bill.size != bill.calculated) return std::nullopt;
  auto filled = fill(bill.spec, *bill.size, bill.injected);
  if (!filled) return std::nullopt;
  for_each_block(*filled, bill.spec, [](Resources& offered, const Resources& today) {
    offered.limits.memory = std::max(offered.limits.memory, today.limits.memory);
  });
  return checked_offer(bill, std::move(*filled), *bill.size);
}

void take_back(Offer& offer, const Bill& bill, Resource which, const std::string& why) {
  bool moved = false;
  for_each_block(offer.spec, bill.spec, [&](Resources& offered, const Resources& today) {
    const Resources before = offered;
    offered.requests[which] = today.requests[which];
    offered.limits[which] = today.limits[which];
    moved = moved || offered != before;
  });
  if (!moved) return;
  offer.kept_because[which] = why;
  if (offer.spec == bill.spec || pod_bill(offer.spec).size != offer.size) {
    withhold(offer, bill, why);
  }
  add_cautions(offer, bill);
}

void withhold(Offer& offer, const Bill& bill, const std::string& why) {
  offer = {.size = offer.size, .spec = bill.spec, .withheld = why};
}

}  // namespace snug
