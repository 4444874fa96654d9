#include "sources/reach/editable.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/helm/chart.h"
#include "sources/reach/reach.h"
#include "sources/reach/unread_users.h"

namespace snug {

const std::string& EditableFiles::why_not(const std::string& file) const {
  const auto [entry, is_new] = reasons_.try_emplace(file);
  std::string& reason = entry->second;
  if (!is_new) return reason;
  try {
    sources_.require_editable(file);
  } catch (const Error& error) {
    return reason = error.what();
  }
  const auto& unsure = sources_.graph().unsure_files;
  if (unsure.contains(file)) {
    return reason = fmt::format("An edit of {} could not be checked for {}. Make it by hand.",
                                shown_path(file), unsure.at(file));
  }
  if (const std::string& user = outside_user(file); !user.empty()) {
    reason = fmt::format(
        "An edit of {} would also reach {}, which was not read. Name that with -f too, or run snug "
        "at the repository's root.",
        shown_path(file), user);
  }
  if (reason.empty()) reason = sources_.unread_users().why_shared(file);
  return reason;
}

bool EditableFiles::is_followed(const Deployer& deployer) const {
  return sources_.graph().followed.contains({deployer.file, deployer.line}) &&
         outside_user(deployer.file).empty();
}

const std::string& EditableFiles::outside_user(const std::string& file) const {
  // It is empty while it is worked out, which ends the search for a file that deploys itself.
  const auto [entry, is_new] = outside_users_.try_emplace(file);
  if (is_new) entry->second = find_outside_user(file);
  return entry->second;
}

bool EditableFiles::deploys(const Deployer& deployer, const std::string& file) const {
  if (has(deployer.value_files, file)) return true;
  const auto& kustomizations = sources_.users().checkout.kustomizations();
  for (const std::string& folder : deployer.folders()) {
    const auto built = kustomizations.find(folder);
    if (built != kustomizations.end()
            ? built->second.uses(file)
            : lies_in(file, folder) && !is_chart_folder(folder) &&
                  (folder == folder_of(file) || folder != repository_of(folder))) {
      return true;
    }
  }
  return false;
}

std::string EditableFiles::find_outside_user(const std::string& file) const {
  const Graph& graph = sources_.graph();
  const SourceUsers& users = sources_.users();
  for (const auto& [folder, one] : users.checkout.kustomizations()) {
    if (!one.is_component && !graph.kustomizations.contains(folder) && one.uses(file))
      return shown_path(folder);
  }
  for (const Deployer& one : users.deployers) {
    if (deploys(one, file) && !is_followed(one))
      return fmt::format("{} ({})", one.subject, shown_path(one.file));
  }
  if (const auto link = users.links.find(file); link != users.links.end() &&
                                                !enclosing_chart(link->second) &&
                                                !is_example(from_working_folder(link->second))) {
    return shown_path(link->second);
  }
  // What rests on a chart that is an input by itself is judged before any edit is planned.
  const auto chart = enclosing_chart(file);
  if (!chart || (graph.units.contains(*chart) && !graph.units.at(*chart).files.empty())) return "";
  const auto [entry, is_new] = chart_users_.try_emplace(*chart);
  if (is_new) entry->second = unread_user_of_chart(*chart, sources_, *this);
  return entry->second;
}

}  // namespace snug
