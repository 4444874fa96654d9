#include "sources/gitops/values_edits.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "sources/text/rewrite.h"

namespace snug {
namespace {

// Whether `object` declares this release, with these values.
bool has_values(const Doc& object, const InlineRelease& release, const Doc& values) {
  return std::ranges::any_of(
      read_releases(object, release.context), [&](const InlineRelease& read) {
        // A parameter has only a text, whatever its type.
        const auto is_only_type = [&](const Path& path) {
          const Doc* one = find_at(read.values, path);
          const Doc* other = find_at(values, path);
          return one != nullptr && other != nullptr && one->is_scalar() && other->is_scalar() &&
                 one->text() == other->text();
        };
        return read.field == release.field && read.meta.name == release.meta.name &&
               read.meta.ns == release.meta.ns && read.ns == release.ns &&
               std::ranges::all_of(differences(read.values, values), is_only_type);
      });
}

// The text of a string keeps its comments and its last line end, or the lack of one.
Edit edit_of_text(const InlineRelease& release, const std::string& text,
                  const std::vector<Edit>& edits) {
  return {release.field, rewrite(text, with_edits(release.inline_values, edits),
                                 "the values of " + release.subject())};
}

}  // namespace

std::vector<Edit> edits_for_values(const InlineRelease& release, const Doc& wanted) {
  std::vector<Edit> edits;
  std::vector<Edit> of_inline;
  for (const Path& path : differences(release.values, wanted)) {
    const Doc* value = find_at(wanted, path);
    bool is_parameter = false;
    for (const ReleaseParameter& parameter : release.parameters) {
      if (!overlap(parameter.target, path)) continue;
      is_parameter = parameter.target == path && value != nullptr;
      if (is_parameter) {
        edits.push_back(
            {parameter.entry + path_of("value"), Doc(value->is_null() ? "null" : value->text())});
      } else if (find_at(wanted, parameter.target) == nullptr) {
        edits.push_back({parameter.entry});
      }
    }
    if (!is_parameter) of_inline.push_back({path, value ? std::optional(*value) : std::nullopt});
  }
  for (const Path& pinned : release.pinned) {
    const Doc* before = find_at(release.values, pinned);
    const Doc* after = find_at(wanted, pinned);
    if (!same_value(before != nullptr ? *before : Doc(), after != nullptr ? *after : Doc())) {
      throw Error(fmt::format("{} sets {} over its inline values", release.subject(),
                              printable(text_of(pinned))),
                  "Change it there");
    }
  }

  const Doc* field = find_at(release.object, release.field);
  if (field != nullptr && field->is_scalar()) {
    if (!of_inline.empty()) edits.push_back(edit_of_text(release, field->text(), of_inline));
  } else {
    for (const Edit& edit : of_inline) edits.push_back({release.field + edit.path, edit.value});
  }
  if (!has_values(with_edits(release.object, edits), release, wanted)) {
    throw Error("the values of " + release.subject() + " would not read as intended",
                "Edit them by hand");
  }
  return edits;
}

std::optional<Doc> with_release_edited(const Doc& document, const InlineRelease& release,
                                       const std::vector<Edit>& edits) {
  if (has_values(document, release, release.values)) return with_edits(document, edits);
  const std::vector<Doc>& items = document["items"].children();
  for (std::size_t at = 0; at < items.size() && document["items"].is_list(); ++at) {
    if (auto item = with_release_edited(items[at], release, edits)) {
      return edited(document, {{{"items"}, {.index = at}}, std::move(item)});
    }
  }
  return std::nullopt;
}

}  // namespace snug
