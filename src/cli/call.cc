#include "cli/call.h"
#include "cli/policy_flags.h"
#include "cli/request_flags.h"

namespace snug {

Call::Call(const Invocation& invocation, Env given, Warnings& all)
    : Invocation(invocation),
      env(std::move(given)),
      warnings(all),
      request(request_from(flags, warnings)),
      config{.policy = policy_from(invocation)} {
  if (request.manifests) request.manifests->declared_kinds = config.policy.kinds;
  request.claimed_managers = config.policy.claimed_managers;
}

Analysis Call::analyze(std::set<Job> jobs) {
  config.jobs = std::move(jobs);
  return snug::analyze(data, config, warnings);
}

void Call::require_objects(const std::string& cause, const std::string& next_step) const {
  if (!data.state->has_objects) throw Error(cause, next_step);
}

}  // namespace snug
