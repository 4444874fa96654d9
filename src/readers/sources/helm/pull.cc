#include "sources/helm/pull.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include "base/error.h"
#include "base/json.h"
#include "base/os/files.h"
#include "base/os/interrupt.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/url.h"
#include "base/yaml.h"
#include "sources/read/parsed_input.h"
#include "sources/read/render_cache.h"

namespace snug {
namespace {

constexpr int kMostPullSeconds = 180;
constexpr auto kCacheStep = "Set XDG_CACHE_HOME to a folder that you can write to";

bool is_spelt_with(std::string_view text, std::string_view signs) {
  return std::ranges::all_of(text, [&](unsigned char letter) {
    return std::isalnum(letter) != 0 || signs.find(letter) != std::string_view::npos;
  });
}

// In a registry, a name may have folders before it.
bool is_chart_name(std::string_view name) {
  return !name.empty() && std::ranges::all_of(split(name, '/'), [](std::string_view part) {
    return !part.empty() && is_spelt_with(part.substr(0, 1), "_") && is_spelt_with(part, "._-");
  });
}

bool is_digest(std::string_view version) {
  return version.starts_with("sha256:") && is_spelt_with(version.substr(7), "");
}

bool is_exact_version(std::string_view version) {
  if (version.starts_with('v')) version.remove_prefix(1);
  const auto numbers = split(version.substr(0, version.find_first_of("-+")), '.');
  return numbers.size() == 3 && std::ranges::all_of(numbers, is_digits) &&
         is_spelt_with(version, ".+-_");
}

// Drops the login and the query of each address in the text. Either may be a credential.
std::string without_url_secrets(std::string text) {
  for (auto at = text.find("://"); at != std::string::npos; at = text.find("://", at)) {
    at += 3;
    const std::size_t length = std::min(text.find_first_of(" \"", at), text.size()) - at;
    std::string rest = text.substr(at, length);
    const std::size_t query = rest.find('?', rest.find('/'));
    rest = rest.substr(0, query);
    rest.erase(0, rest.rfind('@', rest.find("@sha256:") - 1) + 1);
    text.replace(at, length, rest.substr(0, rest.find('?')));
  }
  return text;
}

// A folder in the cache for one pull, so that its result can be moved into place in one step.
class PullFolder {
 public:
  explicit PullFolder(const std::string& cache) : path_(cache + "/.pull-XXXXXX") {
    std::error_code ignored;
    std::filesystem::create_directories(cache, ignored);
    const SignalsHeld held;
    if (mkdtemp(path_.data()) == nullptr) {
      throw Error(fmt::format("cannot write to {}: {}", printable(cache), std::strerror(errno)),
                  kCacheStep);
    }
    held.remove_on_signal(path_);
  }
  ~PullFolder() {
    const SignalsHeld held;
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
    held.forget(path_);
  }
  PullFolder(const PullFolder&) = delete;
  PullFolder& operator=(const PullFolder&) = delete;

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

class ChartPull {
 public:
  ChartPull(ChartAddress address, const ManifestOptions& options)
      : chart_(std::move(address)), options_(options) {
    while (chart_.repository.ends_with('/')) chart_.repository.pop_back();
    failure_ = "cannot pull the chart " + excerpt(without_url_secrets(chart_.name));
  }

  std::string folder() {
    resolve_alias();
    check_address();
    const bool is_pinned = is_exact_version(chart_.version) || is_digest(chart_.version);
    if (is_pinned && is_file(place_of(chart_.version) + "/Chart.yaml")) {
      return real_path(place_of(chart_.version));
    }
    const PullFolder scratch(chart_cache());
    const std::string unpacked = fetch(scratch.path());
    const std::string place = place_of(is_pinned ? chart_.version : version_in(unpacked));
    std::error_code failed;
    std::filesystem::create_directories(folder_of(place), failed);
    std::filesystem::rename(unpacked, place, failed);
    // If another run was first, its copy is as good.
    if (!is_file(place + "/Chart.yaml")) {
      throw Error(fmt::format("{}: cannot keep it: {}", failure_, failed.message()), kCacheStep);
    }
    return real_path(place);
  }

 private:
  bool is_in_registry() const { return chart_.repository.starts_with("oci://"); }

  // Those of `helm repo add`, each with its name and url.
  Doc users_repositories() const {
    const std::string listed = render_once(options_, "helm repo list", {}, [] {
      const auto result = run_program({.arguments = {"helm", "repo", "list", "--output=json"},
                                       .most_seconds = kMostPullSeconds});
      return result && result->status == 0 ? result->output : "[]";
    });
    return parse_json(listed, "the output of helm repo list");
  }

  // A chart's dependency may name one of those as "@NAME" or "alias:NAME".
  void resolve_alias() {
    if (!chart_.repository.starts_with('@') && !chart_.repository.starts_with("alias:")) return;
    const std::string name = chart_.repository.substr(chart_.repository.find_first_of("@:") + 1);
    for (const Doc& added : users_repositories()) {
      if (added["name"].text() != name) continue;
      chart_.repository = added["url"].text();
      while (chart_.repository.ends_with('/')) chart_.repository.pop_back();
      return;
    }
    throw Error(failure_ + ": Helm has no repository named " + excerpt(name),
                "Add it with helm repo add");
  }

