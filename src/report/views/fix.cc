#include "report/reports.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "base/shell.h"
#include "fix/result.h"
#include "report/views/advice.h"
#include "report/views/inputs.h"
#include "report/views/jobs.h"
#include "report/views/money.h"

namespace snug {
namespace {

// The workload that a change is for, or else its object.
WorkloadKey subject_of(const Change& change) {
  if (change.workload != nullptr) return change.workload->key;
  if (change.object == nullptr) return {};
  return key_of(*change.object);
}

const char* outcome_name(ChangeOutcome::State state) {
  constexpr const char* kNames[] = {"left", "edited", "patched"};
  return kNames[static_cast<int>(state)];
}

Doc edits_document(const Change& change) {
  const auto& edits = change.edits.empty() && !change.resources ? change.addon_edits : change.edits;
  return list_of(edits, [](const Edit& edit) {
    return Doc::map({{"path", text_of(edit.path)}, {"value", edit.value}});
  });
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
               {"outcome", outcome_name(outcome.state)},
               {"file", text_or_null(outcome.file)},
               {"where", text_or_null(outcome.where)},
               {"command", text_or_null(outcome.command)},
               {"notes", Doc::list_of(outcome.notes)}});
}

Doc flat_change(const Change& change, const ChangeOutcome& outcome) {
  const ResourcesChange own = change.resources.value_or(ResourcesChange{});
  Doc row = with(about(subject_of(change)), {{"container", own.container},
                                             {"rules", join(change.rules, " ")},
                                             {"outcome", outcome_name(outcome.state)},
                                             {"file", outcome.file}});
  for (const auto& [prefix, resources] :
       {std::pair{"before_", own.before}, {"after_", outcome.reached.value_or(own.after)}}) {
    for (const Doc& value : resources_document(resources)) row.set(prefix + value.key(), value);
  }
  return with(row, {{"reasons", join(change.reasons, " ")}, {"notes", join(outcome.notes, " ")}});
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

using Length = Section::Length;
using State = ChangeOutcome::State;

std::string label_of(const WorkloadKey& key, const std::string& container) {
  return key.text() + (container.empty() ? "" : "/" + container);
}

std::string label_of(const Change& change) {
  return label_of(subject_of(change), change.resources ? change.resources->container : "");
}

// An autoscaler often has the name of its workload.
std::string label_with_object(const Change& change) {
  const Meta* object = change.object;
  if (change.resources || object == nullptr || object->kind == subject_of(change).kind) {
    return label_of(change);
  }
  return fmt::format("{} ({} {})", label_of(change), object->kind, object->name);
}

// A path, a version or a key keeps its spelling.
bool starts_with_plain_word(std::string_view sentence) {
  const std::string_view word = sentence.substr(0, sentence.find(' '));
  return word != "snug" &&
         std::ranges::all_of(word, [](unsigned char letter) { return std::islower(letter) != 0; });
}

// Each sentence once, with all that it is said of.
class Remarks {
 public:
  void add(std::string sentence, const std::string& subject) {
    if (sentence.empty()) return;
    if (starts_with_plain_word(sentence)) {
      sentence[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(sentence[0])));
    }
    const auto [known, is_new] = places_.try_emplace(sentence, remarks_.size());
    if (is_new) remarks_.push_back({sentence});
    std::vector<std::string>& subjects = remarks_[known->second].subjects;
    if (subjects.empty() || subjects.back() != subject) subjects.push_back(subject);
  }

  void add_to(Report& report, const std::string& title, Tone tone) const {
    constexpr std::size_t kBriefNames = 6;
    if (remarks_.empty()) return;
    Section brief{.title = title, .tone = tone, .length = Length::kBrief};
    Section full{.title = title, .tone = tone, .length = Length::kDetailed};
    const std::vector<std::string>* named = nullptr;
    for (const auto& [sentence, subjects] : remarks_) {
      const std::span<const std::string> shown(subjects.data(),
                                               std::min(subjects.size(), kBriefNames));
      const std::size_t more = subjects.size() - shown.size();
      if (named == nullptr || *named != subjects) {
        brief.say(join(shown, ", ") +
                  (more > 0 ? fmt::format(" and {} more (-o wide)", more) : ""));
      }
      named = &subjects;
      brief.blocks.emplace_back(Paragraph{sentence, Tone::kDim, true});
      full.say(join(subjects, ", ") + ": " + sentence);
    }
    report.sections.push_back(std::move(brief));
    report.sections.push_back(std::move(full));
  }

 private:
  struct Remark {
    std::string sentence;
    std::vector<std::string> subjects;
  };
  std::vector<Remark> remarks_;
  std::map<std::string, std::size_t> places_;
};

std::string headline(const FixResult& result, std::span<const InputRecord> inputs) {
  const auto left = std::ranges::count(result.outcomes, State::kLeft, &ChangeOutcome::state);
  const auto made = std::ssize(result.outcomes) - left;
  if (made == 0) {
    if (left + std::ssize(result.plan.held_back) > 0) return "No file changes.";
    return is_wholly_read(inputs) ? "Nothing to fix." : "Nothing to fix in what was read.";
  }
  if (result.files.empty())
    return fmt::format("The files already hold {}.", count_of(made, "change"));
  return fmt::format("{} in {}.", count_of(made, "change"),
                     count_of(std::ssize(result.files), "file"));
}

