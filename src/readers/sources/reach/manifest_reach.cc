// Who else deploys a plain file or a kustomization.

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/paths.h"
#include "base/shell.h"
#include "base/some_of.h"
#include "sources/reach/reach.h"

namespace snug {
namespace {

bool may_patch(const PatchEntry& entry, const Meta& object) {
  const Doc doc =
      Doc::map({{"kind", object.kind}, {"metadata", Doc::map({{"name", object.name}})}});
  if (entry.target.is_map()) return may_apply({}, entry.target, doc, doc);
  try {
    const std::string text = entry.place.empty() ? read_text(entry.file) : entry.inline_text.text();
    return contains(text, object.kind) && contains(text, object.name);
  } catch (const Error&) {
    return true;
  }
}

class ManifestReach {
 public:
  ManifestReach(const Meta& object, const SourceUsers& users)
      : object_(object),
        source_(source_of(object.bundle)),
        users_(users),
        heirs_(users.checkout.users_of(source_)),
        tops_(users.checkout.tops_of(heirs_)) {
    const auto own = users.checkout.kustomizations().find(source_);
    if (own != users.checkout.kustomizations().end()) own_ = &own->second;
  }

  std::optional<std::string> why_built_on() const {
    // The patcher builds each input again, and leaves an edit that would change one.
    const auto is_input = [&](const std::string& top) { return users_.inputs.contains(top); };
    if (std::ranges::all_of(tops_, is_input)) return std::nullopt;
    const auto differs = [&](const std::string& heir) { return is_another_environment(heir); };
    if (tops_.size() == 1 && std::ranges::none_of(heirs_, differs)) return std::nullopt;

    std::set<std::string> names;
    for (const std::string& top : tops_) names.insert(shown_path(top));
    return fmt::format("An edit of {} would reach {}, and the history is of one environment. {}",
                       shown_path(source_), some_of(names), next_step());
  }

  std::vector<ReachedEnvironment> environments(const SourceTree& sources) const {
    std::vector<ReachedEnvironment> all;
    for (const std::string& heir : heirs_) {
      if (at(heir).is_component) continue;
      ReachedEnvironment& one =
          all.emplace_back(environment_at(shown_path(heir), {heir}, "", sources));
      one.may_be_partial = !has(tops_, heir);
      one.points_at_cpu_limit = points_at_cpu_limit(at(heir));
    }
    for (const Deployer& one : users_.deployers) {
      if (!deploys_it(one) || one.ns.empty() || one.ns == object_.ns || has_variable(one.ns))
        continue;
      all.push_back(environment_at(one.subject, {one.folder}, one.ns, sources));
    }
    if (const auto link = users_.links.find(source_); link != users_.links.end()) {
      all.push_back(
          environment_at(shown_path(link->second), {folder_of(link->second)}, "", sources));
    }
    return all;
  }

  std::optional<std::string> why_deployed_elsewhere(bool names_no_namespace,
                                                    std::size_t deployments,
                                                    const EditableFiles& editable) const {
    std::set<std::string> names;
    std::size_t places = deployments;
    bool is_elsewhere = false;
    for (const Deployer& one : users_.deployers) {
      if (!deploys_it(one)) continue;
      names.insert(fmt::format("{} ({})", one.subject, shown_path(one.file)));
      if (editable.is_followed(one)) continue;
      if (one.reshapes && deployments == 0) {
        return fmt::format(
            "{} has patches or components for it, which may set its resources or bring an "
            "autoscaler. Add -f {}.",
            sentence_of(one.subject).substr(0, one.subject.size()),
            shell_word(shown_path(one.file)));
      }
      places += one.is_many ? 2 : 1;
      is_elsewhere =
          is_elsewhere || (names_no_namespace && !one.ns.empty() && one.ns != object_.ns);
    }
    if (places < 2 && !is_elsewhere) return std::nullopt;
    return fmt::format(
        "An edit of {} would reach all that is deployed by {}, and the history is of {} alone. {}",
        shown_path(source_), some_of(names), printable(object_.ns),
        places < 2 ? "Give the namespace that it deploys to with -n."
                   : "Give each environment an overlay, and name that with -f.");
  }

