#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/eks/addon_snippets.h"
#include "sizing/advice.h"

// What Fargate bills. Money is for a month, and is nothing where the price is unknown.
namespace snug {

// Resources that take up all of one size.
struct Offer {
  Total size;
  PodSpec spec;
  std::vector<Reason> cautions;
  // Sentences on what could do harm: why one resource is as it is today, and why all of `spec` is.
  PerResource<std::string> kept_because;
  std::string withheld;

  bool is_withheld() const { return !withheld.empty(); }
};

// The smallest trim that reaches a cheaper size, or any size for a pod that is too large.
struct Drop {
  Total request;  // The pod's, after the trim and before the size is filled.
  Offer offer;
  std::optional<double> saving;
  std::optional<bool> usage_allows;  // Nothing without enough history.
  std::string usage;                 // The same as a sentence.

  // With no history it shows what a trim would save, and is not to be applied.
  bool is_provisional() const { return !offer.is_withheld() && usage_allows != true; }
};

// Of some pods together. They add up.
struct Charges {
  int pods = 0;
  Total billed;
  Total wasted;           // Billed, less the overhead, less requested.
  int finished_pods = 0;  // Not among `pods`.
  Total finished_billed;

  void add(const Charges& other) {
    pods += other.pods;
    finished_pods += other.finished_pods;
    for (const Resource which : kResources) {
      billed[which] += other.billed[which];
      wasted[which] += other.wasted[which];
      finished_billed[which] += other.finished_billed[which];
    }
  }
};

// One workload. It points into a ClusterState.
struct Bill {
  WorkloadKey key;
  const Workload* workload = nullptr;  // Null for an add-on that is known by its values alone.
  int replicas = 0;
  bool what_if = false;  // None of its pods is on Fargate.

  // Of one pod.
  PodSpec spec;
  std::vector<std::string> injected;
  Total request;
  std::optional<Total> size;        // Nothing if none holds it.
  std::optional<Total> calculated;  // The annotation outranks it.
  bool annotated = false;
  std::optional<Total> wasted;
  std::vector<const ResourceMetric*> idle_metrics;  // As in HpaAdvice.

  Charges charges;
  std::optional<Offer> fill;
  std::optional<Drop> drop;
  std::vector<Reason> notes;
  std::optional<AddonUpdate> addon;  // The CoreDNS add-on's values that fill its size.

  bool is_between_runs() const {
    return workload != nullptr && workload->is_batch && charges.pods == 0;
  }
};

struct Unfit {
  WorkloadKey key;
  std::vector<std::string> reasons;  // Each a few words: "hostNetwork".
};

// The result of `fargate`.
struct FargateScan {
  std::vector<Bill> bills;
  std::vector<Unfit> cannot_run;
  int elsewhere = 0;  // Workloads in scope that are not on Fargate, or that no profile selects.
  std::optional<Rates> rates;
  std::string region;
  Pricing pricing;

  std::optional<double> monthly(Total amounts) const {
    if (!rates) return std::nullopt;
    return hourly_cost({amounts.cpu, amounts.memory}, *rates) * kHoursInMonth;
  }
};

}  // namespace snug
