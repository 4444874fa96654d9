#include "fix/choice.h"

#include <fmt/format.h>

#include "base/shell.h"

namespace snug {
namespace {

bool is_deployed(const Owner& owner) {
  return owner.manager == Manager::kHelm || owner.manager == Manager::kArgoCd ||
         owner.manager == Manager::kFlux;
}

}  // namespace

std::optional<std::string> why_out_of_reach(const Meta& autoscaler, const Workload* target) {
  if (!autoscaler.owner.empty()) {
    return fmt::format("is written by {} {}", autoscaler.owner.kind, autoscaler.owner.name);
  }
  if (is_from_file(autoscaler)) return std::nullopt;
  // It was found beside the sources.
  if (!autoscaler.bundle.empty()) {
    return "is not among the sources. To move both, add -f " +
           shell_word(printable(autoscaler.bundle));
  }
  if (target == nullptr) return std::nullopt;
  if (is_from_file(*target->meta)) return "is not among the sources";
  if (!target->owner.changeable) return "is managed by " + target->owner.name;
  // The manager of just one of the two would put back its half of the change.
  const Owner own = owner_of(autoscaler);
  const Owner other = owner_of(*target->meta);
  const bool follows_requests = !is_one_of(autoscaler.kind, {"VerticalPodAutoscaler", "Hvpa"});
  if (follows_requests && (is_deployed(own) || is_deployed(other)) && own.name != other.name) {
    return fmt::format(
        "is deployed apart from it, and {} would put back only one of the two. Name both sources "
        "with -f",
        printable(is_deployed(own) ? own.name : other.name));
  }
  return std::nullopt;
}

}  // namespace snug
