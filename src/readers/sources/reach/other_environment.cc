#include "sources/reach/other_environment.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/os/paths.h"
#include "base/text.h"
#include "sources/reach/environment_names.h"
#include "sources/read/checkout.h"
#include "sources/read/inputs.h"

namespace snug {
namespace {

// Less than this is within the margin of the advice.
constexpr float kHeavier = 1.1F;

// Without the folders above the project, such as /home/dev.
std::string project_path_of(const std::string& real) {
  const std::string repository = repository_of(real);
  const std::string top = repository != "/" ? repository : real_path(".");
  if (real == top) return "";
  return lies_in(real, top) ? real.substr(top.size())
                            : last_name_of(folder_of(real)) + "/" + last_name_of(real);
}

}  // namespace

OtherEnvironments::OtherEnvironments(const ClusterState& state) : state_(state) {
  std::set<std::pair<std::string, std::string>> defined;
  for (const Workload& one : state.all_workloads()) defined.emplace(one.key.ns, one.key.name);
  for (const auto& [key, summary] : state.history.summaries) {
    const WorkloadKey& workload = key.workload;
    if (!defined.contains({workload.ns, workload.name})) sourceless_.emplace(workload.name, key);
  }
}

std::optional<std::string> OtherEnvironments::why_named_for_one(const std::string& edited,
                                                                const Workload& workload,
                                                                bool names_no_namespace) const {
  const std::string path = project_path_of(edited);
  const std::string& ns = workload.key.ns;
  // A cluster called "prod" may have a namespace for staging.
  if (!are_other_environments(path, state_.context + " " + ns)) return std::nullopt;
  const bool by_context = names_environment(state_.context);
  if (!by_context && !names_no_namespace) return std::nullopt;
  return fmt::format(
      "By its name {} is for another environment, and the history is of the {} {}. Name the "
      "source and the history of one environment.",
      printable(from_working_folder(edited)), by_context ? "context" : "namespace",
      printable(by_context ? state_.context : ns));
}

std::optional<std::string> OtherEnvironments::why_heavier_in_one(const std::string& edited,
                                                                 const Workload& workload) const {
  const std::string path = project_path_of(edited);
  if (names_environment(path) || has(split(path, '/'), workload.key.ns)) return std::nullopt;
  for (auto [at, end] = sourceless_.equal_range(workload.key.name); at != end; ++at) {
    const ContainerKey& key = at->second;
    const Summary* own = state_.history.find({workload.key, key.container});
    const Summary& other = state_.history.summaries.at(key);
    if (own == nullptr || std::ranges::none_of(kResources, [&](Resource which) {
          return other.busiest[which] > kHeavier * own->busiest[which];
        })) {
      continue;
    }
    const std::string ns = printable(workload.key.ns);
    return fmt::format(
        "{0} names no namespace, and {1} uses more in {2} than in {3}. If it serves both, size it "
        "with -n {2}. Otherwise {4}.",
        printable(from_working_folder(edited)), printable(workload.key.name),
        printable(key.workload.ns), ns,
        is_chart_folder(edited) ? "add --values values-" + ns + ".yaml, and deploy with it"
                                : "write 'namespace: " + ns + "' in it");
  }
  return std::nullopt;
}

}  // namespace snug
