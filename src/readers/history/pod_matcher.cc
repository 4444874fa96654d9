#include "history/pod_matcher.h"

#include "base/text.h"

namespace snug {
namespace {

// The API server adds five random characters to at most 58 of a `generateName`.
constexpr std::size_t kRandomLength = 5;
constexpr std::size_t kMaxPrefixLength = 58;
constexpr std::size_t kMaxHashLength = 10;
// Stands for the kind of any operator's resource.
constexpr std::string_view kCustom = "*";

// Kubernetes leaves out vowels and the digits that look like them, so that no word is spelled.
bool is_random(std::string_view text) {
  return text.find_first_not_of("bcdfghjklmnpqrstvwxz2456789") == std::string_view::npos;
}

bool is_hash(std::string_view text) {
  return text.size() >= 6 && text.size() <= kMaxHashLength && is_random(text);
}

// A CronJob names its Jobs by Unix minutes, and did by seconds before 1.21.
bool is_schedule_time(std::string_view text) {
  return is_digits(text) && (text.size() == 8 || text.size() == 10);
}

bool is_index(std::string_view text) { return is_digits(text) && text.size() <= 5; }

bool is_custom(std::string_view kind) {
  return !is_intermediate(kind) && !is_one_of(kind, {"Deployment", "StatefulSet", "DaemonSet",
                                                     "CronJob", "Rollout", "Pod", kStaticPod});
}

struct LastPart {
  std::string_view stem;
  std::string_view part;
};

LastPart split_last(std::string_view name) {
  const auto dash = name.rfind('-');
  if (dash == std::string_view::npos) return {};
  return {name.substr(0, dash), name.substr(dash + 1)};
}

}  // namespace

std::span<const Workload> workloads_in(std::span<const Workload> all, const std::string& ns) {
  return std::ranges::equal_range(
      all, ns, {}, [](const Workload& workload) -> const std::string& { return workload.key.ns; });
}

PodMatcher::PodMatcher(std::span<const Workload> namespace_workloads) {
  const WorkloadKey* previous = nullptr;
  for (const Workload& workload : namespace_workloads) {
    // Two definitions of one workload share one history.
    if (previous != nullptr && *previous == workload.key) continue;
    previous = &workload.key;
    const auto add_prefix = [&](const std::string& prefix) {
      Matches& users = prefixes_[prefix.substr(0, kMaxPrefixLength)];
      if (!has(users, &workload)) users.push_back(&workload);
    };
    const WorkloadKey& key = workload.key;
    by_name_.emplace(key.name, &workload);
    if (key.kind == "DaemonSet" || is_intermediate(key.kind)) add_prefix(key.name + "-");
    for (const Controller* child : workload.children) {
      children_[{child->meta.kind, child->meta.name}] = &workload;
      add_prefix(child->meta.name + "-");
    }
    for (const Pod* pod : workload.pods) {
      live_pods_[pod->meta.name] = &workload;
      // Bare pods that share a prefix are separate workloads, and a StatefulSet's end in a number.
      if (!pod->name_prefix.empty() && !is_one_of(key.kind, {"Pod", "StatefulSet"})) {
        add_prefix(pod->name_prefix);
      }
    }
  }
}

void PodMatcher::record_owner(const Reference& object, const Reference& owner, bool is_controller) {
  Reference& known = owners_[object];
  if (known.empty() || is_controller) known = owner;
}

const Workload* PodMatcher::named(std::string_view name,
                                  std::initializer_list<std::string_view> kinds) const {
  for (auto [entry, end] = by_name_.equal_range(name); entry != end; ++entry) {
    const std::string& kind = entry->second->key.kind;
    if (has(kinds, kind) || (has(kinds, kCustom) && is_custom(kind))) return entry->second;
  }
  return nullptr;
}

const Workload* PodMatcher::by_owner(const Reference& owner) const {
  if (const Workload* workload = named(owner.name, {owner.kind})) return workload;
  if (const auto child = children_.find(owner); child != children_.end()) return child->second;
  if (!is_intermediate(owner.kind)) return nullptr;
  if (const auto above = owners_.find(owner); above != owners_.end()) {
    return named(above->second.name, {above->second.kind});
  }
  const auto [stem, part] = split_last(owner.name);
  if (owner.kind == "ReplicaSet") {
    return is_hash(part) ? named(stem, {"Deployment", "Rollout"}) : nullptr;
  }
  if (owner.kind == "Job" && is_schedule_time(part)) return named(stem, {"CronJob"});
  return is_index(part) || is_random(part) ? named(stem, {kCustom}) : nullptr;
}

// `stem` is a pod's name without the dash and the random characters.
const Workload* PodMatcher::by_generated_name(std::string_view stem) const {
  const auto [name, part] = split_last(stem);
  const Workload* found = named(stem, {kCustom});
  if (found == nullptr && is_schedule_time(part)) found = named(name, {"CronJob"});
  if (found == nullptr && is_hash(part)) found = named(name, {"Deployment", "Rollout"});
  if (found == nullptr && part.size() == kRandomLength && is_random(part)) {
    found = named(name, {"ScaledJob"});
  }
  if (found == nullptr && is_index(part)) {
    found = named(name, {"Job", "DeploymentConfig"});
    const auto [cron_job, time] = split_last(name);
    if (found == nullptr && is_schedule_time(time)) found = named(cron_job, {"CronJob"});
  }
  return found;
}

PodMatcher::Matches PodMatcher::by_cut_name(std::string_view prefix) const {
  Matches found;
  const auto [stem, part] = split_last(prefix);
  if (part.size() <= kMaxHashLength) {
    const Workload* cut_in_suffix =
        is_digits(part) || part.empty() ? named(stem, {"CronJob"}) : nullptr;
    if (cut_in_suffix == nullptr && is_random(part)) {
      cut_in_suffix = named(stem, {"Deployment", "Rollout"});
    }
    if (cut_in_suffix != nullptr) found.push_back(cut_in_suffix);
  }
  for (auto entry = by_name_.lower_bound(prefix);
       entry != by_name_.end() && entry->first.starts_with(prefix); ++entry) {
    if (is_one_of(entry->second->key.kind, {"Deployment", "Rollout"})) {
      found.push_back(entry->second);
    }
  }
  return found;
}

PodMatcher::Matches PodMatcher::by_shape(std::string_view pod) const {
  const auto [stem, last] = split_last(pod);
  if (is_index(last)) {
    if (const Workload* numbered = named(stem, {"StatefulSet", kCustom})) return {numbered};
  }
  const std::size_t prefix_length = pod.size() - std::min(pod.size(), kRandomLength);
  if (prefix_length > 0 && is_random(pod.substr(prefix_length))) {
    const std::string_view prefix = pod.substr(0, prefix_length);
    if (const auto known = prefixes_.find(prefix); known != prefixes_.end()) return known->second;
    if (last.size() == kRandomLength) {
      if (const Workload* generated = by_generated_name(stem)) return {generated};
    }
    if (prefix_length == kMaxPrefixLength) return by_cut_name(prefix);
    if (last.size() == kRandomLength) return {};
  }
  // A static pod's name ends in its node's.
  for (std::string_view name = stem; !name.empty(); name = split_last(name).stem) {
    if (const Workload* from_file = named(name, {kStaticPod})) return {from_file};
  }
  return {};
}

std::vector<const Workload*> PodMatcher::match(const std::string& pod) const {
  if (const auto live = live_pods_.find(pod); live != live_pods_.end()) return {live->second};
  if (const Workload* bare = named(pod, {"Pod"})) return {bare};
  const auto recorded = owners_.find({"Pod", pod});
  if (recorded == owners_.end() || recorded->second.kind == "Node") return by_shape(pod);
  const Workload* workload = by_owner(recorded->second);
  return workload == nullptr ? Matches{} : Matches{workload};
}

}  // namespace snug
