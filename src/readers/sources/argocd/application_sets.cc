#include "sources/argocd/application_sets.h"

#include <algorithm>
#include <array>
#include <optional>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/argocd/generators.h"
#include "sources/argocd/parameters.h"
#include "sources/read/documents.h"

namespace snug {
namespace {

Doc with_one_line(const Doc& value, int line) {
  Doc copy(value.type(), value.text());
  copy.set_line(line);
  for (const Doc& child : value) add_child(copy, child.key(), with_one_line(child, line));
  return copy;
}

// Nothing if it is still a template.
std::optional<Doc> parse_template_patch(const std::string& text, const Doc& written, bool is_open) {
  const std::optional<std::string> plain = is_open ? with_gaps(text) : text;
  if (!plain) return std::nullopt;
  try {
    const Doc patch = parse_yaml(*plain, "templatePatch", written.line() + 1);
    if (!patch.is_map() && !patch.is_null()) return std::nullopt;
    const auto lines = [](const std::string& one) { return std::ranges::count(one, '\n'); };
    return lines(text) == lines(written.text()) ? patch : with_one_line(patch, written.line());
  } catch (const Error&) {
    return std::nullopt;
  }
}

// A generator's own template wins, but for the fields that it leaves empty.
Doc under_own_template(const Doc& common, const Doc& own) {
  const bool is_empty = own.children().empty() && is_one_of(own.text(), {"", "false"});
  if (is_empty && !common.is_null()) return common;
  if (!common.is_map() || !own.is_map() || own.key() == "valuesObject") return own;
  Doc merged = common;
  for (const Doc& field : own) {
    merged.set(field.key(), under_own_template(common[field.key()], field));
  }
  return merged;
}

Doc template_for_entry(const Doc& common, const Doc& entry) {
  for (const Doc& generator : entry) {
    if (generator["template"].is_map()) return under_own_template(common, generator["template"]);
  }
  return common;
}

// No list of an Application has a merge key, so a patch replaces it. A null removes.
Doc with_template_patch(const Doc& object, const Doc& patch) {
  if (!patch.is_map()) return patch;
  const bool replaces = !object.is_map() || patch["$patch"].text() == "replace";
  Doc result = Doc::map();
  result.set_line(replaces ? patch.line() : object.line());
  for (const Doc& field : object) {
    const Doc* change = patch.find(field.key());
    if (!replaces && (change == nullptr || !change->is_null())) result.set(field.key(), field);
  }
  for (const Doc& change : patch) {
    if (change.is_null() || change.key() == "$patch") continue;
    result.set(change.key(), with_template_patch(result[change.key()], change));
  }
  return result;
}

// One that leaves the sources and the destination alone changes nothing that is deployed.
bool may_change_deployment(const Doc& patch) {
  return std::ranges::any_of(std::array{"source", "destination", "toYaml", "Json"},
                             [&](const char* word) { return contains(patch.text(), word); });
}

GeneratedApplication application_of(const Doc& set, const Doc& written, const GeneratedRow& row,
                                    SetTemplates& templates) {
  const std::size_t gaps = templates.gap_count();
  const auto is_open = [&] { return row.is_many || templates.gap_count() > gaps; };
  const Doc filled = templates.filled(written, row.parameters);
  Doc object =
      Doc::map({{"apiVersion", set["apiVersion"]},
                {"kind", "Application"},
                {"metadata", filled["metadata"].is_map() ? filled["metadata"] : Doc::map()},
                {"spec", filled["spec"]}});
  object.set_line(set.line());
  GeneratedApplication made{.is_open = is_open()};
  if (const Doc& text = set["spec"]["templatePatch"];
      text.is_scalar() && may_change_deployment(text)) {
    const std::string patch_text = templates.filled_text(text.text(), row.parameters);
    const std::optional<Doc> patch = parse_template_patch(patch_text, text, is_open());
    if (patch && patch->is_map()) object = with_template_patch(object, *patch);
    made.lacks_patch = !patch;
    made.is_open = is_open() || !patch;
  }
  if (const Doc* ns = set["metadata"].find("namespace")) {
    object.set("metadata", laid_over(object["metadata"], Doc::map({{"namespace", *ns}})));
  }
  made.object = made.is_open ? with_gaps_throughout(object) : std::move(object);
  return made;
}

ExpandedSet expand_with(const Doc& set, const RootOfRepository& root_of,
                        const ManifestOptions& options, SprigEvaluator& sprig) {
  const Doc& spec = set["spec"];
  SetTemplates templates(spec["goTemplate"].is_true(), sprig);
  SetGenerators generators(templates, root_of, options);
  ExpandedSet expanded;
  std::set<std::string> unread;
  std::set<std::string> seen;
  for (const Doc& entry : spec["generators"]) {
    const Doc written = template_for_entry(spec["template"], entry);
    for (const GeneratedRow& row : generators.run(entry)) {
      GeneratedApplication application = application_of(set, written, row, templates);
      if (application.lacks_patch) unread.insert("its templatePatch");
      if (!seen.insert(compact(application.object)).second) continue;
      expanded.applications.push_back(std::move(application));
    }
  }
  expanded.files = generators.files();
  unread.insert(generators.unread().begin(), generators.unread().end());
  if (!sprig.failure().empty()) unread.insert(sprig.failure());
  if (!templates.missing().empty()) {
    unread.insert(join(templates.missing(), ", ") + ", which no generator gives");
  }
  expanded.unread = join(unread, "; ");
  return expanded;
}

}  // namespace

ExpandedSet expand_application_set(const Doc& set, const RootOfRepository& root_of,
                                   const ManifestOptions& options) {
  // Helm's answers can lead to more questions, as when one generator's result steers the next.
  constexpr int kMostRounds = 8;
  SprigEvaluator sprig;
  for (int round = 1; round <= kMostRounds; ++round) {
    try {
      ExpandedSet expanded = expand_with(set, root_of, options, sprig);
      if (!sprig.answer_questions(options)) return expanded;
    } catch (const Error&) {
      if (!sprig.answer_questions(options)) throw;
    }
  }
  return {.unread = "its templates, which build on each other too deeply"};
}

}  // namespace snug
