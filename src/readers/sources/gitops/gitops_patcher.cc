#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <vector>

#include "base/error.h"
#include "base/text.h"
#include "kube/workload_kinds.h"
#include "sources/edit/patcher.h"
#include "sources/gitops/blocks.h"
#include "sources/gitops/release.h"
#include "sources/kustomize/kustomize_patcher.h"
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

// The edits of the release's object after which its values are `wanted`. Each goes to the parameter
// that sets that value, or else to the inline values. They are verified by reading the edited
// object again. Throws Error.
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
    if (!is_parameter) of_inline.push_back(edit_toward(wanted, path));
  }
  for (const Path& pinned : release.pinned) {
    if (!same_value(value_at(release.values, pinned), value_at(wanted, pinned))) {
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

// The document, or the List that holds it, with those edits made. Nothing if it is another object,
// or has other values by now.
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

using State = ChangeOutcome::State;

std::vector<const InlineRelease*> releases_behind(const Change& change, const PatchInput& input) {
  const Meta& object = *change.object;
  const bool is_live =
      object.origin.file.empty() && change.workload != nullptr && !input.sources.paths.empty();
  if (!is_live && !is_release_bundle(object.bundle)) return {};
  std::vector<const InlineRelease*> found;
  for (const InlineRelease& one : input.sources.releases()) {
    // Of an Application's sources, some are no charts.
    const bool is_empty = one.chart.empty() && one.values.is_null() && one.chart_name.empty();
    if (is_live ? !is_empty && runs(one, *change.workload)
                : object.bundle.starts_with(one.bundle)) {
      found.push_back(&one);
    }
  }
  return found;
}

// The changes to one release, and what becomes of them.
struct ReleaseWork {
  const InlineRelease* release = nullptr;
  std::vector<const Change*> changes;
  std::vector<ChangeOutcome*> outcomes;
  std::vector<Edit> edits;

  // `whole` is what became of writing the edits.
  void settle(const ChangeOutcome& whole) const {
    for (ChangeOutcome* own : outcomes) {
      if (own->state != State::kEdited) continue;
      if (whole.state != State::kEdited) {
        *own = whole;
        continue;
      }
      own->file = whole.file;
      own->notes.insert(own->notes.end(), whole.notes.begin(), whole.notes.end());
    }
  }
};

bool holds_null(const Doc& doc) { return doc.is_null() || std::ranges::any_of(doc, holds_null); }

bool writes_null(const std::vector<Edit>& edits) {
  return std::ranges::any_of(
      edits, [](const Edit& edit) { return edit.value && holds_null(*edit.value); });
}

EditedValues edit_values(const InlineRelease& release, const std::vector<const Change*>& changes,
                         const PatchInput& input) {
  const bool is_rendered =
      !release.chart.empty() && std::ranges::none_of(changes, [](const Change* change) {
        return stands_for_inline_values(change->object->kind);
      });
  if (!is_rendered) return edit_blocks(release, changes, input);
  return edit_chart_values({.chart = release.chart,
                            .name = release.name,
                            .ns = release.ns,
                            .lower_values = release.lower_values,
                            .declared_kinds = input.sources.declared_kinds},
                           release.values, changes);
}

bool removes_cpu_limit(const Change& change) {
  return change.resources && change.resources->written.limits.cpu &&
         !change.resources->after.limits.cpu;
}

// An Application is mostly applied client-side, which drops the null that removes a chart's limit.
// That limit, which may be far lower than today's, would then be in force.
EditedValues edit_keeping_cpu_limits(const ReleaseWork& work, const PatchInput& input) {
  std::vector<Change> kept;
  kept.reserve(work.changes.size());
  std::vector<const Change*> changes;
  for (const Change* change : work.changes) {
    changes.push_back(&kept.emplace_back(*change));
    if (!removes_cpu_limit(*change)) continue;
    ResourcesChange& own = *kept.back().resources;
    own.after.limits.cpu = std::max(own.written.limits.cpu, own.after.requests.cpu);
  }
  EditedValues made = edit_values(*work.release, changes, input);
  for (std::size_t at = 0; at < kept.size(); ++at) {
    if (!removes_cpu_limit(*work.changes[at])) continue;
    const ResourcesChange& own = *kept[at].resources;
    ChangeOutcome& outcome = made.outcomes.at(at);
    if (own.after == own.written) outcome.notes.clear();
    if (outcome.state == State::kEdited) outcome.reached = outcome.reached.value_or(own.after);
    outcome.notes.emplace_back(
        "Its CPU limit stays, because only a null removes the chart's, and a client-side apply "
        "drops nulls. If the Application is applied server-side, add --only cpu-limit-set.");
  }
  return made;
}

void find_edits(ReleaseWork& work, const PatchInput& input) {
  const InlineRelease& release = *work.release;
  EditedValues made = edit_values(release, work.changes, input);
  work.edits = edits_for_values(release, made.values);
  if (writes_null(work.edits) && !release.is_flux() && !input.removes_limits_unseen) {
    made = edit_keeping_cpu_limits(work, input);
    work.edits = edits_for_values(release, made.values);
  }
  for (std::size_t at = 0; at < work.outcomes.size(); ++at) {
    *work.outcomes[at] = std::move(made.outcomes.at(at));
  }
  if (!writes_null(work.edits)) return;
  for (ChangeOutcome* outcome : work.outcomes) {
    if (outcome->state != State::kEdited) continue;
    outcome->notes.emplace_back(
        "A null in its values removes a default of the chart. A client-side kubectl apply drops "
        "nulls, so apply the file server-side.");
  }
}

ChangeOutcome edit_file(const ReleaseWork& work, Drafts& drafts) {
  const InlineRelease& release = *work.release;
  bool is_done = false;
  drafts.edit_documents(release.meta.bundle, [&](Doc& document) {
    auto made = is_done ? std::nullopt : with_release_edited(document, release, work.edits);
    if (!made) return;
    document = std::move(*made);
    is_done = true;
  });
  if (!is_done) throw Error(release.subject() + " is no longer in its file", "Run this again");
  return {.state = State::kEdited, .file = release.meta.origin.file};
}

ChangeOutcome left_in_doubt(const std::vector<const InlineRelease*>& releases) {
  if (releases.empty()) {
    return {.notes = {"Its release could not be read again. Give -f a file, not a pipe."}};
  }
  return {.notes = {fmt::format(
              "More than one release among the files could be its source: {} and {}. Give only "
              "one with -f, or give their charts too.",
              printable(releases[0]->meta.bundle + " (" + releases[0]->chart_name + ")"),
              printable(releases[1]->meta.bundle + " (" + releases[1]->chart_name + ")"))}};
}

std::vector<ChangeOutcome> edit_gitops(std::span<const Change* const> changes,
                                       const PatchInput& input, Drafts& drafts) {
  std::vector<ChangeOutcome> outcomes(changes.size());
  std::map<const InlineRelease*, ReleaseWork> by_release;
  for (std::size_t at = 0; at < changes.size(); ++at) {
    const auto behind = releases_behind(*changes[at], input);
    if (behind.size() != 1) {
      outcomes[at] = left_in_doubt(behind);
      continue;
    }
    ReleaseWork& work = by_release[behind[0]];
    work.release = behind[0];
    work.changes.push_back(changes[at]);
    work.outcomes.push_back(&outcomes[at]);
  }

  std::vector<const ReleaseWork*> built;
  std::vector<BuiltEdit> built_edits;
  for (auto& entry : by_release) {
    ReleaseWork& work = entry.second;
    try {
      find_edits(work, input);
      if (work.edits.empty()) continue;
      if (!is_kustomized(work.release->meta)) {
        work.settle(edit_file(work, drafts));
        continue;
      }
      built.push_back(&work);
      built_edits.push_back({&work.release->meta, [&work](const Doc&) { return work.edits; }});
    } catch (const Error& error) {
      work.settle(left_because(error));
    }
  }
  if (built.empty()) return outcomes;
  const std::vector<ChangeOutcome> made = edit_kustomized(built_edits, input.sources, drafts);
  for (std::size_t at = 0; at < built.size(); ++at) built[at]->settle(made.at(at));
  return outcomes;
}

bool is_gitops_change(const Change& change, const PatchInput& input) {
  return is_release_bundle(change.object->bundle) || !releases_behind(change, input).empty();
}

}  // namespace

const SourceKind kGitOpsSource{.claims = is_gitops_change, .apply = edit_gitops};

}  // namespace snug
