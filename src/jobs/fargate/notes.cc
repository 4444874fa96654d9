#include "fargate/notes.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "fargate/billing.h"
#include "kube/eks/fargate_sizes.h"
#include "kube/pod_math.h"

namespace snug {
namespace {

using enum Reason::Kind;
using Reasons = std::vector<Reason>;

std::string format_request(Total request) {
  return fmt::format("{} CPU with {}", cpu_quantity(request.cpu), memory_quantity(request.memory));
}

void note_cliff(const Bill& bill, Total size, Reasons& notes) {
  const Total request = bill.request;
  const Total by_cpu = billed_size({request.cpu, 0}).value();
  const Total by_memory = billed_size({0, request.memory}).value();
  const auto without_overhead = billed_size({request.cpu, request.memory - kFargateOverhead});
  const auto with_less_cpu = billed_size({after_small_cut(request).cpu, request.memory});
  const std::string billed =
      fmt::format("{} is billed as {}", format_request(request), fargate_size_name(size));
  if (size.cpu > by_cpu.cpu) {
    notes.push_back({kCaution, "cliff",
                     billed + ": with the 256Mi that Fargate adds, no size with less CPU has that "
                              "much memory."});
  } else if (size.cpu > by_memory.cpu && with_less_cpu->cpu < size.cpu) {
    notes.push_back(
        {kCaution, "cliff",
         fmt::format("{}: its CPU is just over {}.", billed, cpu_quantity(with_less_cpu->cpu))});
  } else if (without_overhead != size) {
    notes.push_back({kNote, "tipped by 256Mi",
                     billed + ": the 256Mi that Fargate adds tips it into that size."});
  }
}

void note_init_containers(const Bill& bill, Total size, Reasons& notes) {
  PodSpec running = bill.spec;
  std::erase_if(running.containers, [](const Container& one) { return one.role == Role::kInit; });
  const Total smaller = billed_size(effective_request(running)).value();
  if (smaller == size) return;
  notes.push_back({kCaution, "init sets the size",
                   fmt::format("An init container sets the size for the pod's whole life. The "
                               "others would fit {}.",
                               fargate_size_name(smaller))});
}

void note_pods(const Bill& bill, const std::vector<const Pod*>& pods, Reasons& notes) {
  int waiting = 0;
  int other_size = 0;
  for (const Pod* pod : pods) {
    if (!pod->is_active() || bill.what_if) continue;
    if (!has_fargate_machine(*pod)) {
      ++waiting;
    } else if (pod_bill(*pod, *bill.workload).size != bill.size) {
      ++other_size;
    }
  }
  if (other_size > 0) {
    notes.push_back(
        {kNote, "mixed sizes",
         fmt::format("The sums count {} of another size.", count_of(other_size, "pod"))});
  }
  if (waiting > 0 && bill.size) {
    notes.push_back(
        {kNote, "Pending",
         fmt::format("The sums leave out {} with no machine yet.", count_of(waiting, "pod"))});
  }
  if (bill.charges.finished_pods > 0) {
    notes.push_back({kCaution, "finished pods",
                     fmt::format("Fargate goes on billing {} until deletion. Set "
                                 "ttlSecondsAfterFinished on the Job.",
                                 count_of(bill.charges.finished_pods, "finished pod"))});
  }
}

// A value that is not read counts as no request, which would pass for a small bill.
void note_flaws(const PodSpec& spec, Reasons& notes) {
  const auto add = [&](const std::vector<Flaw>& flaws) {
    for (const Flaw& flaw : flaws) {
      notes.push_back({kDanger, "mistyped",
                       flaw.message + " The size shown may not be the one that was meant."});
    }
  };
  add(spec.flaws);
  for (const Container& container : spec.containers) add(container.flaws);
}

void note_what_if(const Bill& bill, Reasons& notes) {
  if (bill.spec.placement.claims_volumes) {
    notes.push_back({kCaution, "volumes",
                     "It claims a volume. Fargate mounts only EFS that is provisioned statically, "
                     "and no EBS."});
  }
  const PodTemplate* written = bill.workload != nullptr ? bill.workload->pod_template : nullptr;
  if (written != nullptr && lower(written->annotations[kComputeType]) == "ec2") {
    notes.push_back({kCaution, "kept on EC2",
                     "The annotation eks.amazonaws.com/compute-type: ec2 keeps it off Fargate."});
  }
}

}  // namespace

Reasons notes_on(const Bill& bill, const std::vector<const Pod*>& pods, const FargateScan& scan) {
  Reasons notes;
  if (!bill.size) {
    notes.push_back(
        {kDanger, "too large",
         fmt::format("{} fits no Fargate size, so the pod stays Pending. The most is {}.",
                     format_request(bill.request),
                     format_request(largest_request(fargate_sizes().back())))});
  } else if (bill.size != bill.calculated) {
    notes.push_back(
        {kCaution, "annotation differs",
         fmt::format(
             "Its CapacityProvisioned annotation says {}, and its requests come to {}. The "
             "annotation is what is billed.",
             fargate_size_name(*bill.size),
             bill.calculated ? fargate_size_name(*bill.calculated) : "more than any size")});
  } else {
    note_cliff(bill, *bill.size, notes);
    note_init_containers(bill, *bill.size, notes);
  }
  note_flaws(bill.spec, notes);
  note_pods(bill, pods, notes);
  if (bill.what_if) note_what_if(bill, notes);
  if (bill.size && bill.is_between_runs() && scan.rates) {
    notes.push_back(
        {kNote, "billed while it runs",
         fmt::format("No pod is running. One costs {:.3g} {} an hour.",
                     *scan.monthly(*bill.size) / kHoursInMonth, scan.pricing.currency)});
  }
  std::ranges::stable_sort(notes, {}, &Reason::kind);
  return notes;
}

}  // namespace snug