 private:
  const Kustomization& at(const std::string& folder) const {
    return users_.checkout.kustomizations().at(folder);
  }

  std::string next_step() const {
    const auto is_its = [&](const std::string& heir) { return at(heir).ns == object_.ns; };
    for (const auto* folders : {&tops_, &heirs_}) {
      const auto its = std::ranges::find_if(*folders, is_its);
      if (its == folders->end()) continue;
      return fmt::format("Name that environment's kustomization instead: -f {}.",
                         shell_word(shown_path(*its)));
    }
    return fmt::format(
        "Name a kustomization that nothing builds on, with its own history, as in -f {}.{}",
        shell_word(shown_path(tops_.front())),
        own_ != nullptr && own_->ns == object_.ns
            ? fmt::format(" To size {}, give it such an overlay too.", printable(object_.ns))
            : "");
  }

  // A JSON patch or a replacement fails the whole build if its field is gone.
  bool points_at_cpu_limit(const Kustomization& heir) const {
    const auto text_of_file = [](const std::string& file) {
      return is_small_file(file) ? read_text(file) : "";
    };
    try {
      return contains(text_of_file(heir.file), ".resources.limits.cpu") ||
             std::ranges::any_of(heir.patches, [&](const PatchEntry& entry) {
               return !is_own(entry) && may_patch(entry, object_) &&
                      contains(
                          entry.place.empty() ? text_of_file(entry.file) : entry.inline_text.text(),
                          "/resources/limits/cpu");
             });
    } catch (const Error&) {
      return true;
    }
  }

  bool is_own(const PatchEntry& entry) const {
    return own_ != nullptr && std::ranges::any_of(own_->patches, [&](const PatchEntry& own) {
             return real_path(own.file) == real_path(entry.file) && own.place == entry.place;
           });
  }

  // One that only gathers it with other things deploys the very workload that was measured.
  bool is_another_environment(const std::string& folder) const {
    const Kustomization& heir = at(folder);
    if (heir.renames || (!heir.ns.empty() && heir.ns != object_.ns)) return true;
    if (own_ != nullptr && is_overlay_beside(*own_, folder)) return true;
    return std::ranges::any_of(heir.patches, [&](const PatchEntry& entry) {
      return !is_own(entry) && may_patch(entry, object_);
    });
  }

  bool deploys_it(const Deployer& one) const {
    if (one.folder.empty()) return false;
    if (one.folder == source_ || has(heirs_, one.folder)) return true;
    return own_ == nullptr && heirs_.empty() && !has_kustomization(one.folder) &&
           lies_in(source_, one.folder) &&
           (one.folder == folder_of(source_) || one.folder != repository_of(one.folder));
  }

  const Meta& object_;
  std::string source_;
  const SourceUsers& users_;
  std::vector<std::string> heirs_;
  std::vector<std::string> tops_;
  const Kustomization* own_ = nullptr;  // Null for a plain file.
};

}  // namespace

std::optional<std::string> why_manifest_is_shared(const Meta& object, bool names_no_namespace,
                                                  std::size_t deployments,
                                                  const SourceTree& sources,
                                                  const EditableFiles& editable) {
  const SourceUsers& users = sources.users();
  const std::string source = source_of(object.bundle);
  if (const auto link = users.links.find(source); link != users.links.end()) {
    return fmt::format(
        "An edit of {} would reach {}, a link to it, and the history is of one environment. Give "
        "each environment a file or an overlay of its own, and name that with -f.",
        shown_path(source), shown_path(link->second));
  }
  const ManifestReach reach(object, users);
  if (auto why = reach.why_built_on()) return why;
  return reach.why_deployed_elsewhere(names_no_namespace, deployments, editable);
}

std::vector<ReachedEnvironment> environments_of_manifest(const Meta& object,
                                                         const SourceTree& sources) {
  return ManifestReach(object, sources.users()).environments(sources);
}

}  // namespace snug
