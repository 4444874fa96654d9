#include "cluster/login/kubeconfig.h"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <map>
#include <set>

#include "base/os/files.h"
#include "base/text.h"
#include "base/yaml.h"

namespace snug {
namespace {

using Entries = std::map<std::string, ConfigEntry>;

struct Merged {
  std::vector<std::string> files;
  std::string current_context;
  Entries clusters;
  Entries users;
  Entries contexts;
};

// A file that is there but locked must be an error, or another file's cluster would be read.
bool is_missing(const std::string& path) {
  return access(path.c_str(), F_OK) != 0 && (errno == ENOENT || errno == ENOTDIR);
}

std::vector<std::string> default_files() {
  const std::string listed = environment("KUBECONFIG");
  if (listed.empty()) return {environment("HOME") + "/.kube/config"};
  std::vector<std::string> files;
  for (const std::string_view file : split(listed, ':')) {
    if (!file.empty()) files.emplace_back(file);
  }
  return files;
}

void add_entries(Entries& entries, const Doc& config, const std::string& kind,
                 const std::string& file) {
  const Doc& list = config[kind + "s"];
  if (!list.is_null() && !list.is_list()) {
    throw Error(fmt::format("{}:{}: '{}s' is not a list", file, list.line(), kind),
                "Start each of its entries with '- '");
  }
  std::set<std::string> in_this_file;
  for (const Doc& item : list) {
    ConfigEntry entry{kind, item["name"].text(), file, item[kind]};
    entry.fields.set_line(item.line());
    if (!in_this_file.insert(entry.name).second) {
      throw entry.error("is defined twice", "Remove or rename one of the two");
    }
    entries.emplace(entry.name, entry);  // The first file to define a name wins, whole.
  }
}

void add_file(Merged& merged, const std::string& file) {
  const Doc config = parse_yaml(read_text(file), file);
  const std::string& kind = config["kind"].text();
  if (!config.is_null() && (!config.is_map() || !is_one_of(kind, {"", "Config"}))) {
    throw Error(file + " is not a kubeconfig, which is a map of the kind Config",
                "Name the file that kubectl uses");
  }
  merged.files.push_back(file);
  if (merged.current_context.empty()) merged.current_context = config["current-context"].text();
  add_entries(merged.clusters, config, "cluster", file);
  add_entries(merged.users, config, "user", file);
  add_entries(merged.contexts, config, "context", file);
}

std::string choose_entry(const std::string& typed, const Entries& entries) {
  if (entries.empty()) return "It has none: log in to the cluster, or pass --kubeconfig FILE";
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries) names.push_back(printable(name));
  return choose_from(typed, names);
}

std::optional<Kubeconfig> in_cluster_config(const std::string& folder) {
  std::string host = environment("KUBERNETES_SERVICE_HOST");
  const std::string port = environment("KUBERNETES_SERVICE_PORT");
  const std::string token = folder + "/token";
  if (host.empty() || port.empty() || is_missing(token)) return std::nullopt;
  if (contains(host, ":")) host = "[" + host + "]";
  Kubeconfig config{.context = kInClusterContext, .ns = environment("POD_NAMESPACE")};
  if (config.ns.empty() && !is_missing(folder + "/namespace")) {
    config.ns = trim(read_file(folder + "/namespace"));
  }
  if (config.ns.empty()) config.ns = "default";
  config.cluster = {"cluster", config.context, token,
                    Doc::map({{"server", fmt::format("https://{}:{}", host, port)}})};
  if (!is_missing(folder + "/ca.crt")) config.cluster.fields.set("certificate-authority", "ca.crt");
  config.user = {"user", config.context, token, Doc::map({{"tokenFile", "token"}})};
  return config;
}

Kubeconfig select_context(const Merged& merged, const std::string& name) {
  const auto found = merged.contexts.find(name);
  if (found == merged.contexts.end()) {
    throw Error(
        fmt::format("there is no context '{}' in {}", excerpt(name), join(merged.files, " or ")),
        choose_entry(name, merged.contexts));
  }
  const ConfigEntry& context = found->second;
  const auto cluster = merged.clusters.find(context.text("cluster"));
  if (cluster == merged.clusters.end()) {
    throw context.error(fmt::format("names the cluster '{}', which is not defined",
                                    excerpt(context.text("cluster"))),
                        choose_entry(context.text("cluster"), merged.clusters));
  }
  const auto user = merged.users.find(context.text("user"));
  return {name, context.text("namespace"), cluster->second,
          user == merged.users.end() ? ConfigEntry{} : user->second};
}

}  // namespace

std::string ConfigEntry::resolve(const std::string& path) const {
  if (path.empty() || path.starts_with('/')) return path;
  const auto slash = file.rfind('/');
  return (slash == std::string::npos ? "./" : file.substr(0, slash + 1)) + path;
}

std::string ConfigEntry::content(const std::string& key) const {
  const std::string& path = text(key);
  const std::string& data = text(key + "-data");
  if (!path.empty() && !data.empty()) {
    throw error(fmt::format("has both {0} and {0}-data", key), "Remove one of the two");
  }
  if (path.empty()) {
    if (auto decoded = decode_base64(data)) return std::move(*decoded);
    throw error(fmt::format("has a {}-data that is not base64", key), "Fetch the kubeconfig again");
  }
  try {
    if (std::string bytes = read_file(resolve(path)); !bytes.empty()) return bytes;
  } catch (const Error&) {
    // The path is not quoted, since people paste the key itself in its place.
  }
  throw error(fmt::format("has a {} whose file is missing, empty or locked", key),
              "Check the path: a relative one starts at the kubeconfig's folder");
}

Error ConfigEntry::error(const std::string& problem, const std::string& next_step) const {
  const std::string line = fields.line() == 0 ? "" : fmt::format(":{}", fields.line());
  return {fmt::format("{}{}: {} '{}' {}", file, line, kind, excerpt(name), problem), next_step};
}

Kubeconfig load_kubeconfig(const std::string& file, const std::string& context,
                           const std::string& account_folder) {
  const std::vector<std::string> files = file.empty() ? default_files() : std::vector{file};
  Merged merged;
  for (const std::string& each : files) {
    if (!file.empty() || !is_missing(each)) add_file(merged, each);
  }
  const std::string& name = context.empty() ? merged.current_context : context;
  const auto in_cluster = in_cluster_config(account_folder);
  if (name.empty() && in_cluster) return *in_cluster;
  if (merged.files.empty()) {
    throw Error("there is no kubeconfig at " + join(files, " or "),
                "Log in to a cluster or pass --kubeconfig FILE; `snug demo` needs no cluster");
  }
  if (name.empty()) {
    throw Error(
        "there is no current context in " + join(merged.files, " or "),
        (merged.contexts.empty() ? "" : "Pass --context. ") + choose_entry("", merged.contexts));
  }
  Kubeconfig config = select_context(merged, name);
  if (config.ns.empty()) config.ns = in_cluster ? in_cluster->ns : "default";
  return config;
}

}  // namespace snug
