#include "sources/gitops/unread_autoscaler.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "base/json.h"
#include "base/text.h"

namespace snug {
namespace {

bool is_about_autoscaling(std::string_view key) {
  const std::string word = lower(key);
  return contains(word, "autoscal") || is_one_of(word, {"hpa", "keda"});
}

bool turns_on_autoscaling(const Doc& values) {
  if (!is_about_autoscaling(values.key())) return std::ranges::any_of(values, turns_on_autoscaling);
  const Doc& enabled = values["enabled"];
  return values.is_true() || enabled.is_true() || (enabled.is_null() && !values.children().empty());
}

// Inline values outrank every values file and `valuesFrom`.
bool turns_off_autoscaling(const Doc& values) {
  return std::ranges::any_of(values, [](const Doc& entry) {
    return is_about_autoscaling(entry.key()) && entry["enabled"].text() == "false";
  });
}

// Empty if there is none. With no chart, only the inline values are read.
std::string unread_values_of(const InlineRelease& release) {
  if (!release.chart.empty()) return release.unread_values;
  if (!release.value_files.empty()) return "its values files";
  const auto is_whole = [](const Doc& from) { return from["targetPath"].is_null(); };
  return std::ranges::any_of(release.object.at_path("spec.valuesFrom"), is_whole) ? "its valuesFrom"
                                                                                  : "";
}

// Where it may be set. Empty if nowhere.
std::string unread_place(const InlineRelease& release) {
  if (release.chart.empty() && turns_on_autoscaling(release.values)) {
    return "its chart, since its values turn on autoscaling";
  }
  if (contains(to_json(release.object.at_path("spec.postRenderers")), "Autoscaler")) {
    return "its postRenderers";
  }
  for (const Path& path : release.pinned) {
    if (std::ranges::any_of(path, is_about_autoscaling, &Step::key)) {
      return "the value " + excerpt(text_of(path));
    }
  }
  return turns_off_autoscaling(release.values) ? "" : unread_values_of(release);
}

}  // namespace

void hold_for_unread_autoscaler(const InlineRelease& release, ParsedInput& parsed) {
  const std::string place = unread_place(release);
  if (place.empty()) return;
  const std::string reason = "An autoscaler of " + release.subject() +
                             " may be set in what was not read: " + place +
                             ". Add --context to see what runs" +
                             (release.chart.empty() ? ", or give the chart with -f too." : ".");
  for (const Controller& one : parsed.inventory.controllers) {
    if (!one.meta.bundle.starts_with(release.bundle)) continue;
    for (const Resource which : kResources) {
      parsed.doubts.holds.emplace(key_of(one.meta), Hold{which, "autoscaler unread", reason});
    }
  }
}

}  // namespace snug
