// The advice's numbers, as far as they are asked for and safe to take in one run.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "kube/injectors.h"
#include "plan/steps.h"
#include "sizing/draft.h"
#include "sizing/known_need.h"
#include "sizing/signs.h"

namespace snug {
namespace {

constexpr Total kStep{1, kMi};
// A window of six days loses its first and last minutes.
constexpr double kDaysLost = 0.01;

std::string_view rule_for_missing(const ContainerPlan& own, ValueName value) {
  const bool is_cpu = value.resource == Resource::kCpu;
  if (own.container().role == Role::kInit) return "init-unbounded";
  if (value.is_limit) return is_cpu ? "" : "memory-limit-missing";
  return is_cpu ? "cpu-request-missing" : "memory-request-missing";
}

// The name under which a value of the advice is taken, or nothing.
std::string_view rule_that_asks(const PodPlan& pod, const ContainerPlan& own, ValueName value) {
  const Resource which = value.resource;
  const Amount& today = own.today[value];
  if (const auto rule = rule_for_missing(own, value); !(today > 0) && !rule.empty()) {
    if (pod.is_muted(rule, &own)) return "";
    if (pod.must_fix(rule, &own)) return rule;
    if (!value.is_limit && pod.must_fix("hpa-without-request", &own)) return "hpa-without-request";
  }
  if (!own.is_measured(which)) return pod.choice.wants(kDefaultsFix) ? kDefaultsFix : "";
  // Fargate goes by the request.
  if (which == Resource::kMemory && (value.is_limit || pod.on_fargate()) &&
      (*own.advice().suggested)[value] > today && pod.must_fix("memory-limit-tight", &own)) {
    return "memory-limit-tight";
  }
  if (pod.choice.wants(kAdviceFix)) return kAdviceFix;
  if (own.today.limits[which] && own.today.requests[which] > own.today.limits[which] &&
      pod.must_fix("request-above-limit", &own)) {
    return "request-above-limit";
  }
  return pod.must_fix("fargate-size-jump", nullptr) ? "fargate-size-jump" : "";
}

FixMotive motive_of(const ContainerPlan& own, ValueName value, std::string_view rule) {
  const Evidence& evidence = own.advice().evidence;
  const std::string& set_by =
      (value.is_limit ? evidence.limit_set_by : evidence.request_set_by)[value.resource];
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
  // What the advice only copies from the pod is no reason to change the template. Whether a CPU
  // limit goes is a later step's to say.
  const bool has_limit = which == Resource::kCpu ? limit && limit != seen.limits.cpu
                                                 : is_measured || limit != seen.limits.memory;
  const std::string_view by_limit = has_limit ? rule_that_asks(pod, own, {which, true}) : "";
  if (!by_limit.empty()) own.set_limit(which, limit, motive_of(own, {which, true}, by_limit));

  std::string_view by_request = rule_that_asks(pod, own, {which, false});
  // The whole of a new limit would be reserved otherwise.
  if (by_request.empty() && !own.today.requests[which] && own.next.limits[which]) {
    by_request = by_limit;
  }
  if (!by_request.empty() && (is_measured || request != seen.requests[which])) {
    own.set_request(which, request, motive_of(own, {which, false}, by_request));
  }
}

// The runs of a Job or an init container add up to few days, however long they have been watched.
double days_seen(const PodPlan& pod, const ContainerPlan& own) {
  const double days = own.advice().usage ? own.advice().usage->days : 0;
  const Summary* summary = pod.choice.estate.history.find(own.advice().key);
  const bool runs_briefly = pod.workload.is_batch || own.container().role == Role::kInit;
  if (!runs_briefly || summary == nullptr) return days;
  return std::max(days, static_cast<double>(summary->days.size()) - 1);
}

bool is_short(const PodPlan& pod, const ContainerPlan& own) {
  return !pod.choice.options.allow_short_history &&
         days_seen(pod, own) + kDaysLost < kDaysToSeeAWeek;
}

std::string why_too_short(const PodPlan& pod, const ContainerPlan& own, std::string_view what) {
  const double days = std::floor((days_seen(pod, own) + kDaysLost) * 10) / 10;
  return fmt::format(
      "{} with {}: a weekly peak could be missing. Give six days, or add --allow-short-history.",
      what,
      days >= 1            ? fmt::format("{:.1f} days of history", days)
      : own.advice().usage ? "under a day of history"
                           : "no history");
}

// The advice shares out one Fargate size. Taking its raises without its cuts would buy a larger
// one.
void keep_fargate_shares(PodPlan& pod) {
  const auto held = std::ranges::find_if(pod.containers, [&](const ContainerPlan& own) {
    return is_short(pod, own) && own.next.requests.memory < own.today.requests.memory;
  });
  if (held == pod.containers.end()) return;
  const std::string reason = why_too_short(pod, *held, "The pod's memory is not lowered");
  for (ContainerPlan& own : pod.containers) {
    const Amount& today = own.today.requests.memory;
    const bool must_rise = own.next.requests.memory > today &&
                           (!(today > 0) || why_too_low(own.advice(), own.container(),
                                                        Resource::kMemory, *today * 9 / 10));
    if (!must_rise) pod.undo(own, Resource::kMemory, reason);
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
      pod.hold(&own, std::string(kAdviceFix),
               "It is injected, and no annotation sizes it. Change it in its injector.");
    }
  }
}

void take_advice(PodPlan& pod, bool is_defined_twice) {
  for (ContainerPlan& own : pod.containers) {
    const Advice& advice = own.advice();
    if (!advice.suggested) continue;
    for (const Resource which : kResources) {
      take_resource(pod, own, which);
      if (!is_defined_twice || !own.is_measured(which)) continue;
      pod.undo(own, which,
               "The sources define it more than once, and its history belongs to only one. Name "
               "that one alone with -f.");
    }
    const auto misfit = std::ranges::find(advice.reasons, kFitsNoNode, &Reason::label);
    for (const Resource which : kResources) {
      if (misfit != advice.reasons.end() && own.next.requests[which] > own.today.requests[which]) {
        pod.undo(own, which, misfit->text);
      }
    }
  }
}

void spell_out_requests(PodPlan& pod) {
  for (ContainerPlan& own : pod.containers) {
    if (!pod.must_fix("limit-only", &own)) continue;
    for (const Resource which : kResources) {
      own.spells_out[which] =
          !own.frozen[which] && own.written.limits[which] > 0 && !own.written.requests[which];
    }
  }
}

void protect_memory(PodPlan& pod) {
  if (pod.on_fargate()) keep_fargate_shares(pod);
  for (ContainerPlan& own : pod.containers) {
    if (!is_short(pod, own)) continue;
    const auto keep = [&](Amounts Resources::*side, const FixMotive& motive, const char* what) {
      (own.next.*side).memory = (own.today.*side).memory;
      pod.hold(&own, motive.rule, why_too_short(pod, own, what));
    };
    if (own.next.requests.memory < own.today.requests.memory) {
      keep(&Resources::requests, own.request_motive.memory, "Its memory is not lowered");
    }
    const Amount& limit = own.next.limits.memory;
    if (limit && limit < own.today.limits.memory) {
      keep(&Resources::limits, own.limit_motive.memory, "Its memory is not lowered");
    } else if (limit && !(own.today.limits.memory > 0) && own.is_measured(Resource::kMemory) &&
               !pod.on_fargate()) {
      keep(&Resources::limits, own.limit_motive.memory, "It gets no first memory limit");
    }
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
        next = std::min(round_up(least, kStep[which]), *today);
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
          (limit != own.today.limits[which] ? own.limit_motive : own.request_motive)[which];
      own.set_limit(which, own.next.requests[which],
                    {motive.rule, fmt::format("Its {} limit is set by the request, which it may "
                                              "not be below.",
                                              name_of(which))});
    }
  }
}

}  // namespace snug
