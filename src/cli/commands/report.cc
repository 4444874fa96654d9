#include <algorithm>
#include <set>

#include "check/checked.h"
#include "check/rule.h"
#include "cli/judgement.h"
#include "cli/parts.h"
#include "cli/shared_flags.h"
#include "report/overview.h"
#include "report/views/check.h"
#include "report/views/fit.h"
#include "report/views/owners.h"
#include "report/views/recommend.h"

namespace snug {
namespace {

// What was read, and the advice that every part shares.
struct Reading {
  Session& session;
  const ClusterState& state;
  bool lacks_objects = false;  // Some may not have been read.
  PricedAdvice advice;
};

ReportPart left_out(std::string why) { return {.absent_because = std::move(why)}; }

ReportPart recommend(const Reading& read) {
  const History& history = read.state.history;
  if (!history.is_absent())
    return {.report = recommend_part(read.session, read.state, read.advice)};
  ReportPart part = left_out("there is no history (" + history.absent_because +
                             "). Add --prometheus URL or --usage FILE");
  // What the containers request and cost today is known, and counts in a total over clusters.
  const Doc today = recommend_report(read.advice.rows, history, read.advice.pricing).document;
  part.report = Report{.document = Doc::map({{"containers", today["containers"]},
                                             {"totals", today["totals"]},
                                             {"cost", today["cost"]}})};
  return part;
}

ReportPart owners(const Reading& read) {
  return {.report = owners_report(read.state, read.advice.rows, read.advice.pricing)};
}

// A pool with only some of its pods would look emptier than it is.
ReportPart fit(const Reading& read) {
  const ClusterState& state = read.state;
  if (state.inventory().nodes.empty()) return left_out("no nodes were read");
  if (!state.scope().namespaces.empty()) {
    return left_out("a pool is sized on the pods of every namespace, and this report is of " +
                    excerpt(join(state.scope().namespaces, ", ")) + ". Use -A, or run 'snug fit'");
  }
  if (read.lacks_objects) {
    return left_out("a pool is sized on all its pods, and a read failed");
  }
  std::optional<std::span<const Advice>> advice;
  if (!state.history.is_absent()) advice = read.advice.rows;
  try {
    return {.report = fit_report(fitted_pools(read.session, state, state.scope(), advice))};
  } catch (const Error& no_pool) {
    return left_out(no_pool.cause());
  }
}

ReportPart fargate(const Reading& read) {
  FargateScan scan = fargate_bills(read.session, read.state);
  // The fargate command takes any file to ask what if. A report does not.
  std::set<WorkloadKey> on_fargate;
  for (const Workload* workload : read.state.workloads()) {
    if (platform_of(*workload, read.state, read.session.policy().platform) == Platform::kFargate) {
      on_fargate.insert(workload->key);
    }
  }
  const auto is_elsewhere = [&](const auto& one) { return !on_fargate.contains(one.key); };
  scan.elsewhere += static_cast<int>(
      std::erase_if(scan.bills, [&](const Bill& one) { return one.what_if && is_elsewhere(one); }) +
      std::erase_if(scan.cannot_run, is_elsewhere));
  if (scan.bills.empty() && scan.cannot_run.empty())
    return left_out("no workload in scope runs there");
  return {.report = fargate_part(read.session, read.state, std::move(scan))};
}

ReportPart check(const Reading& read) {
  const Policy& policy = read.session.policy();
  warn_of_misread_patterns(policy, read.state, read.session.warnings());
  const auto workloads = checked_workloads(read.state, policy.platform, read.advice.rows);
  return {.report =
              check_report(run_rules({read.state, policy, workloads}, read.session.warnings()),
                           workloads, std::nullopt, Shapes::kAll)};
}

ReportPart dns(const Reading& read) {
  const auto setups = find_dns_setups(read.state, read.session.policy().platform, {});
  if (setups.empty()) return left_out("no Deployment of CoreDNS or kube-dns is in scope");
  return {.report = dns_part(read.session, read.state, setups, std::nullopt)};
}

struct PartMaker {
  const char* command;
  ReportPart (*make)(const Reading& read);
  bool needs_objects = true;
};

constexpr PartMaker kParts[] = {{"recommend", recommend, false},
                                {"owners", owners},
                                {"fit", fit},
                                {"fargate", fargate},
                                {"check", check},
                                {"dns", dns}};

Report run_report(Session& session) {
  session.also_read({.dns = true, .volumes = true, .managers = true});
  session.allow_failed_prometheus();
  // Files are read with their history, as `check` reads them, so there any failure counts.
  const bool from_files = session.flags().has(flag::kFilename);
  if (!from_files) session.objects();
  const bool failed_before_history = session.warnings().incomplete;
  const ClusterState& state = session.objects_with_optional_history();
  const bool lacks_objects = from_files ? session.warnings().incomplete : failed_before_history;
  const Reading read{session, state, lacks_objects, priced_advice(session, state)};

  std::vector<ReportPart> parts;
  for (const PartMaker& maker : kParts) {
    parts.push_back(state.has_objects || !maker.needs_objects
                        ? maker.make(read)
                        : left_out("usage alone has no objects. Add --context, or files with -f"));
    parts.back().command = maker.command;
  }
  return overview_report(std::move(parts), state);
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
