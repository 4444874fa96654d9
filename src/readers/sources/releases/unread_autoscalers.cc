#include <algorithm>

#include "base/json.h"
#include "base/text.h"
#include "kube/workload_autoscalers.h"
#include "sources/releases/rendering.h"

namespace snug {
namespace {

bool turns_on_autoscaling(const Doc& values) {
  const Doc& enabled = values["enabled"];
  if (enabled.text() == "false") return false;
  if (is_about_autoscaling(values.key())) {
    return values.is_true() || values.text() == "true" || !values.children().empty();
  }
  const std::string key = lower(values.key());
  const bool is_its_number =
      key == "maxreplicas" || (key.starts_with("target") && contains(key, "utilization"));
  return (is_its_number && !values.text().empty()) ||
         std::ranges::any_of(values, turns_on_autoscaling);
}

bool scales_by_variable(const Doc& values, bool is_inside) {
  if (values["enabled"].text() == "false") return false;
  is_inside = is_inside || is_about_autoscaling(values.key());
  return (is_inside && steers_autoscaling(values.key()) && contains(values.text(), "${")) ||
         std::ranges::any_of(values,
                             [&](const Doc& one) { return scales_by_variable(one, is_inside); });
}

// The autoscaler that this map is the spec of, or that this text holds.
std::optional<UnreadAutoscaler> autoscaler_at(const Doc& part, const std::string& ns) {
  if (part.is_scalar()) {
    auto found = autoscaler_in_text(part.text(), "");
    if (found && !contains(part.text(), "namespace")) found->ns = ns;
    return found;
  }
  const bool is_vpa = part["updatePolicy"].is_map() || part["resourcePolicy"].is_map();
  const Doc& target = part[is_vpa ? "targetRef" : "scaleTargetRef"];
  if (!target.is_map() || part["updatePolicy"]["updateMode"].text() == "Off") return std::nullopt;
  const Doc& metrics = part[part["triggers"].is_null() ? "metrics" : "triggers"];
  const std::string words = lower(to_json(metrics));
  if (!metrics.children().empty() && !contains(words, "cpu") && !contains(words, "memory"))
    return std::nullopt;
  return UnreadAutoscaler{ns, {"", target["name"].text()}};
}

void find_autoscalers(const Doc& part, std::string ns, std::vector<UnreadAutoscaler>& found) {
  if (part["enabled"].text() == "false") return;
  if (const Doc& own = part["metadata"]["namespace"]; own.is_scalar()) ns = own.text();
  if (auto one = autoscaler_at(part, ns)) return found.push_back(std::move(*one));
  for (const Doc& child : part) find_autoscalers(child, ns, found);
}

// Inline values outrank every values file and `valuesFrom`.
bool turns_off_autoscaling(const Doc& values) {
  return std::ranges::any_of(values, [](const Doc& entry) {
    return is_about_autoscaling(entry.key()) && entry["enabled"].text() == "false";
  });
}

// Where it may be set. Empty if nowhere.
std::string unread_place(const Release& release) {
  const Doc values = merged(release.layers);
  const auto turns_it_on = [&](const Path& key) {
    return turns_on_autoscaling(value_at(values, key));
  };
  if (release.chart.empty() &&
      (release.only_under.empty() ? turns_on_autoscaling(values)
                                  : std::ranges::any_of(release.only_under, turns_it_on))) {
    return "its chart, since its values turn on autoscaling";
  }
  if (scales_by_variable(values, false)) return "a variable in its values";
  if (release.may_add_autoscaler) return "its postRenderers";
  for (const Path& path : release.pinned) {
    if (std::ranges::any_of(path, is_about_autoscaling, &Step::key)) {
      return "the value " + excerpt(text_of(path));
    }
  }
  return release.own && turns_off_autoscaling(release.own->values) ? "" : release.unread_values;
}

}  // namespace

bool is_about_autoscaling(std::string_view key) {
  const std::string word = lower(key);
  return contains(word, "autoscal") || word.starts_with("hpa") ||
         is_one_of(word, {"keda", "scaling", "scaledobject"});
}

bool steers_autoscaling(std::string_view key) {
  const std::string word = lower(key);
  return is_one_of(word, {"enabled", "enable", "create"}) || is_about_autoscaling(key) ||
         std::ranges::any_of(std::array{"target", "utilization", "cpu", "memory"},
                             [&](const char* part) { return contains(word, part); });
}

void add_autoscalers_in(const Doc& values, const Release& release, ParsedInput& parsed) {
  std::vector<UnreadAutoscaler> found;
  find_autoscalers(values, release.is_unplaced ? "" : release.ns, found);
  for (UnreadAutoscaler& one : found) {
    one.holds.clear();
    hold_all(one.holds, "autoscaler in values",
             "The values of " + release.subject() +
                 " hold an autoscaler for it, and that chart was not rendered. Add --pull, or "
                 "give the chart with -f too.");
    parsed.inventory.unread_autoscalers.push_back(std::move(one));
  }
}

void hold_for_unread_autoscaler(const Release& release, ParsedInput& parsed) {
  if (release.hold) parsed.hold_cuts(release.hold->label, release.hold->reason);
  if (release.is_resized_later) {
    parsed.hold_cuts("post-renderer",
                     "A post-renderer of " + release.subject() +
                         " may set its resources, so an edit of the values might "
                         "apply only in part. Move those numbers into the values.");
  }
  const std::string place = unread_place(release);
  if (place.empty()) return;
  parsed.hold_cuts("autoscaler unread",
                   "An autoscaler of " + release.subject() + " may be set in what was not read: " +
                       place + ". Add --context to see what runs" +
                       (release.chart.empty() ? ", or --pull for the chart." : "."));
}

}  // namespace snug
