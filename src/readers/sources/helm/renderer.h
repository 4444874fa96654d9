#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sources/helm/chart.h"
#include "sources/helm/values_layer.h"

namespace snug {

// Objects by an id that is the same in each render, even where the name is random.
using RenderedObjects = std::map<std::string, std::shared_ptr<const Doc>>;

// A null value if there is no such object.
const Doc& object_in(const RenderedObjects& objects, const std::string& id);

// Marker values that are set together.
using ValuesProbe = std::vector<Edit>;

// Renders one release with different versions of the layer that is edited.
class ChartRenderer {
 public:
  // Throws Error if the chart does not render as it is.
  ChartRenderer(ChartRelease release, Doc values);

  // Without those other charts that do not render.
  const ChartRelease& release() const { return release_; }
  const RenderedObjects& unchanged() const { return unchanged_; }
  // Empty if the release has no such object.
  std::string id_of(const Meta& object) const;

  // Throws Error with Helm's message.
  RenderedObjects render(const Doc& values, const std::vector<std::string>& flags = {});

  // Renders all the probes at once. If that fails or loses an object, it tries each half, and so
  // on for a bounded number of renders. `read` gets each render that worked.
  void probe(const ValuesLayer& layer, const std::vector<ValuesProbe>& probes,
             const std::function<void(const RenderedObjects&)>& read);

  // Whether the field differs between unchanged renders, as a generated password does.
  bool is_unsteady(const std::string& id, const Path& field) const;
  // Renders the unchanged values again, which shows the fields that hold the time.
  void find_unsteady_fields() { note_unsteady_fields(render(values_)); }

 private:
  std::string output_of(const std::string& chart, const Doc& values,
                        const std::vector<std::string>& flags) const;
  std::vector<std::shared_ptr<const Doc>> objects_in(const std::string& output);
  std::string id_in(const std::string& chart, const std::string& kind, const std::string& ns,
                    const std::string& name) const;
  void add(const std::string& chart, const std::string& output, RenderedObjects& objects);
  void start(const std::string& chart, RenderedObjects& again);
  void note_unsteady_fields(const RenderedObjects& again);

  ChartRelease release_;
  Doc values_;
  std::vector<std::string> probe_flags_{"--skip-schema-validation"};
  // By their text. Most documents are the same in every render, and CRDs are long.
  std::map<std::string, std::vector<std::shared_ptr<const Doc>>, std::less<>> parsed_;
  std::set<std::string> steady_names_;
  std::set<std::string> random_stems_;
  RenderedObjects unchanged_;
  std::map<std::string, std::vector<Path>> unsteady_;
};

}  // namespace snug
