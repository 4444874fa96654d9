#include <algorithm>

#include "base/error.h"
#include "base/os/files.h"
#include "base/os/input_guard.h"
#include "base/os/paths.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/object_context.h"
#include "sources/kustomize/kustomization.h"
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
  explicit SourceLines(const Kustomization& kustomization) : own_file_(kustomization.file) {
    for (const PatchEntry& entry : kustomization.patches) {
      const std::string& inlined = entry.inline_text.text();
      const int lines_before =
          entry.inline_text.line() - (inlined.empty() || contains(inlined, "\n") ? 0 : 1);
      try {
        parse_yaml_documents(
            inlined.empty() ? read_text(entry.file) : inlined, entry.file, [&](Doc content) {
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
    if (is_new && is_file(file)) written = objects_in(read_text(file), file);
    const auto fit = [&](const Doc& base) { return likeness(base, object); };
    const auto best = std::ranges::max_element(written, {}, fit);
    return best != written.end() && fit(*best) > 0 ? *best : none;
  }

  std::string own_file_;
  std::vector<Patch> patches_;
  std::map<std::string, std::vector<Doc>> bases_;  // By file.
};

}  // namespace

ParsedInput build_kustomization(const Input& input, const ManifestOptions& options) {
  const std::string& path = input.path;
  ParsedInput parsed;
  const Kustomization kustomization = read_kustomization(path);
  std::ranges::for_each(kustomization.spellings, note_input);
  SourceLines lines(kustomization);
  ObjectContext context = context_for(path, options);
  for (const KustomizedObject& object : run_kustomize(path, path)) {
    const Doc placed = lines.placed(object.doc, object.file, context);
    parsed.add(placed, context);
  }
  return parsed;
}

}  // namespace snug
