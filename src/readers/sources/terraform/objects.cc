// The kubernetes provider's resources, `kubernetes_manifest` and `kubectl_manifest`.

#include <algorithm>

#include "base/os/paths.h"
#include "base/text.h"
#include "kube/workload_autoscalers.h"
#include "sources/helm/chart.h"
#include "sources/read/documents.h"
#include "sources/read/source_tree.h"
#include "sources/terraform/reading.h"

namespace snug::tf {
namespace {

bool is_autoscaler(const std::string& kind) {
  return is_one_of(kind, {"HorizontalPodAutoscaler", "VerticalPodAutoscaler", "ScaledObject"});
}

bool has_step(const Path& path, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(path, [&](const Step& step) { return is_one_of(step.key, keys); });
}

bool has_containers(const Value& value) {
  return value.key == "containers" || std::ranges::any_of(value.items(), has_containers);
}

// Whether what the object asks for cannot be told without the value at this path.
bool is_needed(const Path& path, const std::string& kind) {
  if (path.empty() || path == path_of("metadata")) return true;
  if (is_autoscaler(kind) || is_one_of(kind, {"LimitRange", "ResourceQuota"})) {
    return path.front().key == "spec" && !has_step(path, {"behavior"});
  }
  if (has_step(path, {"volumes", "volumeClaimTemplates", "metadata"})) return false;
  const Step& last = path.back().index && path.size() > 1 ? path[path.size() - 2] : path.back();
  return is_one_of(last.key, {"spec", "template", "jobTemplate", "containers", "initContainers",
                              "resources", "requests", "limits"}) ||
         (has_step(path, {"resources"}) && is_one_of(last.key, {"cpu", "memory"}));
}

// Such as manifests/hpa.tpl, which a data source may read.
bool has_autoscaler_file(const std::string& folder, int depth) {
  if (is_chart_folder(folder)) return false;
  try {
    return std::ranges::any_of(list_folder(folder), [&](const std::string& path) {
      if (is_folder(path)) return depth > 0 && has_autoscaler_file(path, depth - 1);
      return !path.ends_with(".tf") && !path.ends_with(".md") && !contains(path, ".tfstate") &&
             contains(text_if_small(path), "scaleTargetRef");
    });
  } catch (const Error&) {
    return false;  // What this user cannot read, they do not deploy.
  }
}

// What it is, from its kind or else from what the text around it says.
bool may_scale_pods(const Subject& subject, const Value& object) {
  if (object["kind"].is_scalar()) return is_autoscaler(object["kind"].text);
  const auto [file, block] = subject.declaration.spot;
  const std::string words =
      lower(file->text.substr(block->begin, block->end - block->begin) + object.text);
  return std::ranges::any_of(std::array{"hpa", "vpa", "podautoscaler", "scaledobject"},
                             [&](const char* word) { return contains(words, word); }) ||
         has_autoscaler_file(folder_of(subject.context.file), 3);
}

void note_unread(const Subject& subject, const Value& object, const Value& ns,
                 const std::string& cause, ParsedInput& parsed) {
  const std::string& kind = object["kind"].text;
  const Value& name = object["metadata"]["name"];
  const std::string what =
      printable(subject.declaration.address) + " could not be read: " + not_known(cause) + ".";
  if (may_scale_pods(subject, object)) {
    const Value& spec = object["spec"];
    const Value& target = spec[spec["targetRef"].is_null() ? "scaleTargetRef" : "targetRef"];
    UnreadAutoscaler& scaler = parsed.inventory.unread_autoscalers.emplace_back(
        UnreadAutoscaler{ns.known_text(), {"", target["name"].known_text()}});
    if (scaler.target.name.empty()) scaler.written_at.file = subject.context.file;
    hold_all(scaler.holds, "autoscaler unread",
             "The autoscaler " + what + " Add --context to see what runs.");
  } else if (is_one_of(kind, {"LimitRange", "ResourceQuota"})) {
    parsed.inventory.unread_limits.push_back(
        {ns.is_scalar() ? ns.text : subject.context.ns,
         "The " + kind + " " + what + " Add --context to see what it allows."});
  } else if (object["kind"].is_scalar() && !has_containers(object) &&
             find_workload_kind(kind, group_of(object["apiVersion"].text),
                                subject.context.declared_kinds) == nullptr &&
             kind != "Pod") {
    return;
  }
  parsed.parts.push_back(
      subject.unread({}, name.is_scalar() ? name.text : subject.declaration.label(), cause));
}

}  // namespace

void read_object(const Subject& subject, const Path& place, ParsedInput& parsed) {
  const Declaration& declaration = subject.declaration;
  const Value& object = declaration.view.at(place);
  const Value& forced = declaration.view["namespace"];
  const Value& ns = forced.is_null() ? object["metadata"]["namespace"] : forced;
  const std::string kind = object["kind"].known_text();
  std::string cause = object["kind"].is_unknown() ? cause_of(object["kind"]) : "";

  SourceContext context = subject.context;
  Locator locator(context.file, &context.patch_files, [&](const Path& path, const Value& value) {
    if (cause.empty() && is_needed(path, kind)) cause = cause_of(value);
    // A stand-in for a number of GPUs would pass for a mistake.
    return !path.empty() && !has_step(path, {"resources"}) &&
           !is_one_of(path.back().key, {"namespace", "replicas"}) &&
           (shape_of(value) == Shape::kText || is_one_of(path.back().key, {"name", "image"}));
  });
  locator.drops_nulls = true;
  Doc doc = locator.located(object, declaration.spot.line());
  if (!cause.empty()) return note_unread(subject, object, ns, cause, parsed);
  if (!doc.is_map()) return;
  if (ns.is_scalar() || (ns.is_null() && declaration.is_provider_object())) {
    Doc name(ns.is_scalar() ? ns.text : "default");
    name.set_line(doc.line());
    name.set_patch(doc.patch());
    doc = with_value(std::move(doc), path_of("metadata.namespace"), name);
  }
  ParsedInput own;
  own.add(doc, context);
  if (const auto hold = subject.hold_in(ns)) own.hold_cuts(hold->label, hold->reason);
  parsed.absorb(std::move(own));
}

}  // namespace snug::tf
