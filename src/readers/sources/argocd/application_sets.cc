#include "sources/argocd/application_sets.h"

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/text.h"
#include "base/yaml.h"
#include "sources/argocd/generators.h"
#include "sources/argocd/parameters.h"

namespace snug {
namespace {

// It stands for a gap while YAML is parsed.
constexpr std::string_view kGapWord = "snugGap0";

// The copy has `line` throughout, unless that is 0.
Doc with_gaps_restored(const Doc& value, int line) {
  const auto restored = [](std::string text) {
    for (auto at = text.find(kGapWord); at != std::string::npos; at = text.find(kGapWord, at)) {
      text.replace(at, kGapWord.size(), kOtherKeys);
    }
    return text;
  };
  Doc copy(value.type(), restored(value.text()));
  copy.set_line(line == 0 ? value.line() : line);
  for (const Doc& child : value) {
    if (value.is_map()) {
      copy.set(restored(child.key()), with_gaps_restored(child, line));
    } else {
      copy.push(with_gaps_restored(child, line));
    }
  }
  return copy;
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

void apply_template_patch(const Doc& written, const Doc& parameters, SetTemplates& templates,
                          GeneratedApplication& application) {
  const std::string text = templates.filled_text(written.text(), parameters);
  const std::optional<Doc> patch = parse_with_gaps(text, written.line() + 1);
  if (!patch || !(patch->is_map() || patch->is_null())) {
    // One that leaves the sources and the destination alone changes nothing that is deployed.
    const auto names = [&](std::string_view key) { return contains(written.text(), key); };
    application.lacks_patch =
        names("source") || names("destination") || names("toYaml") || names("toJson");
    return;
  }
  if (patch->is_null()) return;
  const bool keeps_lines = std::ranges::count(text, '\n') == std::ranges::count(written.text(), '\n');
  application.object = with_template_patch(
      application.object, keeps_lines ? *patch : with_gaps_restored(*patch, written.line()));
}

GeneratedApplication application_of(const Doc& set, const Doc& filled, bool is_many) {
  Doc metadata = filled["metadata"].is_map() ? filled["metadata"] : Doc::map();
  if (const Doc* ns = set["metadata"].find("namespace")) metadata.set("namespace", *ns);
  Doc object = Doc::map({{"apiVersion", set["apiVersion"]},
                         {"kind", "Application"},
                         {"metadata", std::move(metadata)},
                         {"spec", filled["spec"]}});
  object.set_line(set.line());
  return {.object = std::move(object), .is_many = is_many};
}

ExpandedSet expand_with(const Doc& set, const SetGenerators::RootOf& root_of,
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
      GeneratedApplication application =
          application_of(set, templates.filled(written, row.parameters), row.is_many);
      if (spec["templatePatch"].is_scalar()) {
        apply_template_patch(spec["templatePatch"], row.parameters, templates, application);
      }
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

std::optional<Doc> parse_with_gaps(const std::string& text, int first_line) {
  std::string plain;
  std::size_t done = 0;
  for (const GoAction& action : go_actions_in(text)) {
    plain.append(text, done, action.begin - done);
    const std::string_view gap = std::string_view(text).substr(action.begin, action.end - action.begin);
    const bool starts_line = trim(std::string_view(plain).substr(plain.rfind('\n') + 1)).empty();
    if (!action.stands_alone() || starts_line || contains(gap, "\n")) return std::nullopt;
    plain += kGapWord;
    done = action.end;
  }
  try {
    return with_gaps_restored(parse_yaml(plain.append(text, done), "", first_line), 0);
  } catch (const Error&) {
    return std::nullopt;
  }
}

ExpandedSet expand_application_set(const Doc& set,
                                   const std::function<std::string(const std::string&)>& root_of,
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
