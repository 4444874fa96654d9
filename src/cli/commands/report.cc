#include <algorithm>
#include <set>

#include "cli/call.h"
#include "cli/output.h"
#include "cli/policy_flags.h"
#include "cli/shared_flags.h"
#include "report/overview.h"
#include "report/views/check.h"
#include "report/views/dns.h"
#include "report/views/fargate.h"
#include "report/views/fit.h"
#include "report/views/owners.h"
#include "report/views/recommend.h"

namespace snug {
namespace {

Report part_of(Analysis& analysis, Job job, bool for_page) {
  const ClusterState& state = *analysis.state;
  const Recommendation& advice = analysis.advice;
  switch (job) {
    case Job::kRecommend:
      return recommend_report(advice.rows, state.history, advice.pricing,
                              for_page ? &state : nullptr, advice.data_span);
    case Job::kOwners:
      return owners_report(state, advice.rows, advice.pricing);
    case Job::kFit:
      return fit_report(*analysis.fit);
    case Job::kFargate:
      return fargate_report(*analysis.fargate);
    case Job::kCheck:
      return check_report(std::move(analysis.check->results), analysis.check->workloads,
                          std::nullopt, Shapes::kAll);
    default:
      return dns_report(analysis.dns->servers, analysis.dns->results, std::nullopt);
  }
}

Report run_report(Call& call) {
  call.request.extras = {.dns = true, .volumes = true, .managers = true};
  call.request.for_rules = call.request.allows_failed_prometheus = true;
  call.request.need = HistoryNeed::kIfAtHand;
  call.config.is_overview = true;
  call.load();
  Analysis analysis = call.analyze(
      {Job::kRecommend, Job::kOwners, Job::kFit, Job::kFargate, Job::kCheck, Job::kDns});

  constexpr const char* kCommands[] = {"recommend", "owners", "fit", "fargate", "check", "dns"};
  std::vector<ReportPart> parts;
  for (const Job job : analysis.jobs) {
    ReportPart& part = parts.emplace_back(ReportPart{kCommands[static_cast<int>(job)]});
    if (analysis.has(job)) {
      part.report = part_of(analysis, job, makes_page(call.flags));
      continue;
    }
    part.absent_because = analysis.left_out.at(job);
    if (job != Job::kRecommend) continue;
    // What the containers request and cost today is known, and counts in a total over clusters.
    const Doc today =
        recommend_report(analysis.advice.rows, analysis.state->history, analysis.advice.pricing)
            .document;
    part.report = Report{.document = Doc::map({{"containers", today["containers"]},
                                               {"totals", today["totals"]},
                                               {"cost", today["cost"]}})};
  }
  return overview_report(std::move(parts), *analysis.state);
}

FlagGroup page_flags() {
  FlagGroup group = output_flags();
  std::ranges::find(group.flags, flag::kOutput.name, &Flag::name)->fallback = "html";
  return group;
}

}  // namespace

Command report_command() {
  return {
      .name = "report",
      .summary = "Write everything as one page or workbook",
      .description =
          "Runs recommend, owners, fit, fargate, check and dns on one read of the cluster, and "
          "writes one file. A part that does not apply is left out, with the reason. On a terminal "
          "and with no --out, the page goes to snug-report.html. Findings do not change the exit "
          "code.",
      .examples = {{"A page for the team", "-A --out report.html"},
                   {"A workbook for whoever approves the change", "-A --out report.xlsx"},
                   {"From a snapshot, for a program", "--snapshot prod.snug -o json"}},
      .flags = {scope_flags(), object_flags(), history_flags(), judgement_flags(), price_flags(),
                page_flags()},
      .run = run_report,
  };
}

}  // namespace snug
