#include "cluster/resize/pod_client.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"
#include "cluster/api/kinds.h"

namespace snug {
namespace {

constexpr ApiResource kPodsResource{"pods"};
constexpr std::size_t kLongestNote = 900;

// Only the containers that change, since a patch may name no plain init container.
Doc spec_with(const LivePod& pod, const PodSizes& sizes) {
  Doc apps = Doc::list();
  Doc sidecars = Doc::list();
  for (const LiveContainer& one : pod.containers) {
    const auto next = sizes.find(one.name);
    if (next == sizes.end() || next->second == one.wished) continue;
    Resources changed;
    for (const ValueName value : kValueNames) {
      if (next->second[value] != one.wished[value]) changed[value] = next->second[value];
    }
    (one.role == Role::kApp ? apps : sidecars)
        .push(Doc::map({{"name", one.name}, {"resources", resources_block(changed)}}));
  }
  Doc spec = Doc::map();
  if (!apps.children().empty()) spec.set("containers", apps);
  if (!sidecars.children().empty()) spec.set("initContainers", sidecars);
  return spec;
}

}  // namespace

WorkloadHandle::WorkloadHandle(const Workload& workload) : key(workload.key) {
  owners.push_back({key.kind, key.name});
  for (const Controller* child : workload.children) {
    owners.push_back({child->meta.kind, child->meta.name});
  }
  for (const Pod* pod : workload.pods) {
    if (!pod->meta.owner.empty() && !has(owners, pod->meta.owner))
      owners.push_back(pod->meta.owner);
  }
  if (workload.pod_template == nullptr) return;
  std::vector<std::string> terms;
  for (const auto& label : workload.pod_template->labels.entries) {
    const auto has_label = [&](const Pod* pod) {
      return pod->meta.labels[label.first] == label.second;
    };
    if (std::ranges::all_of(workload.pods, has_label))
      terms.push_back(label.first + "=" + label.second);
  }
  selector = join(terms, ",");
}

void PodClient::require_resize() {
  const Doc served = server_.discover(kPodsResource.version_path());
  if (std::ranges::any_of(served["resources"],
                          [](const Doc& one) { return one["name"].text() == "pods/resize"; })) {
    return;
  }
  throw Error(
      fmt::format("this cluster ({}) cannot resize a running pod",
                  excerpt(server_.discover("/version")["gitVersion"].text())),
      "That needs Kubernetes 1.33 or later. Until then, change the templates with 'snug fix'");
}

LiveWorkload PodClient::read(const WorkloadHandle& handle) {
  const WorkloadKey& key = handle.key;
  LiveWorkload live;
  const auto* kind = std::ranges::find(kListedKinds, key.kind, &ListedKind::kind);
  if (kind != std::end(kListedKinds)) {
    // By a list, which needs no permission beyond those of a read.
    const std::string name = "metadata.name=" + key.name;
    ApiResource one = kind->resource;
    one.field_selector = name;
    std::vector<Doc> found;
    const auto failure = server_.list(one, key.ns, found,
                                      [](auto& all, const Doc& object) { all.push_back(object); });
    if (failure) throw Error(failure->error);
    if (found.empty()) return live;
    found.front().set("kind", key.kind);
    live.meta = read_meta(found.front()["metadata"]);
    live.rollout = unfinished_rollout(found.front());
    if (key.kind == "Pod") {
      live.pods.push_back(read_live_pod(found.front()));
      if (!live.pods.back().meta.owner.empty()) live.pods.clear();
      return live;
    }
  }
  ApiResource pods = kPodsResource;
  pods.label_selector = handle.selector;
  const auto failure = server_.list(pods, key.ns, live.pods, [&](auto& all, const Doc& object) {
    LivePod pod = read_live_pod(object);
    if (has(handle.owners, pod.meta.owner)) all.push_back(std::move(pod));
  });
  if (failure) throw Error(failure->error);
  return live;
}

std::optional<Total> PodClient::room_on(const std::string& node) {
  const std::string by_name = "metadata.name=" + node;
  const std::string by_node = "spec.nodeName=" + node;
  Inventory there;
  Inventory itself;
  const auto add = [](const char* kind) {
    return [kind](Inventory& all, const Doc& object) { add_object(all, object, {.kind = kind}); };
  };
  if (server_.list({"nodes", "v1", by_name}, "", itself, add("Node")) || itself.nodes.empty() ||
      server_.list({"pods", "v1", by_node}, "", there, add("Pod"))) {
    return std::nullopt;
  }
  Total room = itself.nodes.front().allocatable;
  for (const Pod& pod : there.pods) {
    const Total taken = pod.finished ? Total{} : effective_request(*pod.spec);
    for (const Resource which : kResources) room[which] -= taken[which];
  }
  return room;
}

LivePod PodClient::patch(const LivePod& pod, const char* subresource, Doc metadata, const Doc& spec,
                         bool is_dry_run) {
  metadata.set("uid", pod.uid);
  if (!pod.resource_version.empty()) metadata.set("resourceVersion", pod.resource_version);
  HttpRequest request{
      .path =
          kPodsResource.path_in(pod.meta.ns) + "/" + percent_encode(pod.meta.name) + subresource,
      .query = {{"fieldManager", "snug"}},
      .headers = {"Content-Type: application/strategic-merge-patch+json",
                  "Accept: application/json"},
      .body = compact(Doc::map({{"metadata", std::move(metadata)}, {"spec", spec}})),
      .method = "PATCH"};
  if (is_dry_run) request.query.emplace_back("dryRun", "All");
  return read_live_pod(parse_json(http_.fetch_json(request), "the reply from " + http_.describe()));
}

void PodClient::try_resize(const LivePod& pod, const PodSizes& sizes) {
  patch(pod, "/resize", Doc::map(), spec_with(pod, sizes), /*is_dry_run=*/true);
}

LivePod PodClient::resize(const LivePod& pod, const PodSizes& sizes) {
  return patch(pod, "/resize", Doc::map(), spec_with(pod, sizes), /*is_dry_run=*/false);
}

LivePod PodClient::write_record(const LivePod& pod, const std::optional<ResizeRecord>& record) {
  const Doc text = record ? Doc(resize_record_text(*record, pod.meta)) : Doc();
  return patch(pod, "", Doc::map({{"annotations", Doc::map({{kResizeRecord, text}})}}), Doc::map(),
               /*is_dry_run=*/false);
}

void PodClient::post_event(const LivePod& pod, const std::string& reason, const std::string& note,
                           bool is_warning) {
  const Doc event = Doc::map({{"metadata", Doc::map({{"generateName", "snug-"}})},
                              {"eventTime", format_micro_time(http_.env().now())},
                              {"reportingController", "snug"},
                              {"reportingInstance", "snug"},
                              {"action", "Resize"},
                              {"reason", reason},
                              {"type", is_warning ? "Warning" : "Normal"},
                              {"note", excerpt(note, kLongestNote)},
                              {"regarding", Doc::map({{"apiVersion", "v1"},
                                                      {"kind", "Pod"},
                                                      {"namespace", pod.meta.ns},
                                                      {"name", pod.meta.name},
                                                      {"uid", pod.uid}})}});
  http_.fetch_json({.path = ApiResource{"events", "events.k8s.io/v1"}.path_in(pod.meta.ns),
                    .headers = {"Content-Type: application/json", "Accept: application/json"},
                    .body = compact(event)});
}

}  // namespace snug