std::string next_step(const FixResult& result) {
  if (result.files.empty()) return "";
  if (result.is_written) return result.files.size() == 1 ? " It is written." : " They are written.";
  return fmt::format(" Nothing is written yet: add --write, or pass the diff to 'git {}apply'.",
                     result.apply_in.empty() ? "" : "-C " + shell_word(result.apply_in) + " ");
}

void add_changes(Report& report, const FixResult& result) {
  Table sizes{.columns = {{"Container", Column::kName},
                          {"CPU request", Column::kNumber},
                          {"CPU limit", Column::kNumber},
                          {"Memory request", Column::kNumber},
                          {"Memory limit", Column::kNumber},
                          {"File", Column::kNote}}};
  Table others{
      .columns = {{"Workload", Column::kName}, {"File", Column::kText}, {"Change", Column::kNote}}};
  Table evidence{.columns = {{"Container", Column::kName}, {"Evidence", Column::kNote}}};
  for (std::size_t at = 0; at < result.outcomes.size(); ++at) {
    const Change& change = result.plan.changes[at];
    const ChangeOutcome& outcome = result.outcomes[at];
    if (outcome.state == State::kLeft) continue;
    const Cell label = text_cell(label_of(change));
    const Cell reasons = text_cell(join(change.reasons, " "));
    if (!change.resources) {
      others.rows.push_back({label, text_cell(outcome.file), reasons});
      continue;
    }
    const Advice row{.current = change.resources->before,
                     .suggested = outcome.reached.value_or(change.resources->after)};
    Row& cells = sizes.rows.emplace_back(change_cells(row));
    cells.insert(cells.begin(), label);
    cells.push_back(text_cell(outcome.file));
    if (!reasons.text.empty()) evidence.rows.push_back({label, reasons});
  }
  for (const auto& [title, table] :
       {std::pair{"Containers", &sizes}, {"Other changes", &others}, {"Evidence", &evidence}}) {
    if (table->rows.empty()) continue;
    Section section{.title = title, .blocks = {std::move(*table)}, .length = Length::kDetailed};
    if (table == &evidence && !result.history->is_absent()) {
      section.say(history_in_words(*result.history, data_span(*result.history)), Tone::kDim);
    }
    report.sections.push_back(std::move(section));
  }
}

void add_saving(Report& report, const FixResult& result) {
  const Totals& totals = result.totals;
  const std::size_t first = report.sections.size();
  if (!result.rows.empty()) {
    report.sections.push_back(totals_section(totals));
    report.sections.back().title = "The changed workloads, over all replicas";
  }
  report.document.set("totals", totals_document(totals));
  report.price_notes = notes_on(result.money, result.pricing);
  report.document.set("cost",
                      cost_document(result.money, result.pricing.currency, report.price_notes));
  add_unpriced_note(report.price_notes, result.money);
  add_money_section(report.sections, result.money, result.pricing);
  const bool moves_requests = std::ranges::any_of(result.rows, [](const Advice& row) {
    return row.suggested && row.suggested->requests != row.current.requests;
  });
  if (!moves_requests) report.sections.resize(first);
  for (std::size_t at = first; at < report.sections.size(); ++at) {
    report.sections[at].length = Length::kDetailed;
  }
}

void add_remarks(Report& report, const FixResult& result) {
  Remarks qos;
  for (const QosChange& change : result.qos_changes) {
    qos.add(fmt::format("{} becomes {}.", name_of(change.before), name_of(change.after)),
            change.workload->key.text());
  }
  Remarks cautions;
  Remarks left;
  for (std::size_t at = 0; at < result.outcomes.size(); ++at) {
    const Change& change = result.plan.changes[at];
    const ChangeOutcome& outcome = result.outcomes[at];
    if (outcome.state == State::kLeft) {
      left.add(join(outcome.notes, " "), label_with_object(change));
      continue;
    }
    for (const auto* sentences : {&change.cautions, &outcome.notes}) {
      for (const std::string& sentence : *sentences) cautions.add(sentence, label_of(change));
    }
  }
  for (const HeldBack& held : result.plan.held_back) {
    left.add(held.reason, label_of(held.workload, held.container));
  }
  left.add_to(report, "Left alone", Tone::kStrong);
  qos.add_to(report, "QoS classes that change", Tone::kCaution);
  cautions.add_to(report, "Read before applying", Tone::kCaution);
}

void add_commands(Report& report, const FixResult& result) {
  const std::vector<std::string> commands = commands_in_order(result);
  if (commands.empty()) return;
  report.sections.push_back({.title = "To apply, once the files are written",
                             .blocks = {Code{"sh", join(commands, "\n")}}});
}

}  // namespace

Report fix_report(const FixResult& result, std::span<const InputRecord> inputs) {
  Report report{.title = "Right-size Kubernetes workloads", .diff = result.diff};
  add_fix_data(report, result);
  report.sections.push_back(
      {.blocks = {Paragraph{headline(result, inputs)}}, .length = Length::kDetailed});
  say_inputs(report.sections.back(), inputs);
  add_saving(report, result);
  add_changes(report, result);
  add_remarks(report, result);
  add_commands(report, result);
  Section& ending = report.sections.emplace_back(Section{.length = Length::kBrief});
  say_inputs(ending, inputs);
  ending.say(headline(result, inputs) + next_step(result));
  return report;
}

}  // namespace snug
