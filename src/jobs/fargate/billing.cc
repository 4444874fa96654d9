#include "fargate/billing.h"

#include <algorithm>

#include "fargate/notes.h"
#include "fargate/offer.h"
#include "kube/eks/fargate_fill.h"
#include "kube/eks/fargate_sizes.h"
#include "kube/pod_math.h"

namespace snug {
namespace {

Total waste_in(Total size, Total request) {
  const Total room = largest_request(size);
  return {std::max<Millicores>(room.cpu - request.cpu, 0),
          std::max<Bytes>(room.memory - request.memory, 0)};
}

Total times(Total amounts, int count) { return {amounts.cpu * count, amounts.memory * count}; }

Charges charges_for(int pods, Total size, Total request) {
  return {
      .pods = pods, .billed = times(size, pods), .wasted = times(waste_in(size, request), pods)};
}

// Each pod counts at its own size, since those of one workload differ during a rollout.
void charge_pods(Bill& bill, const std::vector<const Pod*>& pods) {
  for (const Pod* pod : pods) {
    const PodBill own = pod_bill(*pod, *bill.workload);
    const auto& size = own.size;
    if (!size || pod->deleting || !has_fargate_machine(*pod)) continue;
    if (!pod->finished) {
      bill.charges.add(charges_for(1, *size, own.request));
    } else if (bill.workload->is_batch || pod->meta.owner.empty()) {
      bill.charges.add({.finished_pods = 1, .finished_billed = *size});
    }
  }
}

std::optional<Drop> drop_for(const Bill& bill, const FargateScan& scan) {
  // What no edit of the template can trim.
  PodSpec fixed{.containers = bill.spec.containers, .overhead = bill.spec.overhead};
  for (Container& container : fixed.containers) {
    if (std::ranges::count(bill.injected, container.name) > 0) continue;
    Amounts& requests = container.resources.requests;
    requests = {std::min<Amount>(requests.cpu, 1), std::min<Amount>(requests.memory, kMi)};
  }
  const auto trim = smallest_trim(bill.request, effective_request(fixed));
  if (!trim) return std::nullopt;
  if (bill.size && (trim->size == bill.size || trim->size.cpu > bill.size->cpu ||
                    trim->size.memory > bill.size->memory)) {
    return std::nullopt;
  }
  auto offer = offer_for(bill, bill.spec, trim->size);
  if (!offer) return std::nullopt;
  Drop drop{.request = trim->request, .offer = std::move(*offer)};
  if (bill.size && !bill.is_between_runs()) {
    const Total after = times(trim->size, bill.charges.pods);
    drop.saving = scan.monthly(
        {bill.charges.billed.cpu - after.cpu, bill.charges.billed.memory - after.memory});
  }
  return drop;
}

void add_offers(Bill& bill, const FargateScan& scan) {
  if (bill.size) bill.wasted = waste_in(*bill.size, bill.request);
  bill.fill = fill_offer(bill);
  bill.drop = drop_for(bill, scan);
}

}  // namespace

bool has_fargate_machine(const Pod& pod) { return !pod.node.empty() || provisioned_size(pod); }

Bill bare_bill(const Workload& workload) {
  return bare_bill(workload.key, workload.spec, &workload);
}

Bill bare_bill(const WorkloadKey& key, const PodSpec& spec, const Workload* workload) {
  const PodBill pod = workload != nullptr ? pod_bill(*workload, spec) : pod_bill(spec);
  return {
      .key = key,
      .workload = workload,
      .replicas = workload != nullptr ? workload->replicas : 0,
      .what_if = true,
      .spec = spec,
      .injected = workload != nullptr ? injected_containers(*workload) : std::vector<std::string>(),
      .request = pod.request,
      .size = pod.size,
      .calculated = pod.calculated,
      .annotated = pod.annotated};
}

Bill bill_of(const Workload& workload, const std::vector<const Pod*>& pods,
             const FargateScan& scan) {
  Bill bill = bare_bill(workload);
  // A pod in a manifest can name a profile, and has still never run.
  bill.what_if = std::ranges::none_of(
      pods, [](const Pod* pod) { return has_fargate_machine(*pod) || pod->meta.is_stored(); });
  if (!bill.what_if) {
    charge_pods(bill, pods);
  } else if (bill.size) {
    const auto running = static_cast<int>(std::ranges::count_if(workload.pods, &Pod::is_active));
    bill.charges =
        charges_for(workload.is_batch ? running : bill.replicas, *bill.size, bill.request);
  }
  add_offers(bill, scan);
  bill.notes = notes_on(bill, pods, scan);
  return bill;
}

Bill bill_of(const WorkloadKey& key, const PodSpec& spec, int replicas, const FargateScan& scan) {
  Bill bill = bare_bill(key, spec, nullptr);
  bill.replicas = replicas;
  if (bill.size) bill.charges = charges_for(replicas, *bill.size, bill.request);
  add_offers(bill, scan);
  bill.notes = notes_on(bill, {}, scan);
  return bill;
}

}  // namespace snug
