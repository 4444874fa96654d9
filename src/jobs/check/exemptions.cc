#include "check/exemptions.h"

#include <fmt/format.h>

#include <memory>

#include "base/text.h"
#include "check/check.h"
#include "cluster/input_scope.h"
#include "config/rule_ids.h"

namespace snug {
namespace {

constexpr std::string_view kPrefix = "snug/exempt.";

std::string place_of(const Meta& meta) {
  std::string object = fmt::format("{} {}/{}", meta.kind, meta.ns, meta.name);
  if (meta.origin.file.empty()) return object;
  const std::string line = meta.origin.line > 0 ? fmt::format(":{}", meta.origin.line) : "";
  return fmt::format("{}{}: {}", meta.origin.file, line, object);
}

// The objects, such as HelmReleases, that are sources and are not wholly read.
std::vector<std::pair<const InputRecord*, const Meta*>> declarations_of_unread(
    const ClusterState& state) {
  using Declaration = std::tuple<std::string_view, std::string_view, std::string_view, int>;
  const std::vector<const InputRecord*> unread = unread_inputs(state);
  if (unread.empty()) return {};
  std::map<Declaration, const Meta*> objects;
  for (const ManagerObject& one : state.inventory().managers) {
    const Meta& meta = one.meta;
    objects[{meta.kind, meta.name, meta.origin.file, meta.origin.line}] = &meta;
  }
  std::vector<std::pair<const InputRecord*, const Meta*>> found;
  for (const InputRecord* one : unread) {
    const auto object = objects.find({one->kind, one->name, one->origin.file, one->origin.line});
    if (object != objects.end()) found.emplace_back(one, object->second);
  }
  return found;
}

}  // namespace

Exemptions::Exemptions(const ClusterState& state, const Policy& policy, Warnings& warnings)
    : policy_(policy), rule_ids_(rule_ids()) {
  for (const Workload* workload : state.workloads()) {
    const Meta& meta = *workload->meta;
    Covered covered{{workload->key, &meta}};
    for (const Hpa* hpa : workload->hpas) read(hpa->meta, hpa->meta.annotations, covered, warnings);
    for (const Vpa* vpa : workload->vpas) read(vpa->meta, vpa->meta.annotations, covered, warnings);
    for (const Vpa* vpa : workload->vpas) covered.emplace_back(key_of(vpa->meta), &vpa->meta);
    read(meta, meta.annotations, covered, warnings);
    if (workload->pod_template != nullptr) {
      read(meta, workload->pod_template->annotations, covered, warnings);
    }
  }
  const auto read_all = [&](const auto& objects) {
    for (const auto& object : objects) {
      const Meta& meta = object.meta;
      if (!state.scope().has_namespace(meta.ns)) continue;
      read(meta, meta.annotations, {{key_of(meta), &meta}}, warnings);
    }
  };
  read_all(state.inventory().vpas);
  read_all(state.inventory().limit_ranges);
  read_all(state.inventory().quotas);
  for (const auto& [source, meta] : declarations_of_unread(state)) {
    read(*meta, meta->annotations, {{key_of(*source), meta}}, warnings);
  }
}

void Exemptions::read(const Meta& meta, const Labels& annotations, const Covered& covered,
                      Warnings& warnings) {
  for (const auto& entry : annotations.entries) {
    const std::string& key = entry.first;
    if (!key.starts_with("snug/exempt") && !key.starts_with("snug/ignore")) continue;
    const auto refuse = [&](std::string_view fault, const std::string& next_step) {
      warnings.add(fmt::format("{}: the annotation {} {}, so it exempts nothing. {}.",
                               place_of(meta), excerpt(key), fault, next_step));
    };
    if (!key.starts_with(kPrefix)) {
      refuse("is unknown", fmt::format("Write '{}RULE: the reason'", kPrefix));
      continue;
    }
    const std::string rest = key.substr(kPrefix.size());
    const std::size_t dot = rest.find('.');
    Annotated exemption{rest.substr(0, dot), dot == std::string::npos ? "" : rest.substr(dot + 1),
                        std::string(trim(entry.second))};
    if (!has(rule_ids_, exemption.rule)) {
      refuse("names no rule", choose_from(exemption.rule, rule_ids_));
    } else if (is_one_of(lower(exemption.reason), {"", "true", "false", "yes", "no"})) {
      refuse("gives no reason", "Make its value say why the rule does not apply");
    } else {
      for (const auto& [object_key, object] : covered) {
        exemption.object = object;
        annotated_[object_key].push_back(exemption);
      }
    }
  }
}

const std::string* Exemptions::reason_for(const Finding& finding) const {
  if (const auto found = annotated_.find(finding.workload); found != annotated_.end()) {
    for (const Annotated& one : found->second) {
      if (one.rule != finding.rule) continue;
      if (finding.object != nullptr && finding.object != one.object) continue;
      if (one.container.empty() || one.container == finding.container) return &one.reason;
    }
  }
  for (const Exemption& one : policy_.exemptions) {
    if (has(one.rules, finding.rule) && one.match.rank_for({finding.workload, finding.container})) {
      return &one.reason;
    }
  }
  return nullptr;
}

bool Exemptions::is_muted(std::string_view rule, const WorkloadKey& key, const Meta& object,
                          const std::string& container) const {
  const Finding finding{
      .rule = std::string(rule), .workload = key, .container = container, .object = &object};
  const auto severity = policy_.severities.find(finding.rule);
  return (severity != policy_.severities.end() && !severity->second) ||
         reason_for(finding) != nullptr;
}

Settings with_exemptions(Settings settings, const ClusterState& state, const Policy& policy) {
  Warnings left_to_check;
  settings.is_cpu_limit_exempt = std::make_shared<Settings::ContainerTest>(
      [exemptions = Exemptions(state, policy, left_to_check)](const Workload& workload,
                                                              const std::string& container) {
        return exemptions.is_muted(rule_id::kCpuLimitSet, workload.key, *workload.meta, container);
      });
  return settings;
}

}  // namespace snug
