// Sources from files, seen together with what runs.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "cli/session.h"
#include "kube/inline_values.h"
#include "plan/live_join.h"

namespace snug {
namespace {

// Empty for all, where the files leave it open.
std::vector<std::string> namespaces_named(const Estate& files, const std::string& assumed) {
  std::vector<std::string> names;
  for (const Workload& workload : files.all_workloads()) {
    if (!has(names, workload.key.ns)) names.push_back(workload.key.ns);
  }
  const auto is_release = [](const auto& one) { return stands_for_inline_values(one.meta.kind); };
  const bool deploys_elsewhere = std::ranges::any_of(files.inventory().managers, is_release) ||
                                 std::ranges::any_of(files.inventory().controllers, is_release);
  return deploys_elsewhere || has(names, assumed) ? std::vector<std::string>() : names;
}

auto count_in(const Estate& files, const std::string& ns) {
  return std::ranges::count_if(files.all_workloads(),
                               [&](const Workload& one) { return one.key.ns == ns; });
}

}  // namespace

Estate Session::read_live(const Scope& scope) {
  if (cluster_) {
    Scope wide{scope.namespaces};
    if (wide.namespaces.empty())
      wide.namespaces = namespaces_named(*estate_, sources_.manifests->ns);
    return {cluster_->read_inventory(wide, warnings_, extras_), {}};
  }
  if (snapshot_) return snapshot_->take_objects({}, warnings_);
  return {has_history_ ? std::move(estate_->history) : read_history(*estate_), Scope{}};
}

void Session::follow_namespace(const Estate& live, const Scope& scope) {
  const std::string assumed = sources_.manifests->ns;
  const auto ns = namespace_in_use(*estate_, assumed, live, scope, warnings_);
  if (!ns) return;
  if (has(sources_.manifests->paths, "-") || has(sources_.usage_files, "-")) {
    return warnings_.add(fmt::format("the sources' workloads run in {0}. Add -n {0}.", *ns));
  }
  const auto before = count_in(*estate_, assumed);
  sources_.manifests->ns = *ns;
  if (count_in(read_files(), assumed) == before) return;
  warnings_.add(fmt::format(
      "objects that name no namespace are taken to be in {}, where their workloads run.", *ns));
}

const Estate& Session::sources_with_what_runs() {
  if (estate_ || !sources_.manifests ||
      (!sources_.cluster && sources_.snapshot.empty() && sources_.usage_files.empty())) {
    return objects_with_optional_history();
  }
  // The scope can name labels and pools that only live objects have.
  const Scope scope = std::exchange(sources_.scope, {});
  autoscalers_suffice_ = files_may_be_empty_ = true;
  read_objects();
  Estate live = read_live(scope);
  follow_namespace(live, scope);
  sources_.scope = scope;

  std::optional<History> history;
  if (has_history_) history = std::move(estate_->history);
  if (!live.has_objects) history = std::move(live.history);
  if (!history && snapshot_ && !sources_.names_history()) {
    history = snapshot_->take_history(live, warnings_);
  }
  JoinedSources joined = live.has_objects ? join_live(*estate_, live, scope, warnings_)
                                          : JoinedSources{estate_->inventory()};
  Estate& estate = estate_.emplace(std::move(joined.inventory), scope);
  estate.read_at = now();
  estate.context = cluster_ ? cluster_->context() : live.context;
  estate.claim(policy_.claimed_managers);
  require_something_in_files();
  has_history_ = history.has_value();
  if (history) estate.history = std::move(*history);
  objects_with_optional_history();
  rename_history(estate.history, joined.renamed);
  return estate;
}

}  // namespace snug
