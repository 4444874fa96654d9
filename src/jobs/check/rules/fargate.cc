// Pods that Fargate bills for more than they ask, or cannot run.

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ranges>

#include "base/text.h"
#include "check/check.h"
#include "config/rule_ids.h"
#include "fargate/billing.h"
#include "kube/eks/fargate_sizes.h"

namespace snug {
namespace {

// The share of a size that counts as waste.
constexpr double kWasted = 0.25;

struct FargatePod {
  const CheckedWorkload& checked;
  PodBill bill;
  const ObjectCounts& counts;

  const Workload& workload() const { return *checked.workload; }
  // The size that history calls for.
  std::optional<Total> advised() const {
    for (const CheckedContainer& own : checked.containers) {
      if (own.advice->fargate && own.advice->is_measured()) return own.advice->fargate->suggested;
    }
    return std::nullopt;
  }
};

// A value that is mistyped has a finding of its own, and leaves the size unknown.
bool has_mistyped_value(const CheckedWorkload& pod) {
  return std::ranges::any_of(pod.containers, [](const CheckedContainer& own) {
    return std::ranges::any_of(kResources,
                               [&](Resource which) { return own.written->has_invalid(which); });
  });
}

auto for_each_pod(void (*find)(const FargatePod&, Reporter&)) {
  return [find](const RuleInput& input, Reporter& reporter) {
    for (const CheckedWorkload& pod : input.workloads) {
      if (pod.platform != Platform::kFargate || has_mistyped_value(pod)) continue;
      find({pod, pod_bill(*pod.workload), input.state.inventory().counts}, reporter);
    }
  };
}

std::string in_words(Total amounts) {
  return fmt::format("{} CPU and {}", cpu_quantity(amounts.cpu), memory_quantity(amounts.memory));
}

// The small cut that reaches a cheaper size, unless history shows that the pod needs more.
std::optional<Trim> small_trim_of(const FargatePod& pod) {
  // Where the annotation shows that the arithmetic is off, no cut is known to save.
  if (!pod.bill.size || pod.bill.size != pod.bill.calculated) return std::nullopt;
  const Total advised = largest_request(pod.advised().value_or(fargate_sizes().front()));
  Total least = after_small_cut(pod.bill.request);
  for (const Resource which : kResources) least[which] = std::max(least[which], advised[which]);
  for (const Total& size : std::views::reverse(fargate_sizes())) {
    const Total room = largest_request(size);
    if (size.cpu >= pod.bill.size->cpu || least.cpu > room.cpu || least.memory > room.memory)
      continue;
    const Total kept{std::min(pod.bill.request.cpu, room.cpu),
                     std::min(pod.bill.request.memory, room.memory)};
    return Trim{kept, *billed_size(kept)};
  }
  // A step of memory alone is cheap, so it counts only where the overhead is what tips the pod
  // over.
  least.memory = std::max(least.memory, pod.bill.request.memory - kFargateOverhead);
  return smallest_trim(pod.bill.request, least);
}

// That trim, if `fargate` would offer it too.
std::optional<Trim> jump_of(const FargatePod& pod) {
  const auto trim = small_trim_of(pod);
  if (!trim) return std::nullopt;
  Bill bill = bare_bill(pod.workload().key, pod.workload().spec, &pod.workload());
  PodSpec shares = bill.spec;
  std::vector<const Advice*> rows;
  for (const CheckedContainer& own : pod.checked.containers) {
    rows.push_back(own.advice);
    if (const auto& hpa = own.advice->hpa; hpa && pod.advised()) {
      std::ranges::copy(hpa->idle_metrics, std::back_inserter(bill.idle_metrics));
    }
    const auto entry = std::ranges::find(shares.containers, own.effective->name, &Container::name);
    if (entry != shares.containers.end() && own.advice->is_measured() && !own.advice->injected) {
      entry->resources = *own.advice->suggested;
    }
  }
  auto offer = offer_for(bill, shares, trim->size);
  if (offer) weigh_need(*offer, bill, rows, pod.counts);
  return offer && !offer->is_withheld() ? trim : std::nullopt;
}

// Where history calls for another size, that is the only one to name.
std::optional<std::string> advised_remedy(const FargatePod& pod) {
  const auto advised = pod.advised();
  if (!advised || advised == pod.bill.size) return std::nullopt;
  return fmt::format("Its usage calls for {}; 'snug recommend' gives the numbers.",
                     fargate_size_name(*advised));
}

void find_size_jump(const FargatePod& pod, Reporter& reporter) {
  const auto trim = jump_of(pod);
  if (!trim) return;
  reporter.add(
      finding_on(pod.workload(), "", {},
                 fmt::format("It requests {}, and is billed as {}.", in_words(pod.bill.request),
                             fargate_size_name(*pod.bill.size)),
                 advised_remedy(pod).value_or(fmt::format(
                     "At {}, limits too, it would be {}.{}", in_words(trim->request),
                     fargate_size_name(trim->size),
                     pod.advised() ? "" : " Only a week of history can show that this is safe."))),
      trim->size.cpu < pod.bill.size->cpu ? Severity::kWarning : Severity::kInfo);
}

std::string remedy_for_waste(const FargatePod& pod) {
  if (const auto remedy = advised_remedy(pod)) return *remedy;
  if (pod.bill.size != pod.bill.calculated) {
    return "That is what its CapacityProvisioned annotation says, and not what its requests come "
           "to. See what a new pod gets.";
  }
  return fmt::format("It can have {} for the same price.",
                     in_words(largest_request(pod.bill.size.value())));
}

void find_waste(const FargatePod& pod, Reporter& reporter) {
  if (!pod.bill.size || jump_of(pod)) return;
  // A ceiling or a LimitRange can keep the advice itself from filling the size.
  if (pod.advised() &&
      std::ranges::none_of(pod.checked.containers,
                           [](const CheckedContainer& own) { return own.advice->changes(); })) {
    return;
  }
  const Total room = largest_request(*pod.bill.size);
  std::vector<std::string> unused;
  for (const Resource which : kResources) {
    const std::int64_t spare = room[which] - pod.bill.request[which];
    // No request at all has a finding of its own.
    if (pod.bill.request[which] == 0 || spare < kWasted * room[which]) continue;
    unused.push_back(format_amount(which, spare) +
                     (which == Resource::kCpu ? " CPU" : " of memory"));
  }
  if (unused.empty()) return;
  reporter.add(finding_on(pod.workload(), "", {},
                          fmt::format("It is billed as {}, and leaves {} unrequested.",
                                      fargate_size_name(*pod.bill.size), join(unused, " and ")),
                          remedy_for_waste(pod)));
}

void find_too_large(const FargatePod& pod, Reporter& reporter) {
  if (pod.bill.size) return;
  reporter.add(finding_on(
      pod.workload(), "", {},
      fmt::format("It requests {}, and the largest size holds {}.", in_words(pod.bill.request),
                  in_words(largest_request(fargate_sizes().back())))));
}

void find_cpu_limit_above_request(const ContainerInput& at, Reporter& reporter) {
  const Resources& own = at.resources();
  if (at.pod.platform != Platform::kFargate || !own.requests.cpu) return;
  if (own.limits.cpu <= own.requests.cpu) return;
  reporter.add(finding_on(
      at, ValueName{Resource::kCpu, true},
      fmt::format(
          "Its CPU limit is {}{}, and its request {}.", cpu_quantity(*own.limits.cpu),
          at.own.limit_from.cpu == ValueSource::kLimitRange ? ", from a LimitRange's default" : "",
          cpu_quantity(*own.requests.cpu))));
}

}  // namespace

std::vector<Rule> fargate_rules() {
  return {
      {{rule_id::kFargateWaste, "Fargate", Severity::kInfo,
        "A pod on Fargate leaves a quarter or more of its billed CPU or memory unrequested, and "
        "has no fargate-size-jump.",
        "The whole size is paid for, and a container with a limit cannot use the rest.",
        "Raise requests and limits to all that the size holds."},
       for_each_pod(find_waste)},
      {{rule_id::kFargateSizeJump, "Fargate", Severity::kWarning,
        "Cutting at most 10% of a pod's CPU and 25% of its memory reaches a size with fewer vCPUs, "
        "and history, if any, allows it. If at most 256Mi saves a step of memory alone, this is "
        "info.",
        "Fargate adds 256Mi and rounds up, so a request just past a size pays for the next one.",
        "Lower requests and limits to what the smaller size holds, if usage allows."},
       for_each_pod(find_size_jump)},
      {{"fargate-too-large", "Fargate", Severity::kError,
        "A pod on Fargate requests more than the largest size holds.", "It stays Pending.",
        "Lower its requests, or run it on nodes."},
       for_each_pod(find_too_large)},
      {{rule_id::kFargateCpuLimit, "Fargate", Severity::kWarning,
        "A container on Fargate has a CPU limit above its request.",
        "Fargate sizes the pod by its requests, so a higher limit buys nothing, and it can keep "
        "the container from starting.",
        "Make the CPU request and limit equal."},
       for_each_container(find_cpu_limit_above_request)},
  };
}

}  // namespace snug
