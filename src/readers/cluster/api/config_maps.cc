#include <fmt/format.h>

#include <atomic>
#include <map>
#include <set>

#include "base/parallel.h"
#include "base/some_of.h"
#include "cluster/api/extras.h"
#include "cluster/api/kinds.h"
#include "cluster/api/object_source.h"
#include "kube/runtimes/pod_runtimes.h"

namespace snug {
namespace {

constexpr std::size_t kMostConfigMaps = 2000;
constexpr std::size_t kGetsAtOnce = 8;
// A Role can name single ConfigMaps, so one refusal does not speak for its namespace.
constexpr int kRefusalsToGiveUp = 3;

// Anyone who can write a pod template chooses the name, and it goes into a path.
bool is_object_name(const std::string& name) {
  return !name.empty() && !name.starts_with('.') &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-.") == std::string::npos;
}

void report(const std::vector<NamespacedName>& names, const std::vector<ConfigMapReply>& replies,
            Warnings& warnings) {
  std::set<std::string> forbidden;
  const Failure* fault = nullptr;
  for (std::size_t index = 0; index < names.size(); ++index) {
    const std::optional<Failure>& failure = replies[index].failure;
    if (!failure || failure->status == 404) continue;
    if (failure->denied()) {
      forbidden.insert(names[index].first);
    } else if (fault == nullptr) {
      fault = &*failure;
    }
  }
  if (!forbidden.empty()) {
    warnings.add(fmt::format(
        "getting configmaps in {} is forbidden, so {}. Ask for the 'get' permission there.",
        some_of(forbidden), kConfigMaps.loss));
  }
  if (fault != nullptr) {
    warnings.add_failure(
        fmt::format("getting configmaps failed, so {}: {}", kConfigMaps.loss, fault->error.what()));
  }
}

}  // namespace

void read_config_maps(ObjectSource& source, Inventory& inventory, Warnings& warnings) {
  std::vector<NamespacedName> names = wanted_config_maps(inventory);
  std::erase_if(names, [](const NamespacedName& one) { return !is_object_name(one.second); });
  if (names.size() > kMostConfigMaps) {
    warnings.add(
        fmt::format("containers name {} ConfigMaps, and snug gets only {}, so {}. Name fewer "
                    "namespaces with -n.",
                    names.size(), kMostConfigMaps, kConfigMaps.loss));
    names.resize(kMostConfigMaps);
  }
  std::map<std::string, std::atomic<int>> refusals;
  for (const auto& [ns, name] : names) refusals[ns] = 0;
  std::vector<ConfigMapReply> replies(names.size());
  parallel_for(names.size(), kGetsAtOnce, [&](std::size_t index) {
    const auto& [ns, name] = names[index];
    std::atomic<int>& refused = refusals.at(ns);
    if (refused >= kRefusalsToGiveUp) return;
    const ConfigMapReply& reply = replies[index] = source.config_map(ns, name);
    if (reply.failure && reply.failure->status != 404) ++refused;
  });
  for (const ConfigMapReply& reply : replies) {
    if (reply.sizes) inventory.config_maps.read.push_back(reply.sizes);
  }
  report(names, replies, warnings);
}

}  // namespace snug
