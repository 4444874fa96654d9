#pragma once

#include <initializer_list>

#include "cli/call.h"

// For the commands that ask live servers themselves, and read no files.
namespace snug {

// The group under a title of its own, without some of its flags.
FlagGroup flags_without(FlagGroup group, std::string title, std::initializer_list<Flag> left_out);
FlagGroup cluster_flags();

// Throws Error on the demo's sample.
void refuse_sample(const Call& call);

}  // namespace snug
