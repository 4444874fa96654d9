// The advice's numbers, as far as they are asked for and safe to take in one run.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "config/rule_ids.h"
#include "fargate/billing.h"
#include "fix/pod_plan.h"
#include "kube/injectors.h"
#include "sizing/rounding.h"

namespace snug {
namespace {

constexpr Total kStep{1, kMi};

std::string_view rule_for_missing(const ContainerPlan& own, ValueName value) {
  const bool is_cpu = value.resource == Resource::kCpu;
  if (own.container().role == Role::kInit) return rule_id::kInitUnbounded;
  if (value.is_limit) return is_cpu ? "" : rule_id::kMemoryLimitMissing;
  return is_cpu ? rule_id::kCpuRequestMissing : rule_id::kMemoryRequestMissing;
}

// The name under which a value of the advice is taken, or nothing.
std::string_view rule_that_asks(const PodPlan& pod, const ContainerPlan& own, ValueName value) {
  const Resource which = value.resource;
  const Amount& today = own.today[value];
  if (const auto rule = rule_for_missing(own, value); !(today > 0) && !rule.empty()) {
    if (pod.is_muted(rule, &own)) return "";
    if (pod.must_fix(rule, &own)) return rule;
    if (!value.is_limit && pod.must_fix(rule_id::kHpaWithoutRequest, &own))
      return rule_id::kHpaWithoutRequest;
  }
  if (!own.is_measured(which)) return pod.choice.wants(kDefaultsFix) ? kDefaultsFix : "";
  // Fargate goes by the request.
  if (which == Resource::kMemory && (value.is_limit || pod.on_fargate()) &&
      (*own.advice().suggested)[value] > today && pod.must_fix(rule_id::kMemoryLimitTight, &own)) {
    return rule_id::kMemoryLimitTight;
  }
  if (pod.choice.wants(kAdviceFix)) return kAdviceFix;
  if (own.today.limits[which] && own.today.requests[which] > own.today.limits[which] &&
      pod.must_fix(rule_id::kRequestAboveLimit, &own)) {
    return rule_id::kRequestAboveLimit;
  }
  return pod.must_fix(rule_id::kFargateSizeJump, nullptr) ? rule_id::kFargateSizeJump : "";
}

FixMotive motive_of(const ContainerPlan& own, ValueName value, std::string_view rule) {
  const std::string& set_by = own.advice().evidence.set_by(value).text;
  if (set_by.empty()) return {std::string(rule)};
  return {std::string(rule),
          fmt::format("Its {} {} is set by {}.", name_of(value.resource), value.noun(), set_by)};
}

void take_resource(const PodPlan& pod, ContainerPlan& own, Resource which) {
  const Resources& suggested = *own.advice().suggested;
  const Resources& seen = own.advice().current;
  const Amount& request = suggested.requests[which];
  const Amount& limit = suggested.limits[which];
  const bool is_measured = own.is_measured(which);
  // What the advice only copies from the pod is no reason to change the template, unless the
  // template's is lower. Whether a CPU limit goes is a later step's to say.
  const bool has_limit = which == Resource::kCpu ? limit && limit != seen.limits.cpu
                                                 : limit != seen.limits.memory ||
                                                       (is_measured && own.today.limits.memory &&
                                                        limit > own.today.limits.memory);
  const std::string_view by_limit = has_limit ? rule_that_asks(pod, own, {which, true}) : "";
  if (!by_limit.empty()) own.set_limit(which, limit, motive_of(own, {which, true}, by_limit));

  std::string_view by_request = rule_that_asks(pod, own, {which, false});
  // The whole of a new limit would be reserved otherwise.
  if (by_request.empty() && !own.today.requests[which] && own.next.limits[which]) {
    by_request = by_limit;
  }
  const bool would_cut_held = own.advice().is_held(which) && request >= seen.requests[which] &&
                              request < own.today.requests[which];
  if (!by_request.empty() && !would_cut_held && (is_measured || request != seen.requests[which])) {
    own.set_request(which, request, motive_of(own, {which, false}, by_request));
  }
}

}  // namespace

void freeze_unsafe_values(PodPlan& pod) {
  const bool is_tied = pod.on_fargate() || !pod.workload.hpas.empty();
  for (ContainerPlan& own : pod.containers) {
    // What was meant is unknown, so the numbers around it cannot be judged.
    for (const Flaw& flaw : own.own->written->flaws) {
      for (const Resource which : kResources) {
        if (!flaw.value || flaw.value->resource == which) own.frozen[which] = true;
      }
    }
    // An edit that is sure to fail would take the rest of its group with it.
    const Injector* injector = injector_of(own.name());
    if (is_tied && own.advice().injected && pod.workload.owner.manager != Manager::kOperator &&
        (injector == nullptr || injector->container != own.name())) {
      own.frozen = {true, true};
      if (!own.advice().changes() || !pod.choice.wants(kAdviceFix)) continue;
      pod.hold(&own, kAdviceFix,
               "It is injected, and no annotation sizes it. Change it in its injector.");
    }
  }
}

void take_advice(PodPlan& pod, bool is_defined_twice) {
  for (ContainerPlan& own : pod.containers) {
    const Advice& advice = own.advice();
    for (const Hold& hold : advice.held) {
      if (pod.choice.wants(kAdviceFix)) pod.hold(&own, kAdviceFix, hold.reason);
    }
    if (!advice.suggested) continue;
    for (const Resource which : kResources) {
      take_resource(pod, own, which);
      if (!is_defined_twice || !own.is_measured(which)) continue;
      pod.undo(own, which,
               "The sources define it more than once, and its history belongs to only one. Name "
               "that one alone with -f.");
    }
  }
}

void spell_out_requests(PodPlan& pod) {
  for (ContainerPlan& own : pod.containers) {
    if (!pod.must_fix(rule_id::kLimitOnly, &own)) continue;
    for (const Resource which : kResources) {
      own.spells_out[which] =
          !own.frozen[which] && own.written.limits[which] > 0 && !own.written.requests[which];
    }
  }
}

void keep_memory_limits(PodPlan& pod) {
  for (ContainerPlan& own : pod.containers) {
    const Amount& today = own.today.limits.memory;
    Amount& next = own.next.limits.memory;
    if (!next || (today > 0 && next >= today)) continue;
    const Advice& advice = own.advice();
    const Amount& seen = advice.current.limits.memory;
    const Amount advised = advice.suggested ? advice.suggested->limits.memory : seen;
    const bool is_advised = advised && (!(seen > 0) || advised < seen) && next >= advised;
    if (is_advised || (pod.on_fargate() && !(today > 0) &&
                       may_get_first_limit(pod.workload.spec, own.container(), advice, *next))) {
      continue;
    }
    next = today;
  }
}

void cap_reductions(PodPlan& pod) {
  const auto& share = pod.choice.options.max_reduction;
  if (!share) return;
  for (ContainerPlan& own : pod.containers) {
    for (const Resource which : kResources) {
      const auto cap = [&](Amounts Resources::*side, FixMotive& motive, std::string_view noun) {
        const Amount& today = (own.today.*side)[which];
        Amount& next = (own.next.*side)[which];
        if (!today || !next) return;
        const auto least = static_cast<std::int64_t>(std::ceil(*today * (1 - *share) - 1e-6));
        if (*next >= least) return;
        const std::string goal = quantity_of(which, *next);
        next = std::min(up_to_step(which, least), *today);
        // A small step must still be one.
        if (next == today) next = std::min(round_up(least, kStep[which]), *today);
        own.capped[which] = true;
        motive.why =
            fmt::format("Its {} {} takes one step towards {}.", name_of(which), noun, goal);
        pod.hold(&own, motive.rule,
                 fmt::format("--max-reduction stops its {} {} at {}, short of {}. Run fix again "
                             "once this has rolled out.",
                             name_of(which), noun, quantity_of(which, *next), goal));
      };
      cap(&Resources::requests, own.request_motive[which], "request");
      cap(&Resources::limits, own.limit_motive[which], "limit");
    }
  }
}

void keep_limits_above_requests(PodPlan& pod) {
  for (ContainerPlan& own : pod.containers) {
    for (const Resource which : kResources) {
      const Amount& limit = own.next.limits[which];
      if (!own.moves(which) || !limit || limit >= own.next.requests[which]) continue;
      const FixMotive& motive =
          (own.limit_moves(which) ? own.limit_motive : own.request_motive)[which];
      // The kubelet takes 0 for no limit, but the API server refuses it under a request.
      if (limit == 0) {
        own.set_limit(which, std::nullopt, motive);
        continue;
      }
      own.set_limit(which, own.next.requests[which],
                    {motive.rule, fmt::format("Its {} limit is set by the request, which it may "
                                              "not be below.",
                                              name_of(which))});
    }
  }
}

}  // namespace snug
