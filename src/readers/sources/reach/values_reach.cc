// Who else rests on a chart's values. Nothing ties a values file to a chart but the command line
// that deploys them, so this goes by names and keys, and takes a doubtful file for one.

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "base/os/paths.h"
#include "base/shell.h"
#include "base/some_of.h"
#include "sources/helm/chart.h"
#include "sources/reach/reach.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

using Words = std::initializer_list<std::string_view>;

const Words kForAll = {"common", "shared", "base", "global", "globals", "defaults", "all"};

// The nearest. Empty if there is none.
std::string chart_around(const std::string& path) {
  const std::vector<std::string> folders = folders_above(path);
  const auto found = std::ranges::find_if(folders, is_chart_folder);
  return found == folders.end() ? "" : *found;
}

// Of a helmfile's release: any that are in no plain values file.
bool has_values_of_its_own(const Doc& release) {
  return !release["set"].is_null() || std::ranges::any_of(release["values"], [](const Doc& entry) {
    return entry.is_map() || entry.text().ends_with(".gotmpl");
  });
}

class ValuesReach {
 public:
  ValuesReach(const std::string& chart, const ManifestOptions& sources, const std::string& ns,
              const SourceUsers& users)
      : chart_(chart),
        sources_(sources),
        ns_(ns),
        users_(users),
        defaults_file_(real_path(path_in(chart, "values.yaml"))),
        defaults_(yaml_if_small(defaults_file_)),
        name_(yaml_if_small(path_in(chart, "Chart.yaml"))["name"].text()),
        edited_(sources.values.empty() ? defaults_file_ : real_path(sources.values.back())) {
    for (const std::string& file : sources.values) given_.insert(real_path(file));
    for (const std::string& file : users.checkout.yaml_files()) {
      if (last_name_of(file) == "Chart.yaml" && folder_of(file) != chart) {
        other_charts_.insert(last_name_of(folder_of(file)));
      }
    }
    for (const std::string& file : users.checkout.yaml_files()) {
      if (real_path(file) != edited_ && holds_values(file)) values_files_.push_back(file);
    }
  }

  std::optional<std::string> why_shared() const {
    // A file that is yet to be made has no other user.
    if (!is_file(edited_) && edited_ != defaults_file_) return std::nullopt;
    const std::set<std::string> others =
        edited_ == defaults_file_ ? resting_on_defaults() : sharing_the_file();
    if (others.empty()) return std::nullopt;
    return fmt::format("An edit of {} would reach {}, and the history is of {} alone. {}",
                       shown_path(edited_), some_of(others), printable(ns_), next_step());
  }

  std::string unread_user(const Graph& graph, const EditableFiles& editable) const {
    for (const std::string& file : values_files_) {
      const bool is_a_source =
          graph.files.contains(real_path(file)) && !graph.units.contains(real_path(file));
      if (!is_a_source) return shown_path(file);
    }
    for (const Deployer& one : users_.deployers) {
      if (installs_chart(one) && !editable.is_followed(one)) return one.subject;
    }
    for (const std::string& file : users_.checkout.yaml_files()) {
      if (includes_chart(file) && !graph.files.contains(file)) return shown_path(file);
    }
    return "";
  }

  std::vector<ReachedEnvironment> environments() const {
    const bool edits_defaults = edited_ == defaults_file_;
    if (!is_file(edited_) && !edits_defaults) return {};
    std::vector<ReachedEnvironment> all = values_environments();
    for (const Deployer& one : users_.deployers) {
      if (edits_defaults ? !installs_chart(one) : !has(one.value_files, edited_)) continue;
      std::vector<std::string> places = users_.checkout.tops_of(users_.checkout.users_of(one.file));
      if (places.empty()) places = {one.file};
      for (const std::string& place : places) {
        all.push_back(environment_at(one.subject, {place, chart_}, "", sources_));
      }
    }
    if (edits_defaults) add_includers(all);
    return all;
  }

 private:
  std::vector<ReachedEnvironment> values_environments() const {
    std::vector<ReachedEnvironment> all;
    for (const std::string& file : values_files_) {
      if (edited_ != defaults_file_ && !is_layered_with(file)) continue;
      all.push_back(environment_at(shown_path(file), {chart_}, namespace_for(file), sources_));
      ManifestOptions& options = all.back().sources;
      options.release = sources_.release;
      std::ranges::copy_if(sources_.values, std::back_inserter(options.values), is_file);
      options.values.push_back(file);
    }
    return all;
  }