  void check_address() const {
    const auto refuse = [&](const std::string& why) {
      throw Error(failure_ + ": " + why, "Pull it by hand, and give its folder with -f");
    };
    const std::string& url = chart_.repository;
    if (url.empty()) refuse("its repository is not known");
    // Any other scheme would read a local file, or start a plugin.
    if (!is_in_registry() && !url.starts_with("https://") && !url.starts_with("http://")) {
      refuse("its repository is not an https, http or oci address");
    }
    if (!is_spelt_with(url, "-._~:/?@!&'()*+,;=%[]") || contains(url + "/", "/../")) {
      refuse("its repository's address is not a plain one");
    }
    if (!is_chart_name(chart_.name)) refuse("that is not a chart's name");
    if (!is_digest(chart_.version) && !is_spelt_with(chart_.version, ".+-_*^~<>=!|, ")) {
      refuse("its version is neither a version nor a range");
    }
    if (chart_cache().empty()) throw Error(failure_ + ": HOME is not set", kCacheStep);
  }

  // No two addresses share a place, so one repository cannot plant a chart for another.
  std::string place_of(const std::string& version) const {
    std::string repository = without_url_secrets(chart_.repository);
    if (repository != chart_.repository) {
      repository += fmt::format("#{:x}", fingerprint(chart_.repository));
    }
    return fmt::format("{}/{}/{}@{}", chart_cache(), percent_encode(repository),
                       percent_encode(chart_.name), percent_encode(version));
  }

  static std::string version_in(const std::string& chart) {
    const std::string file = chart + "/Chart.yaml";
    return parse_yaml(read_text(file), file)["version"].text();
  }

  void run_helm(std::vector<std::string> arguments, const std::string& scratch) const {
    constexpr auto kStep =
        "Check its name and version. For a private one, log in with helm repo add or helm "
        "registry login";
    arguments.insert(arguments.begin(), "helm");
    // An index can point at any scheme, so Helm is given no plugin that would follow it.
    const Program helm{.arguments = std::move(arguments),
                       .environment = {"HELM_PLUGINS=" + scratch + "/plugins",
                                       "HELM_REPOSITORY_CACHE=" + scratch + "/indexes"},
                       .most_seconds = kMostPullSeconds};
    const std::string failure =
        failure_ + " from " + excerpt(without_url_secrets(chart_.repository));
    try {
      if (output_of_tool(helm, failure, kStep)) return;
    } catch (const Error& error) {
      const std::string cause = without_url_secrets(error.cause());
      throw Error(cause.starts_with(failure_) ? cause : failure + ": " + cause, kStep);
    }
    throw Error(failure_ + ": helm is not on the PATH", "Install Helm");
  }

  // What tells `helm pull` where the chart is. Helm uses the login of a repository only if it is
  // called by its name.
  std::vector<std::string> chart_arguments(const std::string& scratch) const {
    if (is_in_registry()) {
      const std::string digest = is_digest(chart_.version) ? "@" + chart_.version : "";
      return {"--", chart_.repository + "/" + chart_.name + digest};
    }
    for (const Doc& added : users_repositories()) {
      if (!is_one_of(added["url"].text(), {chart_.repository, chart_.repository + "/"})) continue;
      run_helm({"repo", "update", "--", added["name"].text()}, scratch);
      return {"--", added["name"].text() + "/" + chart_.name};
    }
    return {"--repository-config=" + scratch + "/none.yaml", "--repo=" + chart_.repository, "--",
            chart_.name};
  }

  // Gives the chart's folder, in `scratch`.
  std::string fetch(const std::string& scratch) const {
    std::vector<std::string> arguments{"pull", "--untar", "--untardir=" + scratch + "/chart"};
    if (!chart_.version.empty() && !is_digest(chart_.version)) {
      arguments.push_back("--version=" + chart_.version);
    }
    for (const std::string& argument : chart_arguments(scratch)) arguments.push_back(argument);
    run_helm(std::move(arguments), scratch);
    for (const std::string& folder : list_folder(scratch + "/chart")) {
      if (is_file(folder + "/Chart.yaml")) return folder;
    }
    throw Error(failure_ + ": what came holds no Chart.yaml", "Check its name and its repository");
  }

  ChartAddress chart_;
  const ManifestOptions& options_;
  std::string failure_;
};

}  // namespace

std::string chart_cache() {
  const std::string given = environment("XDG_CACHE_HOME");
  if (given.starts_with('/')) return path_in(given, "snug/charts");
  const std::string home = environment("HOME");
  return home.starts_with('/') ? path_in(home, ".cache/snug/charts") : "";
}

std::string pull_chart(const ChartAddress& address, const ManifestOptions& options) {
  const Doc key = Doc::list({"helm pull", address.repository, address.name, address.version});
  return render_once(options, compact(key), {},
                     [&] { return ChartPull(address, options).folder(); });
}

}  // namespace snug
