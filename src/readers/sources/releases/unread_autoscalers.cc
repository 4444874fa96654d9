#include <algorithm>

#include "base/text.h"
#include "sources/releases/rendering.h"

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
  if (release.may_add_autoscaler) return "its postRenderers";
  for (const Path& path : release.pinned) {
    if (std::ranges::any_of(path, is_about_autoscaling, &Step::key)) {
      return "the value " + excerpt(text_of(path));
    }
  }
  return release.own && turns_off_autoscaling(release.own->values) ? "" : release.unread_values;
}

}  // namespace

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
