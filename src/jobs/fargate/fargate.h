#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "config/catalogue.h"
#include "config/platform.h"
#include "config/settings.h"
#include "kube/eks/addon.h"
#include "kube/labels.h"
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

struct UnsupportedWorkload {
  WorkloadKey key;
  std::vector<std::string> reasons;  // Each a few words: "hostNetwork".
};

// The result of `fargate`.
struct FargateScan {
  std::vector<Bill> bills;
  std::vector<UnsupportedWorkload> cannot_run;
  int elsewhere = 0;  // Workloads in scope that are not on Fargate, or that no profile selects.
  std::optional<Rates> rates;
  std::string region;
  Pricing pricing;

  std::optional<double> monthly(Total amounts) const {
    if (!rates) return std::nullopt;
    return hourly_cost({amounts.cpu, amounts.memory}, *rates) * kHoursInMonth;
  }
};

// One selector of a Fargate profile. `*` and `?` work in the namespace, and in keys and values.
struct ProfileSelector {
  std::string ns;
  Labels labels;       // All must match.
  std::string region;  // Of its cluster, if the file says.

  bool selects(const std::string& pod_namespace, const Labels& pod_labels) const;
};

// From what `aws eks describe-fargate-profile` or `eksctl get fargateprofile` prints, or from
// eksctl's ClusterConfig, in JSON or YAML. Throws Error unless there is a selector.
std::vector<ProfileSelector> read_fargate_profiles(const std::string& text,
                                                   const std::string& file);

// Bills the workloads in scope that are on Fargate. It asks "what if?" of those that `profiles`
// select or, with no profiles, of all that were read from files. The costliest waste comes first.
FargateScan scan_fargate(const ClusterState& state, const PlatformChoice& platform,
                         const Prices& prices, const std::vector<ProfileSelector>& profiles = {});

// Selectors match exactly, so a mistyped one would leave workloads out without a word.
void warn_of_idle_selectors(const std::vector<ProfileSelector>& profiles, const ClusterState& state,
                            Warnings& warnings);

// Takes back from each offer what could do harm, and keeps their raises within the quotas. With
// history, a Drop stands only if its size holds what `advise` would give the pod on Fargate, and is
// then shared by need.
void weigh_offers(std::span<Bill> bills, const ClusterState& state, const Settings& settings);

}  // namespace snug
