#include "sources/helm/renderer.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <span>
#include <utility>

#include "base/error.h"
#include "base/os/paths.h"
#include "base/yaml.h"
#include "kube/edit.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

// Enough to find a few probes that break the render among hundreds.
constexpr int kMostRendersOfAProbe = 40;

std::string yaml_of(const Doc& values) { return to_yaml(values.is_null() ? Doc::map() : values); }

// What two names share, up to its last dash. The rest may agree by chance.
std::string stem_of(const std::string& one, const std::string& other) {
  const std::string shared(one.begin(), std::ranges::mismatch(one, other).in1);
  return shared.substr(0, shared.rfind('-') + 1);
}

}  // namespace

const Doc& object_in(const RenderedObjects& objects, const std::string& id) {
  static const Doc kNothing;
  const auto found = objects.find(id);
  return found == objects.end() ? kNothing : *found->second;
}

ChartRenderer::ChartRenderer(ChartRelease release, Doc values)
    : release_(std::move(release)), values_(std::move(values)) {
  release_.options.cache = nullptr;  // Only a second run shows what is random.
  RenderedObjects again;
  start(release_.chart, again);
  for (const std::string& other : std::exchange(release_.other_charts, {})) {
    try {
      start(other, again);
    } catch (const Error&) {
      continue;  // No edit can break it further, and reading it has told the user.
    }
    release_.other_charts.push_back(other);
  }
  note_unsteady_fields(again);
}

void ChartRenderer::start(const std::string& chart, RenderedObjects& again) {
  const std::string first = output_of(chart, values_, {});
  std::string second;
  try {
    second = output_of(chart, values_, probe_flags_);
  } catch (const Error&) {
    probe_flags_.clear();  // Before Helm 3.16, probes that a schema refuses are found by halving.
    second = output_of(chart, values_, {});
  }
  const auto ones = objects_in(first);
  const auto others = objects_in(second);
  for (std::size_t at = 0; at < std::min(ones.size(), others.size()); ++at) {
    const std::string& name = name_of_object(*ones[at]);
    if (name == name_of_object(*others[at])) {
      steady_names_.insert(name);
    } else {
      random_stems_.insert(stem_of(name, name_of_object(*others[at])));
    }
  }
  add(chart, first, unchanged_);
  add(chart, second, again);
}

std::string ChartRenderer::output_of(const std::string& chart, const Doc& values,
                                     const std::vector<std::string>& flags) const {
  ChartInstall install = static_cast<const ChartInstall&>(release_);
  install.chart = chart;
  ManifestOptions options = release_.options;
  const bool is_defaults = release_.edits_defaults && chart == release_.chart;
  if (!is_defaults || !install.layers.empty()) install.layers.push_back(values);
  if (is_defaults) {
    EditedTexts texts = options.edits();
    texts[real_path(path_in(real_path(chart), "values.yaml"))] = yaml_of(values);
    options.edited = std::make_shared<const EditedTexts>(std::move(texts));
  }
  return render_chart(install, options, flags);
}

std::vector<std::shared_ptr<const Doc>> ChartRenderer::objects_in(const std::string& output) {
  std::vector<std::shared_ptr<const Doc>> all;
  for (const DocumentText& document : split_documents(output)) {
    auto known = parsed_.find(document.text);
    if (known == parsed_.end()) {
      std::vector<std::shared_ptr<const Doc>> objects;
      for_each_object(document, "what Helm renders", [&](const Doc& object) {
        if (object.is_map()) objects.push_back(std::make_shared<const Doc>(object));
      });
      known = parsed_.emplace(document.text, std::move(objects)).first;
    }
    all.insert(all.end(), known->second.begin(), known->second.end());
  }
  return all;
}

std::string ChartRenderer::id_in(const std::string& chart, const std::string& kind,
                                 const std::string& ns, const std::string& name) const {
  std::string steady = name;
  for (const std::string& stem : random_stems_) {  // The longest comes last.
    if (!steady_names_.contains(name) && name.starts_with(stem)) steady = stem + "*";
  }
  return fmt::format("{}\n{}\n{}\n{}", chart, kind, ns.empty() ? release_.ns : ns, steady);
}

std::string ChartRenderer::id_of(const Meta& object) const {
  std::string chart = release_.chart;
  for (const std::string& other : release_.other_charts) {
    if (real_path(other) == object.bundle) chart = other;
  }
  // One that names no namespace may have been given that of its workload.
  for (const std::string& ns : {object.ns, release_.ns}) {
    std::string id = id_in(chart, object.kind, ns, object.name);
    if (unchanged_.contains(id)) return id;
  }
  return "";
}

void ChartRenderer::add(const std::string& chart, const std::string& output,
                        RenderedObjects& objects) {
  for (const auto& object : objects_in(output)) {
    std::string id =
        id_in(chart, (*object)["kind"].text(), namespace_of(*object), name_of_object(*object));
    while (!objects.emplace(id, object).second) id += '+';
  }
}

RenderedObjects ChartRenderer::render(const Doc& values, const std::vector<std::string>& flags) {
  RenderedObjects objects;
  add(release_.chart, output_of(release_.chart, values, flags), objects);
  for (const std::string& other : release_.other_charts) {
    add(other, output_of(other, values, flags), objects);
  }
  return objects;
}

void ChartRenderer::probe(const ValuesLayer& layer, const std::vector<ValuesProbe>& probes,
                          const std::function<void(const RenderedObjects&)>& read) {
  std::deque<std::span<const ValuesProbe>> batches;
  if (!probes.empty()) batches.emplace_back(probes);
  for (int renders = 0; !batches.empty() && renders < kMostRendersOfAProbe; ++renders) {
    const std::span<const ValuesProbe> batch = batches.front();
    batches.pop_front();
    std::vector<Edit> markers;
    for (const ValuesProbe& one : batch) markers.insert(markers.end(), one.begin(), one.end());
    RenderedObjects objects;
    try {
      objects = render(layer.with(markers), probe_flags_);
    } catch (const Error&) {
      objects.clear();
    }
    const auto is_kept = [&](const auto& entry) { return objects.contains(entry.first); };
    if (std::ranges::all_of(unchanged_, is_kept)) {
      read(objects);
    } else if (batch.size() > 1) {
      batches.push_back(batch.first(batch.size() / 2));
      batches.push_back(batch.subspan(batch.size() / 2));
    }
  }
}

bool ChartRenderer::is_unsteady(const std::string& id, const Path& field) const {
  const auto fields = unsteady_.find(id);
  return fields != unsteady_.end() && std::ranges::any_of(fields->second, [&](const Path& one) {
           return starts_with(field, one);
         });
}

void ChartRenderer::note_unsteady_fields(const RenderedObjects& again) {
  for (const auto& [id, object] : unchanged_) {
    const Doc& other = object_in(again, id);
    if (&other == object.get()) continue;
    for (Path& field : differences(*object, other)) unsteady_[id].push_back(std::move(field));
  }
}

}  // namespace snug
