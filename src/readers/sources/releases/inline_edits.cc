#include "sources/releases/inline_edits.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "sources/read/documents.h"
#include "sources/text/rewrite.h"

namespace snug {
namespace {

void require_values(const Doc& object, const Release& release, const Doc& wanted) {
  const InlineValues& own = *release.own;
  const Doc read =
      read_inline_values(object, own.field, own.parameters_field, release.context).values;
  // A parameter has only a text, whatever its type.
  const auto is_only_type = [&](const Path& path) {
    const Doc& one = value_at(read, path);
    const Doc& other = value_at(wanted, path);
    return one.is_scalar() && other.is_scalar() && one.text() == other.text();
  };
  if (std::ranges::all_of(differences(read, wanted), is_only_type)) return;
  throw Error("the values of " + release.subject() + " would not read as intended",
              "Edit them by hand");
}

bool is_its_object(const Doc& written, const Release& release) {
  const Doc& read = release.own->object;
  if (written["kind"].text() != release.meta.kind || name_of_object(written) != release.meta.name)
    return false;
  const bool is_deployed = release.meta.bundle != source_of(release.meta.bundle);
  return is_deployed || (namespace_of(written) == namespace_of(read) &&
                         same_value(written["spec"]["destination"], read["spec"]["destination"]));
}

// The document, or the List that holds the object. `found` counts the objects that were edited.
Doc with_release_edited(const Doc& document, const Release& release, std::span<const Edit> edits,
                        int& found) {
  if (is_its_object(document, release)) {
    require_as_deployed(document, release, edits);
    ++found;
    return with_edits(document, edits);
  }
  if (!document["items"].is_list()) return document;
  Doc items = Doc::list();
  for (const Doc& item : document["items"])
    items.push(with_release_edited(item, release, edits, found));
  return edited(document, {path_of("items"), std::move(items)});
}

}  // namespace

std::vector<Edit> object_edits_for(const Release& release, std::span<const Edit> of_values) {
  const InlineValues& own = *release.own;
  const Doc wanted = with_edits(own.values, of_values);
  std::vector<Edit> edits;
  std::vector<Edit> of_inline;
  for (const Path& path : differences(own.values, wanted)) {
    const Doc* value = find_at(wanted, path);
    bool is_parameter = false;
    for (const ReleaseParameter& parameter : own.parameters) {
      if (!overlap(parameter.target, path)) continue;
      is_parameter = parameter.target == path && value != nullptr;
      if (is_parameter) {
        edits.push_back(
            {parameter.entry + path_of("value"), Doc(value->is_null() ? "null" : value->text())});
      } else if (find_at(wanted, parameter.target) == nullptr) {
        edits.push_back({parameter.entry});
      }
    }
    if (!is_parameter) of_inline.push_back(edit_toward(wanted, path));
  }

  const Doc& field = value_at(own.object, own.field);
  if (!field.is_scalar()) {
    for (const Edit& edit : of_inline) edits.push_back({own.field + edit.path, edit.value});
  } else if (!of_inline.empty()) {
    // The text of a string keeps its comments and its last line end, or the lack of one.
    edits.push_back({own.field, rewrite(field.text(), with_edits(own.written, of_inline),
                                        "the values of " + release.subject())});
  }
  require_values(with_edits(own.object, edits), release, wanted);
  return edits;
}

void require_as_deployed(const Doc& written, const Release& release, std::span<const Edit> edits) {
  for (const Edit& edit : edits) {
    if (same_value(value_at(written, edit.path), value_at(release.own->object, edit.path)))
      continue;
    throw Error(fmt::format("a patch or a variable gives {} other values than its source has",
                            release.subject()),
                "Change them there");
  }
}

void edit_in_file(const Release& release, std::span<const Edit> edits, Drafts& drafts) {
  int found = 0;
  drafts.edit_documents(source_of(release.meta.bundle), [&](Doc& document) {
    document = with_release_edited(document, release, edits, found);
    if (found > 1) throw Error("its file has " + release.subject() + " twice", "Remove one");
  });
  if (found == 0) throw Error(release.subject() + " is no longer in its file", "Run this again");
}

}  // namespace snug
