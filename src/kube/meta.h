#pragma once

#include <compare>
#include <string>
#include <string_view>
#include <vector>

#include "base/time.h"
#include "kube/labels.h"

namespace snug {

// An object in the same namespace.
struct Reference {
  std::string kind;
  std::string name;

  bool empty() const { return name.empty(); }
  auto operator<=>(const Reference&) const = default;
};

// Where an object was written. Empty for one from a cluster.
struct Origin {
  std::string file;
  int line = 0;  // 0 if unknown, as for some of what a chart renders.

  bool operator==(const Origin&) const = default;
};

// What all objects have.
struct Meta {
  std::string kind;
  std::string ns;
  std::string name;
  Labels labels;
  Labels annotations;  // Only those that snug reads: others can hold secrets.
  Reference owner;     // Its controller, or else its first owner.
  SharedList<std::string> field_managers;
  Timestamp created = 0;
  Origin origin;
  // The absolute path of the chart, kustomization or file that it is deployed with.
  std::string bundle;
  std::string rendered_as;  // The release's name, if snug rendered it from a chart.

  // Whether an API server has taken it, and so admission has done its work.
  bool is_stored() const { return created != 0; }
  // Saves memory: the lists that are the same as the other's are then held once.
  void share_with(const Meta& other);
};

// kustomize's origin annotation is kept as three: this, and then "repo", "path" or "ref".
constexpr std::string_view kKustomizeOrigin = "config.kubernetes.io/origin/";

// Reads `metadata`. The caller sets the kind and the origin.
Meta read_meta(const Doc& metadata);

// From a map of `kind` and `name`, such as a `scaleTargetRef`.
inline Reference read_reference(const Doc& map, const char* usual_kind = "") {
  const std::string& kind = map["kind"].text();
  return {kind.empty() ? usual_kind : kind, map["name"].text()};
}

// 0 if it is unset or no time.
inline Timestamp time_in(const Doc& value) { return parse_time(value.text()).value_or(0); }

// As a Lease and an Event take it, with exactly six decimals.
inline std::string format_micro_time(Timestamp time) {
  const std::string text = format_rfc3339(time);
  return text.substr(0, text.size() - 1) + ".000000Z";
}

// It runs only in `helm test`, often under a new name each time, so it has no history or bill.
bool is_chart_test(const Meta& meta);

// A repository's address with no user, password, query or fragment. Empty if the host cannot be
// told from the login.
std::string without_login(std::string_view address);

}  // namespace snug
