#include "report/views/check.h"

#include <sys/stat.h>
#include "base/os/files.h"
#include "check/baseline.h"
#include "check/checked.h"
#include "check/exemptions.h"
#include "cli/judgement.h"
#include "cli/output.h"
#include "cli/session.h"
#include "cli/shared_flags.h"
#include "sizing/advise.h"

namespace snug {
namespace {

const Flag kBaseline{"baseline", 0, "FILE", "Leave out the findings that this file lists"};
const Flag kWriteBaseline{"write-baseline", 0, "PATH",
                          "Accept today's findings, and list them in this file"};
const Flag kAllowEmpty{"allow-empty", 0, "", "Pass if the files hold nothing to check"};

void require_replaceable(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0) return;
  if (looks_like_baseline(read_text(path))) return;
  throw Error(fmt::format("--write-baseline would replace {}, which is not a baseline", path),
              "Choose another name");
}

Baseline accept_findings(Session& session, const Judgement& judgement) {
  const std::string path = session.flags().value(kWriteBaseline);
  if (session.warnings().incomplete) {
    throw Error("a part of the input could not be read, so no baseline was written",
                "Mend what the warnings name");
  }
  require_replaceable(path);
  write_file(path, baseline_text(judgement.findings));
  protect_input(session.flags(), path, kBaseline.spelling());
  return judgement.findings;
}

Shapes shapes_for(const Format& format) {
  return is_one_of(format.name, {"table", "wide", "markdown"}) ? Shapes::kForPeople
         : is_one_of(format.name, {"json", "yaml", "sarif", "junit", "github"})
             ? Shapes::kForPrograms
             : Shapes::kAll;
}

Report run_check(Session& session) {
  const Flags& flags = session.flags();
  const std::optional<Severity> threshold = fail_on(flags);
  const bool accepts = flags.has(kWriteBaseline);
  const Baseline known =
      flags.has(kBaseline) && !accepts
          ? parse_baseline(read_text(flags.value(kBaseline)), flags.value(kBaseline))
          : Baseline{};
  if (flags.has(kAllowEmpty)) session.allow_empty_files();
  session.also_read({.dns = true});
  const ClusterState& state = session.objects_with_optional_history();
  if (!state.has_objects) {
    throw Error("check needs objects, and a usage file has none", "Add -f, or --context");
  }
  const Policy& policy = session.policy();
  warn_of_misread_patterns(policy, state, session.warnings());

  const std::vector<Advice> advice =
      advise(state, with_exemptions(session.settings(), state, session.policy()), policy.platform);
  const std::vector<CheckedWorkload> workloads = checked_workloads(state, policy.platform, advice);
  Judgement judgement = run_rules({state, policy, workloads}, session.warnings());
  apply_baseline(accepts ? accept_findings(session, judgement) : known, judgement);
  return check_report(std::move(judgement), workloads, threshold, shapes_for(chosen_format(flags)));
}

}  // namespace

Command check_command() {
  return {
      .name = "check",
      .summary = "List missing requests, harmful limits and mistyped resources",
      .description =
          "Checks containers, autoscalers, LimitRanges and quotas against the rules, in files or "
          "on a cluster. With history it also judges limits by real usage. It exits with 1 on an "
          "error. A FILE is the same as -f FILE.",
      .operands = "[FILE...]",
      .examples = {{"A cluster, with what operators inject", "-A"},
                   {"A repository in CI, failing only on new findings",
                    "-f deploy --baseline .snug-baseline.json"},
                   {"A chart, for code scanning", "-f chart --values prod.yaml --out snug.sarif"}},
      .flags = {scope_flags(),
                object_flags(),
                history_flags(),
                judgement_flags(),
                finding_flags(),
                {"Checks in CI", {kBaseline, kWriteBaseline, kAllowEmpty}},
                output_flags()},
      .run = run_check,
      .operands_are_files = true,
  };
}

}  // namespace snug
