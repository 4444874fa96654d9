#pragma once

#include <string>

#include "base/doc.h"
#include "base/error.h"

namespace snug {

// Stands for the context where a pod's service account is used.
constexpr const char* kInClusterContext = "in-cluster";

// One named cluster, user or context, with the file that it came from.
struct ConfigEntry {
  std::string kind;
  std::string name;
  std::string file;
  Doc fields;

  const std::string& text(std::string_view key) const { return fields[key].text(); }
  // A relative path starts at the folder of the entry's own file.
  std::string resolve(const std::string& path) const;
  // The file that `key` names, or else `key`-data decoded. Empty if there is neither.
  std::string content(const std::string& key) const;
  // "FILE:LINE: user 'x' PROBLEM".
  Error error(const std::string& problem, const std::string& next_step) const;
};

// What a context selects.
struct Kubeconfig {
  std::string context;
  std::string ns;
  ConfigEntry cluster;
  ConfigEntry user;  // Has no fields if the context has no user.
};

// Merges files by kubectl's rules. With no context anywhere, a pod's own service account serves.
// An empty `file` or `context` means kubectl's default.
Kubeconfig load_kubeconfig(
    const std::string& file, const std::string& context,
    const std::string& account_folder = "/var/run/secrets/kubernetes.io/serviceaccount");

}  // namespace snug
