#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "cluster/input_record.h"
#include "kube/edit.h"
#include "kube/hold.h"
#include "sources/read/source_context.h"

namespace snug {

class Drafts;

// Where a chart is to be had.
struct ChartAddress {
  std::string name;
  std::string version;     // May be a range, or empty for the newest.
  std::string repository;  // "https://…" or "oci://…", without the chart's name. May be empty.
};

// One layer of a release's values.
struct ValuesSource {
  Doc values;        // Its lines are those of `file`, or 0.
  std::string file;  // As the user would spell it. Empty if it stands in none.
  // Makes the edits, whose paths start at the root of the values, or throws Error. Empty where the
  // values are computed: then only the literals behind them can be edited.
  std::function<void(std::span<const Edit>, Drafts&)> write;
  bool is_inline = false;  // It is the release's `InlineValues`, which are written with its object.
  bool is_values_file = false;  // Other releases may have the same file.
};

// One for each document of a plain values file. Throws Error.
std::vector<ValuesSource> read_values_file(const std::string& file, const ManifestOptions& options);

// A key of `helm --set`, up to any index. A backslash keeps a dot in a name.
Path path_of_key(std::string_view key);
// A value as `helm --set` types it, or as `--set-string` does.
Doc value_of_parameter(const Doc& text, bool is_string);
// Unlike `edited`, this keeps lines, and replaces whatever is in the way, as Helm does.
Doc with_value(Doc map, std::span<const Step> path, const Doc& value);

// One of Argo CD's `parameters`.
struct ReleaseParameter {
  Path entry;   // From the object's root.
  Path target;  // In the values.
};

// The values that an Application or a HelmRelease holds itself.
struct InlineValues {
  Doc object;
  Path field;             // From the object's root. It may not exist yet.
  Doc written;            // What is there; parsed, if that is a string.
  Path parameters_field;  // Empty if it has none that count.
  std::vector<ReleaseParameter> parameters;
  Doc values;  // `written`, under the parameters.
};

// Throws Error if they do not parse.
InlineValues read_inline_values(const Doc& object, const Path& field, const Path& parameters_field,
                                const ObjectContext& context);

// Whether it is one value at a path of keys. Others set an item or a list.
bool is_plain_parameter(const Doc& parameter);

// A chart with its values, as Flux, Argo CD, helmfile, Terraform or kustomize would install it.
struct Release {
  InputRecord::Type type = InputRecord::Type::kHelm;
  // Of what declares it. Its kind is `kHelmValuesKind` if that is no Kubernetes object.
  Meta meta;
  SourceContext context;
  std::string declared_as;   // "HelmRelease", "helm_release". Empty if it is a part of its input.
  std::string name;          // Helm's.
  std::string ns;            // Where it is installed.
  bool is_unplaced = false;  // `ns` is only for want of another.

  ChartAddress address;
  std::string chart;  // A folder or an archive. Empty if it is not at hand.

  bool has_own_chart =
      false;  // It is the one that the release names by a path, not a copy of that.
  // When an edit of its own chart is deployed. An edit of its values always is at once.
  enum class ChartUpdate : std::uint8_t { kAtOnce, kWithNewVersion, kPinned };
  ChartUpdate chart_update = ChartUpdate::kAtOnce;
  // Why it is absent, as whole sentences, where there is more to say than that it was not pulled.
  std::string why_no_chart;
  std::string chart_step;

  std::vector<ValuesSource> layers;  // Over the chart's defaults, the lowest first.
  // Values files that do not parse, by their real paths, each with its error.
  std::map<std::string, std::string> broken_files;
  std::vector<std::string> files_in_chart;  // They go under those, once the chart is at hand.
  std::optional<InlineValues> own;
  bool replaces_defaults = false;   // The chart's values.yaml is not among its values.
  std::vector<Path> pinned;         // Set over the layers by something that is not read.
  std::vector<std::string> unread;  // What else shapes the release: "the Secret db".
  std::string unread_values;        // One such part that could set any value. Else empty.
  bool may_add_autoscaler = false;  // Its post-renderers do.
  bool is_resized_later = false;    // They may set resources, so its values need not be what runs.
  std::string unreadable;           // Why its values do not parse, as whole sentences.
  bool is_template = false;         // That is because they are a template.
  std::optional<Hold> hold;         // Of every resource of its workloads, from what declares it.

  // The graph fills these in.
  std::string bundle;  // That of its workloads, and of no others.
  Doc values;          // All layers, merged.
  // With any, it stands for the absent subcharts of a chart that is rendered: these are their keys.
  std::vector<Path> only_under;

  // "the HelmRelease shop"
  std::string subject() const;
  bool is_flux() const { return type == InputRecord::Type::kFlux; }
  // Whether an object with this bundle is one of its own.
  bool has(const std::string& object_bundle) const;
  // Notes a part that could set any value.
  void lacks(const std::string& part) { unread.push_back(unread_values = part); }
  // Each adds the next layer, or notes why it cannot.
  void add_values_file(const std::string& file, const ManifestOptions& options);
  void add_inline_values(const Doc& object, const Path& field, const Path& parameters_field = {});
};

// For an Application or a HelmRelease.
Release release_for(const Declared& deployer, InputRecord::Type type);
// For a chart that nothing installs, under the name and in the namespace that the flags give.
Release release_of_chart(const std::string& chart, const ManifestOptions& options);

// Whether it holds `{{ }}`, or a variable that Flux or Argo CD fills in.
bool has_placeholder(const Doc& doc);

// Whether such a variable stands for an amount of CPU or memory.
bool has_open_amount(const Doc& doc);

// YAML inside a string of an object, with the lines that it has in its file. Throws Error.
Doc parse_embedded(const Doc& text, const ObjectContext& context);

}  // namespace snug
