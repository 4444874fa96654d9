#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "kube/workload.h"

namespace snug {

// Whether the quota's scopes take in this pod. Nothing if that cannot be told.
std::optional<bool> counts_pod(const Quota& quota, const PodSpec& pod);

// What one admitted pod takes of a quota.
Resources quota_charge(const PodSpec& pod);

struct QuotaExcess {
  const Quota* quota = nullptr;
  ValueName value;
  double needed = 0;

  // Whole sentences, with the next step.
  std::string sentence() const;
};

// What the workloads of a cluster take of its quotas.
class QuotaLedger {
 public:
  // It starts with these counted as they are today.
  explicit QuotaLedger(std::span<const Workload> workloads = {}) {
    for (const Workload& workload : workloads) count(workload, workload.spec);
  }

  // All replicas of a workload that keeps running, as pods of this admitted spec.
  void count(const Workload& workload, const PodSpec& pod);

  // Where what was counted is more than a quota allows.
  std::vector<QuotaExcess> excesses() const;

  // Takes room for what rises from `before` to `after`, or else takes none and says why. A cut
  // elsewhere makes no room, since nothing says which rollout comes first. `most_pods` is what an
  // autoscaler was seen to run.
  std::optional<QuotaExcess> take_raise(const Workload& workload, const PodSpec& before,
                                        const PodSpec& after, Resource which, int most_pods = 0);

 private:
  struct Account {
    std::set<WorkloadKey> counted;  // Files may define a workload twice, and it runs once.
    std::array<double, kValueNames.size()> amounts{};
    std::array<double, kValueNames.size()> raises{};
  };
  std::map<const Quota*, Account> accounts_;
};

}  // namespace snug