  void add_includers(std::vector<ReachedEnvironment>& all) const {
    std::set<std::string> parents;
    if (std::string parent = chart_around(chart_); !parent.empty())
      parents.insert(std::move(parent));
    for (const std::string& file : users_.checkout.yaml_files()) {
      if (!includes_chart(file)) continue;
      if (last_name_of(file) == "Chart.yaml") {
        parents.insert(folder_of(file));
      } else if (std::ranges::any_of(yaml_if_small(file)["releases"], has_values_of_its_own)) {
        all.push_back(
            {.name = shown_path(file), .unreadable = "sets values that only helmfile reads"});
      }
    }
    for (const std::string& parent : parents) {
      all.push_back(environment_at("the chart " + shown_path(parent), {parent}, "", sources_));
      const ManifestOptions plain = all.back().sources;
      std::ranges::move(ValuesReach(parent, plain, ns_, users_).values_environments(),
                        std::back_inserter(all));
    }
  }

  // The best guess, for quotas and for the policy: "prod" for values-prod.yaml or prod/values.yaml.
  std::string namespace_for(const std::string& file) const {
    const std::string name = lower(last_name_of(file));
    std::string spaced = name.substr(0, name.rfind('.'));
    std::ranges::replace_if(
        spaced, [](char letter) { return letter == '.' || letter == '_'; }, '-');
    std::vector<std::string> words;
    for (const std::string_view word : split(spaced, '-')) {
      if (!word.empty() && word != "values" && word != name_) words.emplace_back(word);
    }
    return words.empty() ? lower(last_name_of(folder_of(file))) : join(words, "-");
  }

  // Whether it is likely given to Helm along with the edited file.
  bool is_layered_with(const std::string& file) const {
    if (given_.contains(real_path(file))) return false;
    const std::string name = last_name_of(edited_);
    if (!names_environment(name) && has_word(title_of(edited_), kForAll)) return true;
    // Such as values.yaml, with values-prod.yaml or prod/values.yaml beside it.
    return name.starts_with("values.") && lies_in(file, folder_of(edited_)) &&
           names_environment(file.substr(folder_of(edited_).size()));
  }

  // "prod/values.yaml"
  static std::string title_of(const std::string& file) {
    return last_name_of(folder_of(file)) + "/" + last_name_of(file);
  }

  // Without the folders that it shares with the chart.
  std::string way_to(const std::string& file) const {
    std::string top = chart_;
    while (!lies_in(file, top)) top = folder_of(top);
    return file.substr(top.size());
  }

  bool is_for_another_chart(const std::string& way) const {
    return !contains(way, last_name_of(chart_)) && (name_.empty() || !contains(way, name_)) &&
           std::ranges::any_of(other_charts_, [&](const auto& one) { return contains(way, one); });
  }

  bool holds_values(const std::string& file) const {
    const std::string way = way_to(file);
    const std::string name = last_name_of(file);
    if (file == defaults_file_ || name.starts_with('.') || is_example(way) ||
        has_word(name, {"chart", "requirements", "artifacthub", "questions", "kustomization"}) ||
        is_for_another_chart(way)) {
      return false;
    }
    if (const std::string around = chart_around(file); !around.empty() && around != chart_) {
      return false;
    }
    const Doc values = yaml_if_small(file);
    if (!values["apiVersion"].is_null()) return false;
    const bool is_named_so = has_word(way, {"values"});
    if (!values.is_map()) return is_named_so;
    const auto is_known = [&](const Doc& entry) {
      const Doc* own = defaults_.find(entry.key());
      return own != nullptr && !(own->is_map() && entry.is_list());
    };
    return is_named_so || folder_of(file) == chart_ ||
           (!values.children().empty() && std::ranges::all_of(values, is_known)) ||
           (names_environment(way) && !has_word(name, {"compose"}) &&
            (other_charts_.empty() || std::ranges::any_of(values, is_known)));
  }

  bool installs_chart(const Deployer& one) const {
    return one.folder == chart_ || (!name_.empty() && one.chart_name == name_);
  }

