#include "cli/source_flags.h"

#include "base/os/paths.h"
#include "base/text.h"
#include "cli/shared_flags.h"
#include "sources/read/excludes.h"

namespace snug {
namespace {

void refuse_without_files(const Flags& flags) {
  for (const Flag& other : {flag::kValues, flag::kRelease, flag::kSet, flag::kKubeVersion}) {
    if (!flags.has(other)) continue;
    throw Error(other.spelling() + " is for a Helm chart", "Name the chart's folder with -f");
  }
  for (const Flag& other : {flag::kExclude, flag::kPull, flag::kRender}) {
    if (!flags.has(other)) continue;
    throw Error(other.spelling() + " is for files", "Name their folder with -f");
  }
}

void refuse_shared_input(const Flags& flags, const ManifestOptions& options) {
  if (has(options.values, "-")) {
    throw Error("--values cannot read standard input", "Save the values in a file");
  }
  for (const Flag& other : {flag::kUsage, flag::kSnapshot}) {
    if (has(options.paths, "-") && has(flags.values(other), "-")) {
      throw Error("-f and " + other.spelling() + " cannot both read standard input",
                  "Save one of the two in a file");
    }
  }
}

// Whether it is KEY=VALUE, or several with commas between them. A value may be a {list}.
bool is_helm_assignment(std::string_view text) {
  enum { kStart, kSetKey, kValue, kList } in = kStart;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '\\') ++at;
    if (in == kList) {
      if (letter == '}') in = kValue;
    } else if (letter == ',') {
      if (in != kValue) return false;
      in = kStart;
    } else if (letter == '=' && in != kValue) {
      if (in == kStart) return false;
      in = text.substr(at + 1).starts_with('{') ? kList : kValue;
    } else if (in == kStart) {
      in = kSetKey;
    }
  }
  return in == kValue || in == kStart;
}

std::vector<std::string> sets_from(const Flags& flags) {
  std::vector<std::string> sets = flags.values(flag::kSet);
  if (std::ranges::all_of(sets, is_helm_assignment)) return sets;
  // Helm's own message would quote it, and it may be a password.
  throw Error("a --set is not of the form KEY=VALUE",
              "Write it like image.tag=1.2, with a backslash before a comma in a value");
}

std::string kube_version_from(const Flags& flags) {
  std::string version = flags.value(flag::kKubeVersion);
  std::string_view core = std::string_view(version).substr(0, version.find_first_of("-+"));
  if (core.starts_with('v')) core.remove_prefix(1);
  const auto numbers = split(core, '.');
  const bool is_version =
      (numbers.size() == 2 || numbers.size() == 3) && std::ranges::all_of(numbers, is_digits);
  if (is_version || version.empty()) return version;
  throw bad_value(flags, flag::kKubeVersion, "a version", "Write it like 1.34 or v1.34.2");
}

std::vector<Exclusion> excludes_from(const Flags& flags, const std::vector<std::string>& paths) {
  if (!flags.has(flag::kExclude)) return {};
  std::vector<std::string> folders{"."};
  std::ranges::copy_if(paths, std::back_inserter(folders), is_folder);
  std::vector<Exclusion> all;
  for (const std::string& glob : flags.values(flag::kExclude)) {
    std::ranges::move(exclusions_for(glob, folders), std::back_inserter(all));
  }
  return all;
}

}  // namespace

std::optional<ManifestOptions> manifests_from(const Flags& flags, const Scope& scope) {
  if (!flags.has(flag::kFilename)) {
    refuse_without_files(flags);
    return std::nullopt;
  }
  ManifestOptions options{.paths = flags.values(flag::kFilename),
                          .values = flags.values(flag::kValues),
                          .release = flags.value(flag::kRelease),
                          .sets = sets_from(flags),
                          .kube_version = kube_version_from(flags),
                          .render = flags.value(flag::kRender),
                          .pulls = flags.has(flag::kPull)};
  options.excludes = excludes_from(flags, options.paths);
  refuse_shared_input(flags, options);
  if (flags.values(flag::kRender).size() > 1) {
    throw Error("--render is given more than once", "Join the commands with &&");
  }
  if (!options.render.empty() && (options.paths.size() != 1 || !is_folder(options.paths[0]))) {
    throw Error("--render needs one folder to run in",
                "Name that alone with -f, and put the whole command in quotes");
  }
  if (!scope.namespaces.empty()) options.ns = scope.namespaces.front();
  return options;
}

void apply_policy(const Policy& policy, ManifestOptions& options) {
  options.declared_kinds = policy.kinds;
  // They come first, so that a flag can take one back.
  std::vector<Exclusion> all;
  for (const std::string& glob : policy.excludes) {
    std::ranges::move(exclusions_for(glob, {folder_of(policy.file)}), std::back_inserter(all));
  }
  options.excludes.insert(options.excludes.begin(), all.begin(), all.end());
}

}  // namespace snug
