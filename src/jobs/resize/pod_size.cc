#include "resize/pod_size.h"

#include <fmt/format.h>

namespace snug {
namespace {

void for_each_change(const PodSizes& from, const PodSizes& to, const auto& visit) {
  for (const auto& [name, next] : to) {
    const auto old = from.find(name);
    if (old == from.end()) continue;
    for (const ValueName value : kValueNames) {
      if (old->second[value] != next[value]) visit(name, value, old->second[value], next[value]);
    }
  }
}

// One resource of one container.
class ResourceSizer {
 public:
  ResourceSizer(const LivePod& pod, const LiveContainer& container, const ContainerGoal& goal,
                Resource which, const PodBounds& bounds, std::vector<LeftAlone>& left)
      : pod_(pod),
        container_(container),
        goal_(goal),
        which_(which),
        bounds_(bounds),
        left_(left) {}

  void size(bool is_guaranteed, Resources& next) {
    const Resources& now = container_.wished;
    if (!goal_.untouched[which_].empty()) return say(goal_.untouched[which_]);
    Amount request = wanted_request();
    Amount limit = wanted_limit(is_guaranteed ? request : std::nullopt);
    if (is_guaranteed) {
      if (request < limit && request < now.requests[which_] && limit >= now.limits[which_]) {
        say("The pod is Guaranteed, and a resize may not change that. So its request falls only "
            "with its limit.");
      }
      request = limit;
    } else if (limit > 0 && request > limit) {
      if (limit < now.limits[which_]) limit = std::min(request, now.limits[which_]);
      request = std::min(request, limit);
    }
    if (request == now.requests[which_] && limit == now.limits[which_]) return;
    if (container_.restarts_on_resize[which_]) {
      return say(fmt::format("Its resizePolicy restarts it for a change of {}.", name_of(which_)));
    }
    next.requests[which_] = request;
    next.limits[which_] = limit;
  }

 private:
  void say(const std::string& reason) { left_.push_back({container_.name, which_, reason}); }

  bool may_fall() {
    const std::string& reason =
        goal_.not_lowered[which_].empty() ? bounds_.not_lowered : goal_.not_lowered[which_];
    if (!reason.empty()) say(reason);
    return reason.empty();
  }

  Amount wanted_request() {
    const Amount& now = container_.wished.requests[which_];
    const Amount& wanted = goal_.size.requests[which_];
    if (!(wanted > 0)) return now;
    if (!(now > 0)) {
      say(
          fmt::format("It has no {} request, and one that is added to a running pod cannot be "
                      "taken away. Add it with 'snug fix'.",
                      name_of(which_)));
      return now;
    }
    return wanted < now && !may_fall() ? now : wanted;
  }

  // `least` is a request that the limit must equal.
  Amount wanted_limit(Amount least) {
    const Amount& now = container_.wished.limits[which_];
    const Amount& own = goal_.size.limits[which_];
    const Amount wanted = std::max(own > 0 ? own : now, least);
    if (!(now > 0) || wanted == now) return now;
    const bool is_memory = which_ == Resource::kMemory;
    if (is_memory && !goal_.memory_limit_fixed.empty()) {
      say(goal_.memory_limit_fixed);
      return now;
    }
    if (wanted > now) return std::max(now, Amount(within_growth(*wanted)));
    if (is_memory ? !goal_.may_lower_memory_limit : !bounds_.sees_throttling) {
      if (!is_memory) say("Without Prometheus, snug could not see a lower CPU limit throttle it.");
      return now;
    }
    return may_fall() ? wanted : now;
  }

  std::int64_t within_growth(std::int64_t limit) {
    Amount first = container_.wished.limits[which_];
    if (pod_.record && pod_.record->original.contains(container_.name)) {
      const Amount& original = pod_.record->original.at(container_.name).limits[which_];
      if (original > 0) first = original;
    }
    if (limit / bounds_.max_growth <= *first) return std::min(limit, *first * bounds_.max_growth);
    say(
        fmt::format("Its {} limit grows to at most {} times what the pod began with. Raise it in "
                    "the template with 'snug fix'.",
                    name_of(which_), bounds_.max_growth));
    return *first * bounds_.max_growth;
  }

