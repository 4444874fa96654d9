#pragma once

#include "cli/parse.h"
#include "cli/shared_flags.h"
#include "engine/analysis.h"

namespace snug {

// One run of a command. The shared flags are already a Request and a Config, to which the command
// adds its own before it runs the engine.
struct Call : Invocation {
  // Checks the flags and reads only the policy. Throws Error.
  Call(const Invocation& invocation, Env given, Warnings& all);

  // Both throw Error. A command that has no objects to read skips `load`.
  void load() { data = snug::load(request, env, warnings); }
  Analysis analyze(std::set<Job> jobs);
  // For a command that hands `request` to the engine itself: `data` then gets the list of sources.
  void keep_inputs();

  // Asks for all that `report` reads and works out.
  void plan_overview();

  // Refuses a usage file alone, which has no objects.
  void require_objects(const std::string& cause, const std::string& next_step) const;
  // For a command that asks live servers itself.
  void refuse_sample() const;

  Env env;
  Warnings& warnings;
  Request request;
  Config config;
  Dataset data;
};

// The policy file with the flags laid over it. A command that does not take judgement_flags() reads
// no file. Throws Error.
Policy policy_from(const Invocation& invocation);

// Runs a command on the sample cluster, and says in its result that the data is generated. Throws
// Error if a flag names something else to read.
Report run_on_sample(const Command& command, Call& call);

}  // namespace snug
