// Programs that were told to use more memory than they may.

#include <fmt/format.h>

#include "check/check.h"
#include "sizing/known_need.h"

namespace snug {
namespace {

void find_runtime_above_limit(const ContainerInput& at, Reporter& reporter) {
  const Amount& limit = at.memory_limit();
  const auto claim = at.own.effective->runtime.claim();
  if (!claim || !(limit > 0) || !claim->passes(*limit)) return;
  const Bytes wanted = limit_for(*claim, at.own.advice->sampled_peak());
  reporter.add(
      finding_on(at, ValueName{Resource::kMemory, true},
                 fmt::format("Its memory limit is {}, and it may use {} by {}.",
                             memory_quantity(*limit), format_memory(claim->bytes), claim->set_by),
                 fmt::format("Lower that setting, or raise the limit to at least {}.",
                             memory_quantity(wanted))));
}

}  // namespace

std::vector<Rule> runtimes_rules() {
  return {
      {{"runtime-above-limit", "limits", Severity::kWarning,
        "A program's own memory setting, such as -Xmx, GOMEMLIMIT, maxmemory or shared_buffers, "
        "does not fit under its memory limit.",
        "The program grows towards its setting, and is killed before it starts to free memory.",
        "Lower the setting, or raise resources.limits.memory."},
       for_each_container(find_runtime_above_limit)},
  };
}

}  // namespace snug