  // A helmfile, or a chart that has this one as a dependency.
  bool includes_chart(const std::string& file) const {
    const std::string name = last_name_of(file);
    if (name != "Chart.yaml" && !name.starts_with("helmfile")) return false;
    const Doc doc = yaml_if_small(file);
    const auto leads_here = [&](const Doc& entry) {
      const std::string& address = entry[name == "Chart.yaml" ? "repository" : "chart"].text();
      const std::string path = address.substr(address.starts_with("file://") ? 7 : 0);
      return !path.empty() && real_path(path_in(folder_of(file), path)) == chart_;
    };
    return std::ranges::any_of(doc["dependencies"], leads_here) ||
           std::ranges::any_of(doc["releases"], leads_here);
  }

  std::set<std::string> resting_on_defaults() const {
    std::set<std::string> others;
    for (const std::string& file : values_files_) others.insert(shown_path(file));
    for (const Deployer& one : users_.deployers) {
      if (installs_chart(one)) others.insert(one.subject);
    }
    for (const std::string& file : users_.checkout.yaml_files()) {
      if (includes_chart(file)) others.insert(shown_path(file));
    }
    if (const std::string parent = chart_around(chart_); !parent.empty()) {
      others.insert("the chart " + shown_path(parent));
    }
    return others;
  }

  std::set<std::string> sharing_the_file() const {
    std::set<std::string> others;
    std::size_t places = 0;
    for (const Deployer& one : users_.deployers) {
      if (!has(one.value_files, edited_)) continue;
      others.insert(one.subject);
      // A chart may take its namespace from its values, and not from the release.
      const bool is_elsewhere = !one.ns.empty() && one.ns != ns_ && !contains(way_to(edited_), ns_);
      places += one.is_many || is_elsewhere ? 2 : 1;
    }
    if (places < 2) others.clear();
    if (const auto link = users_.links.find(edited_);
        link != users_.links.end() && !is_given_as(link->second)) {
      others.insert(shown_path(link->second));
    }
    for (const std::string& file : values_files_) {
      if (is_layered_with(file)) others.insert(shown_path(file));
    }
    return others;
  }

  bool is_given_as(const std::string& link) const {
    const std::string& last = sources_.values.back();
    return path_in(real_path(folder_of(last)), last_name_of(last)) == link;
  }

  std::string next_step() const {
    for (const Deployer& one : users_.deployers) {
      if (!installs_chart(one) || one.is_many || one.ns != ns_) continue;
      return fmt::format("To edit the values of {} instead, add -f {}{}.", one.subject,
                         shell_word(shown_path(one.file)),
                         sources_.values.empty() && sources_.release.empty()
                             ? ""
                             : ", and leave out --values and --release");
    }
    const auto own = std::ranges::find_if(
        values_files_, [&](const std::string& file) { return contains(way_to(file), ns_); });
    if (own != values_files_.end()) {
      return fmt::format("Put that environment's own values last: --values {}.",
                         shell_word(shown_path(*own)));
    }
    return fmt::format(
        "Put that environment's own values last, in a file that need not exist yet: --values {}. "
        "Then deploy with it.",
        shell_word(shown_path(path_in(folder_of(edited_), "values-" + ns_ + ".yaml"))));
  }

  const std::string& chart_;
  const ManifestOptions& sources_;
  const std::string& ns_;
  const SourceUsers& users_;
  std::string defaults_file_;
  Doc defaults_;
  std::string name_;
  std::string edited_;
  std::set<std::string> given_;
  std::set<std::string> other_charts_;  // Their folders' names.
  std::vector<std::string> values_files_;
};

}  // namespace

std::optional<std::string> why_values_are_shared(const std::string& chart,
                                                 const SourceTree& sources, const std::string& ns) {
  // With no --values an archive is never edited.
  if (!is_folder(chart) && sources.values.empty()) return std::nullopt;
  return ValuesReach(chart, sources, ns, sources.users()).why_shared();
}

std::string unread_user_of_chart(const std::string& chart, const SourceTree& sources,
                                 const EditableFiles& editable) {
  const ManifestOptions plain = sources.for_paths({});
  return ValuesReach(chart, plain, sources.ns, sources.users())
      .unread_user(sources.graph(), editable);
}

std::vector<ReachedEnvironment> environments_of_values(const std::string& chart,
                                                       const SourceTree& sources,
                                                       const std::string& ns) {
  if (!is_folder(chart) && sources.values.empty()) return {};
  return ValuesReach(chart, sources, ns, sources.users()).environments();
}

}  // namespace snug
