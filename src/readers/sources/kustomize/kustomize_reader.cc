#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/os/input_guard.h"
#include "base/os/paths.h"
#include "base/some_of.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/object_context.h"
#include "kube/workload_kinds.h"
#include "sources/kustomize/build.h"
#include "sources/read/parsed_input.h"

namespace snug {
namespace {

// A part of a base or a patch that may be the source of the part at hand.
struct Source {
  const Doc* doc = nullptr;
  std::uint16_t patch = 0;
  int lines_before = 0;
  std::vector<std::string_view> path_left;  // A JSON patch's value is this much further down.
};

// Lists merge by name, and a merge can reorder them.
const Doc* counterpart(const Doc& source, const Doc& child, std::size_t index) {
  if (!source.is_list()) return source.find(child.key());
  const std::string& name = child["name"].text();
  if (name.empty()) return index < source.children().size() ? &source.children()[index] : nullptr;
  const auto found =
      std::ranges::find(source, name, [](const Doc& item) { return item["name"].text(); });
  return found == source.end() ? nullptr : &*found;
}

bool leads_to(const Source& source, const Doc& parent, const Doc& child, std::size_t index) {
  const std::string_view step = source.path_left.front();
  if (parent.is_map()) return step == child.key();
  if (source.path_left.size() > 1) return step == std::to_string(index);
  return (*source.doc)["name"].text() == child["name"].text();
}

std::vector<Source> sources_of(const Doc& parent, std::size_t index,
                               const std::vector<Source>& above) {
  const Doc& child = parent.children()[index];
  std::vector<Source> sources;
  for (Source source : above) {
    if (source.path_left.empty()) {
      source.doc = counterpart(*source.doc, child, index);
    } else if (leads_to(source, parent, child, index)) {
      source.path_left.erase(source.path_left.begin());
    } else {
      continue;
    }
    if (source.doc != nullptr) sources.push_back(std::move(source));
  }
  return sources;
}

// A map or list is where it first appears, and a value where it was last set.
const Source* author_of(const Doc& part, const std::vector<Source>& sources) {
  const Source* author = nullptr;
  for (const Source& source : sources) {
    if (!source.path_left.empty()) continue;
    if (author == nullptr || (part.is_scalar() && source.doc->text() == part.text())) {
      author = &source;
    }
  }
  return author;
}

Doc placed_part(const Doc& part, const std::vector<Source>& sources, const Doc& placed_parent) {
  Doc copy(part.type(), part.text());
  const Source* author = author_of(part, sources);
  copy.set_line(author != nullptr ? author->doc->line() + author->lines_before
                                  : placed_parent.line());
  copy.set_patch(author != nullptr ? author->patch : placed_parent.patch());
  for (std::size_t index = 0; index < part.children().size(); ++index) {
    const Doc& child = part.children()[index];
    add_child(copy, child.key(), placed_part(child, sources_of(part, index, sources), copy));
  }
  return copy;
}

void add_operations(const Source& patch, std::vector<Source>& sources) {
  for (const Doc& operation : *patch.doc) {
    const std::string_view path = operation["path"].text();
    if (!path.starts_with('/') || !is_one_of(operation["op"].text(), {"add", "replace"})) continue;
    sources.push_back(
        {&operation["value"], patch.patch, patch.lines_before, split(path.substr(1), '/')});
  }
}

// Finds where each part of an object that kustomize built was written: in its base file, or in the
// last patch that gives it that value.
class SourceLines {
 public:
  SourceLines(const Kustomization& kustomization, const ManifestOptions& options)
      : own_file_(kustomization.file), options_(options) {
    for (const PatchEntry& entry : kustomization.patches) {
      const std::string& inlined = entry.inline_text.text();
      const int lines_before =
          entry.inline_text.line() - (inlined.empty() || contains(inlined, "\n") ? 0 : 1);
      try {
        parse_yaml_documents(
            inlined.empty() ? options.text_of(entry.file) : inlined, entry.file, [&](Doc content) {
              patches_.push_back({entry.file, lines_before, std::move(content), entry.target});
            });
      } catch (const Error&) {
        continue;  // Kustomize could read it. Its values are placed at the base.
      }
    }
  }

  // The same object with the lines of its sources, whose names go into `context`. With no
  // `base_file` the object is the kustomization's own, at no line.
  Doc placed(const Doc& object, const std::string& base_file, ObjectContext& context) {
    context.file = printable(base_file.empty() ? own_file_ : base_file);
    context.patch_files.clear();
    const Doc& base = base_of(object, base_file);
    std::vector<Source> sources{{&base}};
    for (const Patch& patch : patches_) {
      if (!may_apply(patch.content, patch.target, base, object)) continue;
      context.patch_files.push_back(printable(patch.file));
      const Source source{&patch.content, static_cast<std::uint16_t>(context.patch_files.size()),
                          patch.lines_before};
      if (patch.content.is_list()) {
        add_operations(source, sources);
      } else {
        sources.push_back(source);
      }
    }
    return placed_part(object, sources, Doc());
  }

 private:
  struct Patch {
    std::string file;
    int lines_before = 0;  // For one that is inline.
    Doc content;
    Doc target;
  };

