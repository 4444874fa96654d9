// The kubernetes provider's resources as the objects that they make.

#include <algorithm>
#include <cctype>

#include "base/text.h"
#include "sources/terraform/declarations.h"

namespace snug::tf {
namespace {

struct ProviderKind {
  std::string_view type;  // Without "kubernetes_" and a version.
  std::string_view kind;
  std::string_view version;
};

constexpr ProviderKind kProviderKinds[] = {
    {"deployment", "Deployment", "apps/v1"},
    {"stateful_set", "StatefulSet", "apps/v1"},
    {"daemonset", "DaemonSet", "apps/v1"},
    {"daemon_set", "DaemonSet", "apps/v1"},
    {"job", "Job", "batch/v1"},
    {"cron_job", "CronJob", "batch/v1"},
    {"pod", "Pod", "v1"},
    {"replication_controller", "ReplicationController", "v1"},
    {"horizontal_pod_autoscaler", "HorizontalPodAutoscaler", "autoscaling/v2"},
    {"limit_range", "LimitRange", "v1"},
    {"resource_quota", "ResourceQuota", "v1"},
    {"config_map", "ConfigMap", "v1"},
    {"pod_disruption_budget", "PodDisruptionBudget", "policy/v1"},
    {"priority_class", "PriorityClass", "scheduling.k8s.io/v1"},
};

struct Renaming {
  std::string_view provider;
  std::string_view field;
};

// Blocks that are each one item of a list with another name.
constexpr Renaming kItemBlocks[] = {{"container", "containers"},
                                    {"init_container", "initContainers"},
                                    {"port", "ports"},
                                    {"volume", "volumes"},
                                    {"volume_mount", "volumeMounts"},
                                    {"volume_claim_template", "volumeClaimTemplates"},
                                    {"toleration", "tolerations"},
                                    {"topology_spread_constraint", "topologySpreadConstraints"},
                                    {"node_selector_term", "nodeSelectorTerms"},
                                    {"match_expression", "matchExpressions"},
                                    {"metric", "metrics"},
                                    {"policy", "policies"},
                                    {"limit", "limits"}};

constexpr Renaming kCpuTarget{"target_cpu_utilization_percentage",
                              "targetCPUUtilizationPercentage"};

const ProviderKind* provider_kind(std::string_view type) {
  constexpr std::string_view kLead = "kubernetes_";
  if (!type.starts_with(kLead)) return nullptr;
  type.remove_prefix(kLead.size());
  for (const std::string_view version : {"_v1", "_v2", "_v2beta2"}) {
    if (type.ends_with(version)) type.remove_suffix(version.size());
  }
  const auto* found = std::ranges::find(kProviderKinds, type, &ProviderKind::type);
  return found == std::end(kProviderKinds) ? nullptr : found;
}

std::string field_of(std::string_view name) {
  if (name == kCpuTarget.provider) return std::string(kCpuTarget.field);
  std::string field;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const bool starts_word = at > 0 && name[at - 1] == '_';
    if (name[at] == '_') continue;
    field += starts_word ? static_cast<char>(std::toupper(name[at] & 0xFF)) : name[at];
  }
  return field;
}

bool is_list_of_its_name(const std::string& name, const std::string& parent) {
  return is_one_of(name, {"env", "env_from", "match_expressions", "match_fields", "items",
                          "sources", "image_pull_secrets", "host_aliases"}) ||
         name.starts_with("preferred_during") ||
         (name.starts_with("required_during") && parent != "node_affinity");
}

Value fields_of(const Value& block, const std::string& name) {
  if (!block.is_map()) return block;
  std::vector<Value> fields;
  for (const Value& member : block.items()) {
    if (!member.is_list() || !member.spot.is(hcl::Kind::kBlock)) {
      fields.push_back(keyed(field_of(member.key), member));
      continue;
    }
    std::vector<Value> items;
    for (const Value& item : member.items()) items.push_back(fields_of(item, member.key));
    if (items.empty()) continue;
    const auto* plural = std::ranges::find(kItemBlocks, member.key, &Renaming::provider);
    const bool is_renamed = plural != std::end(kItemBlocks);
    const bool is_list = is_renamed || is_list_of_its_name(member.key, name);
    fields.push_back(keyed(is_renamed ? std::string(plural->field) : field_of(member.key),
                           is_list ? with_members(member, std::move(items)) : items.back()));
  }
  return with_members(block, std::move(fields));
}

}  // namespace

std::string provider_kind_of(std::string_view type) {
  const ProviderKind* known = provider_kind(type);
  return known != nullptr ? std::string(known->kind) : "";
}

Value object_from(std::string_view type, const Value& body) {
  Value object = fields_of(body, "");
  if (!object.is_map()) return object;
  const ProviderKind& kind = *provider_kind(type);
  const bool is_first_version = !object["spec"][kCpuTarget.field].is_null();
  std::vector<Value> fields{
      keyed("apiVersion",
            string_of(is_first_version ? "autoscaling/v1" : std::string(kind.version))),
      keyed("kind", string_of(std::string(kind.kind)))};
  fields.insert(fields.end(), object.items().begin(), object.items().end());
  return with_members(object, std::move(fields));
}

std::string provider_name_of(std::string_view field) {
  if (field == kCpuTarget.field) return std::string(kCpuTarget.provider);
  const auto* item = std::ranges::find(kItemBlocks, field, &Renaming::field);
  if (item != std::end(kItemBlocks) && field != "limits" && field != "matchExpressions") {
    return std::string(item->provider);
  }
  std::string name;
  for (const char letter : field) {
    if (std::isupper(letter & 0xFF) != 0) name += '_';
    name += letter;
  }
  return lower(name);
}

bool is_map_argument(std::string_view field) {
  return is_one_of(field,
                   {"limits", "requests", "labels", "annotations", "matchLabels", "nodeSelector"});
}

}  // namespace snug::tf
