#pragma once

#include <string>
#include <vector>

#include "check/checked.h"
#include "fix/choice.h"

namespace snug {

// Why one value moves.
struct FixMotive {
  std::string rule;  // As --only takes it.
  std::string why;   // A sentence.
};

// One container while the steps work on it. `today` and `next` are as a new pod would get them.
struct ContainerPlan {
  const CheckedContainer* own = nullptr;
  Resources written;
  Resources today;
  Resources next;
  PerResource<FixMotive> request_motive;
  PerResource<FixMotive> limit_motive;
  PerResource<bool> frozen;      // No step moves it.
  PerResource<bool> spells_out;  // Its request is written, even if it stays the same.
  PerResource<bool> capped;

  const Advice& advice() const { return *own->advice; }
  const Container& container() const { return *own->effective; }
  const std::string& name() const { return container().name; }
  // Whether history or a kill gave its number.
  bool is_measured(Resource which) const;
  bool moves(Resource which) const;
  void set_request(Resource which, Amount amount, FixMotive motive);
  void set_limit(Resource which, Amount amount, FixMotive motive);
  void undo(Resource which);
};

// One workload while the steps work on it.
struct PodPlan {
  PodPlan(const FixChoice& chosen, const CheckedWorkload& pod);

  const FixChoice& choice;
  const CheckedWorkload& checked;
  const Workload& workload;
  std::vector<ContainerPlan> containers;
  std::vector<Finding> findings;  // Today's, that the policy lets stand.
  std::vector<HeldBack> held_back;

  bool on_fargate() const { return checked.platform == Platform::kFargate; }
  // Whether --only and the policy allow the rule's fix. A null `own` is the whole pod.
  bool may_fix(std::string_view rule, const ContainerPlan* own) const;
  bool is_muted(std::string_view rule, const ContainerPlan* own) const;
  // Whether --only takes the rule, and it has a finding.
  bool must_fix(std::string_view rule, const ContainerPlan* own) const;
  void hold(const ContainerPlan* own, std::string rule, std::string reason);
  // Takes back what moves of this resource, and says why.
  void undo(ContainerPlan& own, Resource which, const std::string& reason);

  PodSpec spec(Resources ContainerPlan::*when) const;
  // The least that must be written for a new pod to get `next`.
  Resources to_write(const ContainerPlan& own) const;
  // What the rules about one workload find, with `next` written.
  std::vector<Finding> findings_after() const;
};

}  // namespace snug
