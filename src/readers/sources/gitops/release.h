#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/warnings.h"
#include "kube/edit.h"
#include "kube/object_context.h"

namespace snug {

// One of Argo CD's `parameters`.
struct ReleaseParameter {
  Path entry;   // From the object's root.
  Path target;  // In the values.
};

// A Helm release as an Argo CD Application or a Flux HelmRelease declares it.
struct InlineRelease {
  Doc object;
  Meta meta;
  ObjectContext context;
  std::string bundle;  // That of its workloads, and of no others.
  std::string name;    // Helm's.
  std::string ns;      // Where it is installed.

  std::string chart_name;
  std::string chart_version;
  std::string chart_path;                // In a repository, which may be another one.
  std::vector<std::string> value_files;  // As written.

  Path field;         // Of the inline values, from the object's root. It may not exist yet.
  Doc inline_values;  // Parsed, if they are a string.
  std::vector<ReleaseParameter> parameters;
  Doc values;                // The inline values under the parameters.
  std::vector<Path> pinned;  // Set over those by something that is not read.
  std::string unreadable;    // Why the inline values do not parse.

  // `locate_releases` fills these.
  std::string chart;  // Empty if it is not at hand.
  std::vector<Doc> lower_values;
  std::vector<std::string> unread;  // What else shapes the release: "the Secret db".
  std::string unread_values;        // One such part that could set any value. Else empty.

  bool is_flux() const { return meta.kind == "HelmRelease"; }
  // "the HelmRelease shop"
  std::string subject() const;
};

// With its kind, namespace, origin and bundle.
Meta meta_in(const Doc& object, const ObjectContext& context);

// One for each source that may be a chart. None for other kinds.
std::vector<InlineRelease> read_releases(const Doc& object, const ObjectContext& context);

// Whether a release may take its chart's name or its values from this object.
bool serves_releases(const Doc& object);

// Whether it is an InlineRelease's `bundle`, or starts with one.
bool is_release_bundle(const std::string& bundle);

// Whether it holds `{{ }}`, or a variable that Flux or Argo CD fills in.
bool has_placeholder(const Doc& doc);

// An object that `serves_releases`.
struct ReleaseReference {
  Doc object;
  Meta meta;
};

// Finds each release's chart, among `charts` or in the checkout that holds its file, and the values
// under its inline ones. Nothing is fetched, and no Secret is read.
void locate_releases(std::vector<InlineRelease>& releases, std::span<const std::string> charts,
                     std::span<const ReleaseReference> references, Warnings& warnings);

}  // namespace snug