  const Doc& base_of(const Doc& object, const std::string& file) {
    static const Doc none;
    const auto [entry, is_new] = bases_.try_emplace(file);
    std::vector<Doc>& written = entry->second;
    // Those that only kustomize could read are placed at no line.
    if (is_new && is_file(file)) written = objects_in(options_.text_of(file), file);
    const auto fit = [&](const Doc& base) { return likeness(base, object); };
    const auto best = std::ranges::max_element(written, {}, fit);
    return best != written.end() && fit(*best) > 0 ? *best : none;
  }

  std::string own_file_;
  const ManifestOptions& options_;
  std::vector<Patch> patches_;
  std::map<std::string, std::vector<Doc>> bases_;  // By file.
};

// For an entry of `helmCharts` whose chart is not at hand.
Release release_of(const InflatedChart& chart, const Kustomization& kustomization,
                   SourceContext context, const ManifestOptions& options) {
  const Doc& entry = chart.entry;
  const std::string folder = folder_of(chart.file);
  const auto first_of = [](std::initializer_list<std::string> choices) {
    return *std::ranges::find_if_not(choices.begin(), choices.end() - 1, &std::string::empty);
  };
  context.file = shown_path(real_path(chart.file));
  const std::string name = first_of({entry["releaseName"].text(), entry["name"].text()});
  const std::string ns = first_of({kustomization.additions["namespace"].text(), kustomization.ns,
                                   entry["namespace"].text(), context.ns});
  Release release{.type = InputRecord::Type::kKustomization,
                  .meta = {.kind = kHelmValuesKind,
                           .ns = ns,
                           .name = name,
                           .origin = context.origin_of(entry),
                           .bundle = context.bundle},
                  .context = context,
                  .declared_as = "helmChart",
                  .name = name,
                  .ns = ns,
                  .address = {entry["name"].text(), entry["version"].text(), entry["repo"].text()}};
  const auto add_file = [&](const Doc& file) {
    if (contains(file.text(), "://")) return release.lacks("a file at an address");
    release.add_values_file(from_working_folder(path_in(real_path(folder), file.text())), options);
  };
  if (entry["valuesFile"].is_scalar()) add_file(entry["valuesFile"]);
  release.layers.push_back({.values = entry["valuesInline"], .file = context.file});
  std::ranges::for_each(entry["additionalValuesFiles"], add_file);
  return release;
}

void note_what_was_left_out(const OfflineKustomization& parts, ParsedInput& parsed) {
  const auto& left_out = parts.remotes.empty() ? parts.plugins : parts.remotes;
  if (left_out.empty()) return;
  const std::string names = some_of({left_out.begin(), left_out.end()}, 3);
  const bool is_remote = !parts.remotes.empty();
  parsed.record.fall_to(
      InputRecord::Status::kUnread,
      fmt::format("It is built without {}{}.", is_remote ? "what is remote: " : "the plugin ",
                  names),
      is_remote ? "Add --pull." : "To run that, give your own build command with --render.");
  parsed.hold_cuts("autoscaler unread",
                   fmt::format("Its kustomization is built without {}, which may hold its "
                               "autoscaler. Add --context to see what runs{}.",
                               names, is_remote ? ", or --pull" : ""));
}

}  // namespace

ParsedInput build_kustomization(const Kustomization& kustomization, const SourceContext& context,
                                const ManifestOptions& options, const ObjectFilter& filter) {
  std::ranges::for_each(kustomization.spellings, note_input);
  KustomizeBuild build(kustomization, options);
  ParsedInput parsed;
  for (const InflatedChart& chart : build.parts.charts) {
    if (chart.folder.empty())
      parsed.releases.push_back(release_of(chart, kustomization, context, options));
  }
  std::vector<KustomizedObject> objects;
  try {
    objects = build.run();
  } catch (const Error& error) {
    // A patch fails if its object is among what was left out.
    const bool is_whole =
        build.parts.remotes.empty() && build.parts.plugins.empty() && build.parts.charts.empty();
    if (is_whole && !options.pulls) throw;
    note_what_was_left_out(build.parts, parsed);
    parsed.record.fall_to(InputRecord::Status::kUnread, sentence_of(error.cause()),
                          parsed.releases.empty() ? next_step_of(error) + "." : "Add --pull.");
    parsed.is_failed = true;
  }
  SourceLines lines(kustomization, options);
  SourceContext own = context;
  for (const KustomizedObject& object : objects) {
    if (is_left_out(object.doc, object.file, options)) continue;
    std::optional<Doc> placed = lines.placed(object.doc, object.file, own);
    if (filter) placed = filter(*placed, own);
    if (placed) parsed.add(*placed, own);
  }
  note_what_was_left_out(build.parts, parsed);
  parsed.files = std::move(build.files);
  parsed.kustomizations = kustomization.folders;
  parsed.kustomizations.insert(kustomization.real_folder());
  return parsed;
}

ParsedInput read_kustomize_input(const Input& input, const ManifestOptions& options) {
  ParsedInput parsed = build_kustomization(read_kustomization(input.path),
                                           context_for(input.path, options), options);
  parsed.overlays = {input.path};
  return parsed;
}

}  // namespace snug
