#pragma once

#include "cli/parse.h"
#include "config/policy.h"

namespace snug {

FlagGroup judgement_flags();
FlagGroup price_flags();

// The policy file with the flags laid over it. A command that does not take judgement_flags() reads
// no file. Throws Error.
Policy policy_from(const Invocation& invocation);

}  // namespace snug
