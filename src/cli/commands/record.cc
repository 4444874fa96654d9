#include <fmt/format.h>

#include "base/os/clock.h"
#include "base/shell.h"
#include "cli/call.h"
#include "cli/output.h"
#include "cluster/record/sampler.h"

namespace snug {
namespace {

const Flag kInterval{"interval", 0, "LENGTH", "How often to ask the metrics API", "30s"};
const Flag kDuration{"duration", 0, "LENGTH",
                     "How long to record, such as 7d. Without it, until it is stopped"};

FlagGroup recording_flags() {
  FlagGroup group = flags_without(output_flags(), "Recording", {flag::kOut});
  Flag out = flag::kOut;
  out.help = "The usage file to write or to add to. It is required";
  group.flags.insert(group.flags.begin(), {out, kInterval, kDuration});
  return group;
}

// Tells of a gap when it begins and when it ends, since the warnings come only at the very end.
class Tally {
 public:
  void count(const std::optional<Error>& failure) {
    ++rounds;
    if (failure) {
      ++failed;
      if (failure->cause() != cause_) say(Tone::kCaution, failure->what());
      if (first_failure.empty()) first_failure = format_time(now()) + ": " + failure->what();
    } else if (!cause_.empty()) {
      say(Tone::kGood, "the samples are whole again.");
    }
    cause_ = failure ? failure->cause() : "";
  }

  static void say(Tone tone, const std::string& text) {
    print_message(format_time(now()), tone, text);
  }

  std::int64_t rounds = 0;
  std::int64_t failed = 0;
  std::string first_failure;

 private:
  std::string cause_;  // Of the gap that is under way.
};

Report receipt(const std::string& path, const UsageLog& log, const Tally& tally) {
  const Doc facts = Doc::map({{"file", path},
                              {"rows", log.rows_before() + log.rows_added()},
                              {"rows_added", log.rows_added()},
                              {"rounds", tally.rounds},
                              {"failed_rounds", tally.failed}});
  const Paragraph saved{
      fmt::format("Added {} to {}, which now has {}. For advice, run: snug recommend --usage {}",
                  count_of(log.rows_added(), "row"), path, log.rows_before() + log.rows_added(),
                  shell_word(path))};
  return {.title = "Recording",
          .sections = {{.blocks = {saved}}},
          .document = Doc::map({{"recording", facts}}),
          .flat = table_of(facts, Doc::list({facts}))};
}

Report run_record(Call& call) {
  const Flags& flags = call.flags;
  call.refuse_sample();
  const std::string path = flags.value(flag::kOut);
  if (path.empty() || path == "-") {
    throw Error("a recording needs a file to go in", "Add --out usage.csv");
  }
  const Seconds interval = duration_of(flags, kInterval).value_or(0);
  if (interval > kHour) {
    throw bad_value(flags, kInterval, "at most 1h", "A row stands for no more than an hour");
  }
  const std::optional<Seconds> duration = duration_of(flags, kDuration);
  const Request request = call.request.bound_to(call.env);
  Sampler sampler(*request.cluster, request.scope, request.in_default_namespace);
  UsageLog log(path);
  if (!log.cut_row().empty()) {
    Tally::say(Tone::kCaution, fmt::format("the last row of {} was cut, and is dropped: {}", path,
                                           excerpt(log.cut_row())));
  }

  const Pacer pacer(interval, duration);
  Tally tally;
  do {
    Warnings warnings;
    const Sampler::Round round = sampler.sample(warnings);
    if (tally.rounds == 0) {
      if (round.failure) throw Error(*round.failure);
      Tally::say(Tone::kDim, fmt::format("recording {} every {} into {}. Ctrl-C ends it.",
                                         count_of(std::ssize(round.readings), "pod"),
                                         flags.value(kInterval), path));
      if (round.readings.empty()) {
        Tally::say(Tone::kCaution,
                   "no pod in scope has metrics yet. Check -n, -A, -l and --workload.");
      }
    }
    log.append(round.readings);
    tally.count(round.failure);
    for (const std::string& message : warnings.messages) {
      if (!has(call.warnings.messages, message)) Tally::say(Tone::kCaution, message);
    }
    call.warnings.absorb(warnings);
  } while (pacer.wait());

  if (log.rows_before() + log.rows_added() == 0) {
    throw Error("no pod in scope had metrics, so nothing was recorded",
                "Check -n, -A, -l and --workload, and that `kubectl top pods` shows them");
  }
  if (tally.failed > 0) {
    call.warnings.add_failure(
        fmt::format("{} of {} failed, and the file has gaps there. The first was at {}",
                    tally.failed, count_of(tally.rounds, "round"), tally.first_failure));
  }
  return receipt(path, log, tally);
}

}  // namespace

Command record_command() {
  return {
      .name = "record",
      .summary = "Sample the metrics API into a usage file, where there is no Prometheus",
      .description =
          "Samples the metrics API, which kubectl top reads, into a file for --usage. Run again, "
          "it adds to the same file. A peak between two samples is unseen.",
      .examples = {{"Every namespace, for a week", "-A --duration 7d --out usage.csv"},
                   {"One application, until Ctrl-C", "-n shop -l app=api --out api.csv"}},
      .flags = {flags_without(scope_flags(), "Pods", {flag::kPool}), cluster_flags(),
                recording_flags()},
      .run = run_record,
      .writes_own_file = true,
  };
}

}  // namespace snug
