#include "sizing/offer_usage.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "kube/pod_math.h"
#include "model/fargate_size.h"
#include "platform/fargate.h"
#include "platform/fargate_bill.h"
#include "sizing/advise.h"
#include "sizing/known_need.h"

namespace snug {
namespace {

using AdviceByKey = std::map<ContainerKey, const Advice*>;

const Advice* advice_for(const Bill& bill, const Container& container, const AdviceByKey& rows) {
  const auto found = rows.find({bill.key, container.name});
  return found != rows.end() ? found->second : nullptr;
}

bool holds(Total size, const PodSpec& spec) {
  const Total request = effective_request(spec);
  const Total room = largest_request(size);
  return request.cpu <= room.cpu && request.memory <= room.memory;
}

void weigh_drop(Bill& bill, Drop& drop, const AdviceByKey& rows) {
  const Total size = drop.offer.size;
  PodSpec need = bill.spec;
  need.pod_level = {};
  std::vector<std::string> unknown;
  for (Container& container : need.containers) {
    if (has(bill.injected, container.name)) continue;
    const Advice* advice = advice_for(bill, container, rows);
    if (advice != nullptr && advice->is_measured()) {
      container.resources = *advice->suggested;
    } else if (advice != nullptr && advice->fargate && advice->fargate->too_large &&
               advice->usage) {
      drop.usage_allows = false;
      drop.usage = "Its usage fits no size.";
      return;
    } else if (container.role != Role::kInit || !holds(size, {.containers = {container}})) {
      unknown.push_back(container.name);
    }
  }
  if (!unknown.empty()) {
    drop.usage = fmt::format("There is too little history of {}.", join(unknown, ", "));
    return;
  }

  const auto needed = billed_size(effective_request(need));
  const std::string name = needed ? fargate_size_name(*needed) : "more than any size";
  drop.usage_allows = holds(size, need);
  if (!*drop.usage_allows) {
    drop.usage = fmt::format("Its usage needs {}.", name);
    return;
  }
  drop.usage = needed == size ? "Its usage fits that size."
                              : fmt::format("Its usage even fits {}: see snug recommend.", name);
  need.pod_level = bill.spec.pod_level;
  if (auto by_need = offer_for(bill, need, size)) drop.offer = std::move(*by_need);
}

void weigh_limits(const Bill& bill, Offer& offer, const AdviceByKey& rows) {
  for (const Container& container : offer.spec.containers) {
    const Advice* advice = advice_for(bill, container, rows);
    const Amount limit = container.resources.limits.memory;
    if (advice == nullptr || !limit || limit == advice->current.limits.memory) continue;
    if (const auto why = why_too_low(*advice, container, Resource::kMemory, *limit)) {
      offer.cautions.insert(offer.cautions.begin(),
                            {Reason::Kind::kDanger, "too little memory",
                             fmt::format("{} is too little for {}: {}.", memory_quantity(*limit),
                                         container.name, *why)});
    }
  }
}

}  // namespace

void weigh_offers(std::span<Bill> bills, const Estate& estate, const Settings& settings) {
  const std::vector<Advice> advice = advise(estate, settings, {.forced = Platform::kFargate});
  AdviceByKey rows;
  for (const Advice& row : advice) rows.emplace(row.key, &row);
  for (Bill& bill : bills) {
    if (bill.fill) weigh_limits(bill, *bill.fill, rows);
    if (!bill.drop) continue;
    weigh_drop(bill, *bill.drop, rows);
    weigh_limits(bill, bill.drop->offer, rows);
  }
}

}  // namespace snug