  const LivePod& pod_;
  const LiveContainer& container_;
  const ContainerGoal& goal_;
  Resource which_;
  const PodBounds& bounds_;
  std::vector<LeftAlone>& left_;
};

// A raise that the node cannot admit would also block the limit that goes with it.
void keep_within_room(const PodSizes& now, const PodBounds& bounds, bool is_guaranteed,
                      PodSizes& next, std::vector<LeftAlone>& left) {
  const Total added = added_requests(now, next);
  for (const Resource which : kResources) {
    if (added[which] <= std::max<std::int64_t>((*bounds.room)[which], 0)) continue;
    for (auto& [name, size] : next) {
      const Resources& old = now.at(name);
      if (size.requests[which] <= old.requests[which]) continue;
      size.requests[which] = old.requests[which];
      if (is_guaranteed) size.limits[which] = old.limits[which];
      left.push_back(
          {name, which,
           fmt::format("{} has no room for more {}.", bounds.lacks_room, name_of(which))});
    }
  }
}

// Requests that rise to their limits would make a Burstable pod Guaranteed.
void stay_burstable(const PodSizes& now, PodSizes& next) {
  for (auto& [name, size] : next) {
    for (const Resource which : kResources) {
      const Resources& old = now.at(name);
      if (old.requests[which] == old.limits[which]) continue;
      const std::int64_t unit = which == Resource::kCpu ? 1 : kMi;
      if (size.requests[which] > old.requests[which]) {
        size.requests[which] = std::max(old.requests[which], Amount(*size.requests[which] - unit));
      } else {
        size.limits[which] = std::min(old.limits[which], Amount(*size.limits[which] + unit));
      }
      return;
    }
  }
}

std::string why_pod_is_left(const LivePod& pod) {
  if (consent_in(pod.meta) == Consent::kRefused) return "Its pod's annotation turns resizing off.";
  if (has_newer_resize_record(pod.meta)) return "A newer snug has resized its pod.";
  if (pod.is_windows) return "A Windows pod cannot be resized.";
  if (pod.has_pod_level_resources) return "Its pod has resources of its own.";
  // The kubelet reports a raise between two runs as done, and the pod's cgroup keeps the old limit.
  if (!pod.is_running()) return "Not all of its pod's containers are running.";
  if (pod.in_force().size() < pod.wished().size()) {
    return "Its kubelet does not say which resources are in force, so it cannot resize in place.";
  }
  return pod.has_settled() ? "" : "Another resize of its pod is not in force yet.";
}

}  // namespace

Qos qos_with(const LivePod& pod, const PodSizes& sizes) {
  PodSpec spec;
  for (const LiveContainer& one : pod.containers) {
    const auto size = sizes.find(one.name);
    spec.containers.push_back(
        {one.name, one.role, size == sizes.end() ? one.wished : size->second});
  }
  return qos_of(spec);
}

bool can_take(const LivePod& pod, const PodSizes& sizes) {
  bool is_allowed = qos_with(pod, sizes) == qos_with(pod, {});
  for_each_change(pod.wished(), sizes, [&](auto& name, ValueName value, Amount from, Amount to) {
    const auto own = std::ranges::find(pod.containers, name, &LiveContainer::name);
    is_allowed = is_allowed && from > 0 && to > 0 && !own->restarts_on_resize[value.resource];
  });
  for (const auto& [name, size] : sizes) {
    for (const Resource which : kResources) {
      is_allowed =
          is_allowed && !(size.limits[which] > 0 && size.requests[which] > size.limits[which]);
    }
  }
  return is_allowed;
}

PodSizes size_toward(const Goal& goal, const LivePod& pod, const PodBounds& bounds,
                     std::vector<LeftAlone>& left) {
  PodSizes now = pod.wished();
  if (std::string reason = why_pod_is_left(pod); !reason.empty()) {
    left.push_back({.reason = std::move(reason)});
    return now;
  }
  const Qos qos = qos_with(pod, now);
  PodSizes next = now;
  for (const LiveContainer& container : pod.containers) {
    const auto own = goal.containers.find(container.name);
    if (container.role == Role::kInit || own == goal.containers.end()) continue;
    for (const Resource which : kResources) {
      ResourceSizer(pod, container, own->second, which, bounds, left)
          .size(qos == Qos::kGuaranteed, next[container.name]);
    }
  }
  if (bounds.room) keep_within_room(now, bounds, qos == Qos::kGuaranteed, next, left);
  if (qos == Qos::kBurstable && qos_with(pod, next) != qos) stay_burstable(now, next);
  return can_take(pod, next) ? next : now;
}

bool lowers_any(const PodSizes& from, const PodSizes& to) {
  bool lowers = false;
  for_each_change(from, to,
                  [&](auto&, ValueName, Amount old, Amount next) { lowers |= next < old; });
  return lowers;
}

Total added_requests(const PodSizes& from, const PodSizes& to) {
  Total added;
  for_each_change(from, to, [&](auto&, ValueName value, Amount old, Amount next) {
    if (!value.is_limit) added[value.resource] += next.value_or(0) - old.value_or(0);
  });
  return added;
}

std::string describe_change(const PodSizes& from, const PodSizes& to) {
  std::string text;
  const std::string* last = nullptr;
  for_each_change(from, to, [&](const std::string& name, ValueName value, Amount old, Amount next) {
    text += last == &name ? ", " : (last == nullptr ? "" : "; ") + name + ": ";
    last = &name;
    text += fmt::format("{} {} {} to {}", name_of(value.resource), value.noun(),
                        quantity_of(value.resource, old.value_or(0)),
                        quantity_of(value.resource, next.value_or(0)));
  });
  return text;
}

}  // namespace snug
