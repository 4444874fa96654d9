#include "report/views/fix_data.h"

#include "report/views/advice.h"

namespace snug {
namespace {

const char* name_of(ChangeOutcome::State state) {
  constexpr const char* kNames[] = {"left", "edited", "patched"};
  return kNames[static_cast<int>(state)];
}

Doc edits_document(const Change& change) {
  Doc edits = Doc::list();
  for (const Edit& edit :
       change.edits.empty() && !change.resources ? change.addon_edits : change.edits) {
    edits.push(Doc::map({{"path", text_of(edit.path)}, {"value", edit.value}}));
  }
  return edits;
}

Doc change_document(const Change& change, const ChangeOutcome& outcome) {
  const auto& own = change.resources;
  const Meta* object = change.object;
  return with(about(subject_of(change)),
              {{"container", own ? Doc(own->container) : Doc()},
               {"object", object ? Doc(object->kind + "/" + object->name) : Doc()},
               {"rules", Doc::list_of(change.rules)},
               {"before", own ? resources_document(own->before) : Doc()},
               {"after", own ? resources_document(outcome.reached.value_or(own->after)) : Doc()},
               {"edits", edits_document(change)},
               {"monthly_change", change.monthly_change},
               {"reasons", Doc::list_of(change.reasons)},
               {"cautions", Doc::list_of(change.cautions)},
               {"outcome", name_of(outcome.state)},
               {"file", text_or_null(outcome.file)},
               {"where", text_or_null(outcome.where)},
               {"command", text_or_null(outcome.command)},
               {"notes", Doc::list_of(outcome.notes)}});
}

Doc flat_change(const Change& change, const ChangeOutcome& outcome) {
  const ResourcesChange own = change.resources.value_or(ResourcesChange{});
  Doc row = with(about(subject_of(change)), {{"container", own.container},
                                             {"rules", join(change.rules, " ")},
                                             {"outcome", name_of(outcome.state)},
                                             {"file", outcome.file}});
  for (const auto& [prefix, resources] :
       {std::pair{"before_", own.before}, {"after_", outcome.reached.value_or(own.after)}}) {
    for (const Doc& value : resources_document(resources)) row.set(prefix + value.key(), value);
  }
  return with(row, {{"reasons", join(change.reasons, " ")}, {"notes", join(outcome.notes, " ")}});
}

}  // namespace

WorkloadKey subject_of(const Change& change) {
  if (change.workload != nullptr) return change.workload->key;
  if (change.object == nullptr) return {};
  return key_of(*change.object);
}

void add_fix_data(Report& report, const FixResult& result) {
  Doc changes = Doc::list();
  Doc flat = Doc::list();
  for (std::size_t at = 0; at < result.outcomes.size(); ++at) {
    changes.push(change_document(result.plan.changes[at], result.outcomes[at]));
    flat.push(flat_change(result.plan.changes[at], result.outcomes[at]));
  }
  Doc held_back = Doc::list();
  for (const HeldBack& held : result.plan.held_back) {
    held_back.push(with(about(held.workload), {{"container", text_or_null(held.container)},
                                               {"rule", held.rule},
                                               {"reason", held.reason}}));
  }
  Doc qos = Doc::list();
  for (const QosChange& change : result.qos_changes) {
    qos.push(with(about(change.workload->key),
                  {{"before", name_of(change.before)}, {"after", name_of(change.after)}}));
  }
  Doc files = Doc::list();
  for (const FixedFile& file : result.files) {
    files.push(Doc::map({{"path", file.path}, {"new", file.is_new}}));
  }
  report.document = Doc::map({{"changes", std::move(changes)},
                              {"held_back", std::move(held_back)},
                              {"qos_changes", std::move(qos)},
                              {"files", std::move(files)},
                              {"written", result.is_written},
                              {"diff", result.diff},
                              {"diff_redacted", result.is_diff_redacted}});
  report.flat = table_of(flat_change({}, {}), flat);
}

}  // namespace snug
