#pragma once

#include <span>

#include "dns/setup.h"
#include "fix/pod_plan.h"

// The steps of planning one workload, in the order that plan.cc runs them.
namespace snug {

constexpr const char* kWhyNoCpuLimit = "A CPU limit pauses it even when the node is idle.";

// These move numbers.
void start_from_addon(PodPlan& pod, const DnsSetup& setup);
void freeze_unsafe_values(PodPlan& pod);
void take_advice(PodPlan& pod, bool is_defined_twice);
void spell_out_requests(PodPlan& pod);
void remove_cpu_limits(PodPlan& pod);
void give_dns_memory(PodPlan& pod, const DnsSetup& setup);

// These take some of that back.
void leave_to_vpas(PodPlan& pod);
void keep_memory_limits(PodPlan& pod);
void keep_guaranteed(PodPlan& pod);
void cap_reductions(PodPlan& pod);
void keep_limits_above_requests(PodPlan& pod);

void fill_fargate_size(PodPlan& pod);

// The first refusal by admission that comes of moving this resource.
std::optional<std::string> refusal_by(const PodPlan& pod, Resource which);

// These take back all that moves of a resource.
void keep_autoscaler_triggers(PodPlan& pod);
void avoid_refusals(PodPlan& pod);
// For all workloads at once.
void respect_quotas(std::span<PodPlan> pods);

// The changes that go with a pod's final numbers. Each names the containers that it is tied to.
struct TiedChange {
  Change change;
  std::vector<const ContainerPlan*> containers;
};
std::vector<TiedChange> move_targets(const PodPlan& pod);
// `pod` is null if the VPA's target was not read. Nothing if there is nothing to change.
std::optional<TiedChange> fix_vpa(const Vpa& vpa, const PodPlan* pod, const FixChoice& choice,
                                  std::vector<HeldBack>& held_back);

bool is_served_by(const DnsSetup& setup, const Workload& workload);
// Whether changes go to the EKS add-on's values, and not to the Deployment.
bool is_edited_as_addon(const DnsSetup& setup, const Meta& deployment);
// Adds to the plan, which holds the changes to the server's resources already.
void fix_dns(const DnsSetup& setup, const FixChoice& choice, FixPlan& plan, Warnings& warnings);

}  // namespace snug
