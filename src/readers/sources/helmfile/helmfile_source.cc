#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "sources/helmfile/state_releases.h"
#include "sources/read/documents.h"
#include "sources/read/excludes.h"

namespace snug {
namespace {

constexpr std::size_t kDeepestHelmfile = 16;
constexpr std::size_t kMostStates = 10'000;
constexpr const char* kDefaultEnvironment = "default";

// Empty if it is neither YAML nor a template of YAML.
std::string stem_of_state(const std::string& path) {
  std::string name = last_name_of(path);
  if (name.ends_with(".gotmpl")) name.resize(name.rfind('.'));
  if (!name.ends_with(".yaml") && !name.ends_with(".yml")) return "";
  return name.substr(0, name.rfind('.'));
}

// By its lines, since a template is no YAML. A chart's values may have `releases` too.
bool reads_as_helmfile(std::string_view text) {
  if (!contains(text, "releases:") && !contains(text, "helmfiles:")) return false;
  bool has_releases = false;
  bool has_charts = false;
  for (const std::string_view line : split(text, '\n')) {
    const std::string_view key = line.substr(0, line.find(':'));
    if (key == "helmfiles") return true;
    if (key == "releases") has_releases = true;
    const std::string_view inner = key.substr(std::min(key.find_first_not_of(" -"), key.size()));
    if (is_one_of(inner, {"chart", "inherit", "defaultInherit"})) has_charts = true;
    if (is_one_of(key, {"kind", "apiVersion", "project", "stemcells"})) return false;
  }
  return has_releases && has_charts;
}

bool is_helmfile(const std::string& path) {
  const std::string stem = stem_of_state(path);
  if (stem.empty()) return false;
  return stem == "helmfile" || last_name_of(folder_of(path)) == "helmfile.d" ||
         reads_as_helmfile(text_if_small(path));
}

// Inline values that serve several environments cannot be written for one. Their literals can
// still be edited, since that is checked against every release.
void lock_shared_values(std::vector<Release>& releases) {
  std::map<std::pair<std::string, int>, std::vector<Release*>> users;
  for (Release& release : releases) {
    const Origin& origin = release.meta.origin;
    users[{real_path(origin.file), origin.line}].push_back(&release);
  }
  for (const auto& [place, same] : users) {
    for (Release* release : same) {
      for (ValuesSource& layer : release->layers) {
        if (same.size() > 1 && !layer.is_values_file) layer.write = nullptr;
      }
    }
  }
}

// What a helmfile hands to one that is nested in it.
struct Nesting {
  StateValues values;
  Doc selectors;
  bool gives_values = false;
  bool is_meant = true;  // The parent is meant for the environment.
};

// Follows a helmfile and those nested in it, once for each environment that any of them names.
class HelmfileWalk {
 public:
  HelmfileWalk(const std::string& root, const ManifestOptions& options) : files_(root, options) {
    // A visit may find more environments.
    std::size_t visited = 0;
    while (visited < environments_.size()) visit(root, std::string(environments_[visited++]), {});
    lock_shared_values(parsed_.releases);
    parsed_.files = files_.read();
    parsed_.is_listed = parsed_.releases.empty() && parsed_.parts.empty();
  }

  ParsedInput take() { return std::move(parsed_); }

 private:
  void visit(const std::string& file, const std::string& environment, const Nesting& parent) {
    if (has(trail_, real_path(file)) || trail_.size() > kDeepestHelmfile ||
        ++states_ > kMostStates) {
      throw Error("the helmfile " + printable(file) + " is nested in itself, or too often",
                  "Check `helmfiles`");
    }
    const HelmfileState state = load_helmfile(file, environment, parent.values, files_);
    const Doc& declared = state.settings["environments"];
    for (const Doc& one : declared) {
      if (!has(environments_, one.key())) environments_.push_back(one.key());
    }
    // helmfile passes over a file that lacks the environment. It takes `default` in any file, but
    // one that names others and not that is not meant for it.
    const bool is_default = environment == kDefaultEnvironment;
    bool is_meant = declared.find(environment) != nullptr;
    if (is_blank(declared)) {
      is_meant = parent.gives_values || !state.failure.empty() ? parent.is_meant : is_default;
    } else if (!is_meant && !is_default) {
      return;
    }
    if (parent.gives_values && !parent.is_meant) is_meant = false;
    if (is_meant && !state.failure.empty()) add_unread(state, state.failure);
    if (is_meant) add_state_releases(state, parent.selectors, files_, parsed_);

    trail_.push_back(real_path(file));
    for (const Doc& entry : state.settings["helmfiles"]) {
      visit_entry(
          entry, state,
          {.selectors = entry["selectors"].is_null() ? parent.selectors : entry["selectors"],
           .gives_values = !is_blank(entry["values"]),
           .is_meant = is_meant || (is_blank(declared) && parent.is_meant)});
    }
    trail_.pop_back();
  }

  void visit_entry(const Doc& entry, const HelmfileState& state, Nesting nesting) {
    const std::string& path = (entry.is_map() ? entry["path"] : entry).text();
    const std::string folder = folder_of(state.file);
    const std::vector<std::string> found = helmfiles_at(folder, path);
    const std::string& handler = state.settings["missingFileHandler"].text();
    if (is_remote_address(path)) {
      add_unread(state, "it includes a remote helmfile, which snug does not fetch");
    } else if (found.empty() && nesting.is_meant &&
               (handler.empty() || handler == "Error" || is_file(path_in(folder, path)))) {
      add_unread(state,
                 fmt::format("it includes {}, which is not in the repository", excerpt(path)));
    }
    if (nesting.gives_values) {
      HelmfileState giver{.file = state.file, .environment = state.environment};
      const Doc values = load_state_values(entry["values"], giver, files_);
      nesting.values = state.is_templated && giver.values.missing.empty()
                           ? StateValues{.missing = state.values.missing}
                           : giver.values;
      nesting.values.from_parent = values;
      nesting.values.is_guessed = giver.values.is_guessed || state.values.is_guessed;
    }
    for (const std::string& file : found) {
      if (!is_excluded(file, files_.options())) visit(file, state.environment, nesting);
    }
  }

  std::vector<std::string> helmfiles_at(const std::string& folder, const std::string& path) const {
    if (!is_folder(path_in(folder, path))) return files_.matching(folder, path);
    std::vector<std::string> found = files_.matching(path_in(folder, path), "*");
    std::erase_if(found, [](const std::string& file) { return stem_of_state(file).empty(); });
    return found;
  }

  void add_unread(const HelmfileState& state, const std::string& cause) {
    add_unread_file(state.file, cause, state, parsed_);
  }

  OwnFiles files_;
  ParsedInput parsed_;
  std::vector<std::string> environments_{kDefaultEnvironment};
  std::vector<std::string> trail_;  // The real paths of the helmfiles above.
  std::size_t states_ = 0;
};

ParsedInput read_helmfile(const Input& input, const ManifestOptions& options) {
  return HelmfileWalk(input.path, options).take();
}

}  // namespace

const SourceKind kHelmfileSource{
    .type = InputRecord::Type::kHelmfile, .is_its_file = is_helmfile, .read = read_helmfile};

}  // namespace snug
