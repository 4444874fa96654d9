#include "report/views/owner_data.h"

#include <fmt/format.h>

#include "base/text.h"
#include "kube/owner_chain.h"
#include "report/table.h"

namespace snug {

std::string_view name_of(OwnerReach reach) {
  return reach == OwnerReach::kHere ? "here" : reach == OwnerReach::kSetting ? "setting" : "none";
}

Doc owner_document(const Owner& owner) {
  return Doc::map({{"manager", name_of(owner.manager)},
                   {"name", text_or_null(owner.name)},
                   {"changeable", owner.changeable},
                   {"reach", name_of(owner.reach())},
                   {"setting", text_or_null(owner.setting)}});
}

Doc traced_owner_document(const Owner& owner) {
  Doc sources = Doc::list();
  for (const DeploySource& source : owner.sources) {
    sources.push(Doc::map({{"repository", text_or_null(source.repository)},
                           {"path", text_or_null(source.path)},
                           {"chart", text_or_null(source.chart)},
                           {"revision", text_or_null(source.revision)}}));
  }
  Doc made = owner_document(owner);
  made.set("kind", text_or_null(owner.kind));
  made.set("namespace", text_or_null(owner.ns));
  made.set("release", text_or_null(owner.release));
  made.set("claimed", owner.claimed);
  made.set("how", text_or_null(owner.how));
  made.set("sources", std::move(sources));
  made.set("evidence", Doc::list_of(owner.evidence));
  made.set("managed_by", owner.managed_by ? traced_owner_document(*owner.managed_by) : Doc());
  return made;
}

std::string sources_in_words(const Owner& owner) {
  std::vector<std::string> all;
  for (const DeploySource& source : owner.sources) {
    std::vector<std::string> parts;
    for (const auto& [word, value] :
         {std::pair("", source.repository), std::pair("path ", source.path),
          std::pair("chart ", source.chart), std::pair("at ", source.revision)}) {
      if (!value.empty()) parts.push_back(word + value);
    }
    all.push_back(join(parts, ", "));
  }
  return join(all, "; ");
}

std::string owner_in_words(const Owner& owner) {
  std::string text = owner.how;
  if (!owner.sources.empty()) text += fmt::format(" Source: {}.", sources_in_words(owner));
  if (const auto& above = owner.managed_by; above && above->manager != Manager::kPlatform) {
    text += fmt::format(" That {} comes from {}", owner.kind, manager_in_words(*above));
    text += above->sources.empty() ? "." : fmt::format(" ({}).", sources_in_words(*above));
  }
  return text;
}

std::vector<std::string> chain_of(const Workload& workload) {
  std::vector<std::string> chain;
  const auto add = [&](std::string step) {
    if (!has(chain, step)) chain.push_back(std::move(step));
  };
  if (!workload.pods.empty()) {
    const Meta& pod = workload.pods.front()->meta;
    add("Pod/" + pod.name);
    if (!pod.owner.empty()) add(pod.owner.kind + "/" + pod.owner.name);
  }
  if (workload.key.kind != kStaticPod) add(workload.key.kind + "/" + workload.key.name);
  for (const Owner* at = &workload.owner; at != nullptr; at = at->managed_by.get()) {
    if (at->manager != Manager::kNone) add(manager_in_words(*at));
  }
  return chain;
}

}  // namespace snug
