#include "cli/live_flags.h"

#include <algorithm>

#include "cli/shared_flags.h"

namespace snug {

FlagGroup flags_without(FlagGroup group, std::string title, std::initializer_list<Flag> left_out) {
  group.title = std::move(title);
  std::erase_if(group.flags, [&](const Flag& flag) {
    return std::ranges::count(left_out, flag.name, &Flag::name) > 0;
  });
  return group;
}

FlagGroup cluster_flags() {
  FlagGroup group = flags_without(
      object_flags(), "Cluster", {flag::kSnapshot, flag::kFilename, flag::kValues, flag::kRelease});
  std::ranges::find(group.flags, flag::kContext.name, &Flag::name)->help =
      "The kubeconfig's context to use";
  return group;
}

void refuse_sample(const Call& call) {
  if (!call.on_sample) return;
  throw Error(call.command->name + " asks live servers, and the demo has none",
              "Leave out 'demo' to run it on your own cluster");
}

}  // namespace snug
