#include "sources/addon/addon_patcher.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/json.h"
#include "base/os/paths.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/yaml.h"
#include "kube/edit.h"
#include "kube/eks/addon.h"
#include "sources/edit/patcher.h"
#include "sources/text/rewrite.h"

namespace snug {
namespace {

// Where a file holds the values: in a description of the add-on, or else as its whole content.
Path place_in(const Doc& file) {
  if (file["addon"].is_map()) return path_of("addon.configurationValues");
  const bool describes =
      file.find("addonName") != nullptr || file.find("configurationValues") != nullptr;
  return path_of(describes ? "configurationValues" : "");
}

// The values in the form of what they replace. AWS holds them in a string, as JSON or YAML.
Doc in_form_of(const Doc* old, const Path& place, const Doc& values, const std::string& file) {
  if (old != nullptr && old->is_map()) return values;
  const bool has_text = old != nullptr && !is_one_of(trim(old->text()), {"", "None", "{}"});
  if (has_text) return rewrite(old->text(), values, file);
  return place.empty() ? values : Doc(to_json(values, JsonStyle::kCompact));
}

// EKS would refuse values that break the add-on's schema.
void require_no_new_problem(const Addon& before, const Addon& after) {
  const std::vector<ValueProblem> known = check_values(before).problems;
  for (const ValueProblem& problem : check_values(after).problems) {
    if (std::ranges::count(known, problem.message, &ValueProblem::message) > 0) continue;
    throw Error("the add-on would refuse the new values", problem.message + " Upgrade the add-on");
  }
  if (can_autoscale(after) == false && before.values->find("autoScaling") == nullptr &&
      after.values->find("autoScaling") != nullptr) {
    throw Error("this version of the add-on has no autoScaling",
                "Upgrade it first: 'snug dns' names the version");
  }
}

void write_values(const Addon& addon, Drafts& drafts) {
  const std::string& file = addon.origin.file;
  if (!is_file(file)) {
    throw Error("the add-on's values are not in a file that can be edited", "Save them as one");
  }
  Drafts attempt = drafts;
  attempt.edit_documents(file, [&](Doc& whole) {
    const Path place = place_in(whole);
    whole = edited(whole, {place, in_form_of(find_at(whole, place), place, *addon.values, file)});
  });
  if (!same_value(*read_addon_config(attempt.text(file), file).values, *addon.values)) {
    throw Error("snug cannot edit the values in " + printable(file), "'snug dns' prints them");
  }
  drafts = std::move(attempt);
}

std::string update_command(const Addon& addon) {
  const std::vector<Snippet> snippets = addon_snippets(*addon.values, addon, "");
  return std::string(trim(std::ranges::find(snippets, "aws_cli", &Snippet::id)->text));
}

// The same, but it takes the values from their file.
std::string update_command_from(const Addon& addon, const std::string& text) {
  const std::string& file = addon.origin.file;
  const Doc whole = parse_strict_yaml(text, file);
  const Path place = place_in(whole);
  const bool is_json = trim(text).starts_with('{') || trim(text).starts_with('"');
  Addon blank = addon;
  blank.values = Doc::map();
  const std::string command = update_command(blank);
  return command.substr(0, command.rfind(' ') + 1) +
         (whole.is_map() && place.empty()
              ? shell_word("file://" + file)
              : fmt::format("\"$({} -r .{} {})\"", is_json ? "jq" : "yq", text_of(place),
                            shell_word(file)));
}

std::vector<ChangeOutcome> edit_addon(std::span<const Change* const> changes,
                                      const PatchInput& input, Drafts& drafts) {
  Addon addon = *input.addon;
  std::vector<ChangeOutcome> outcomes;
  for (const Change* change : changes) {
    try {
      Addon next = with_accepted_edits(addon, change->addon_edits);
      write_values(next, drafts);
      addon = std::move(next);
      outcomes.push_back({.state = ChangeOutcome::State::kEdited,
                          .file = addon.origin.file,
                          .where = text_of(common_path(change->addon_edits))});
    } catch (const Error& error) {
      outcomes.push_back(left_because(error));
    }
  }
  for (ChangeOutcome& outcome : outcomes) {
    if (outcome.state != ChangeOutcome::State::kEdited) continue;
    outcome.command = input.is_passed_around
                          ? update_command_from(addon, drafts.text(addon.origin.file))
                          : update_command(addon);
  }
  return outcomes;
}

bool is_addon_change(const Change& change, const PatchInput& input) {
  return !change.addon_edits.empty() && input.addon != nullptr && input.addon->values;
}

}  // namespace

Addon with_accepted_edits(const Addon& addon, std::span<const Edit> edits) {
  Addon next = addon;
  next.values = with_edits(*addon.values, edits);
  require_no_new_problem(addon, next);
  return next;
}

const SourceKind kAddonSource{.claims = is_addon_change, .apply = edit_addon};

}  // namespace snug
