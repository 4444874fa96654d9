#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "engine/overview.h"
#include "report/report.h"

namespace snug {

// Each job's result as sections, as entries of the document and as a flat table.

// The keys that name a workload.
Doc about(const WorkloadKey& key);
Doc with(Doc map, std::initializer_list<Doc::Entry> more);

// It points into `items`.
template <typename Item, typename ToDoc>
LazyList lazy_list_of(const std::vector<Item>& items, const ToDoc& to_doc) {
  return {items.size(), [&items, to_doc](std::size_t index) { return to_doc(items[index]); }};
}

// recommend

std::vector<Section> recommend_sections(const Analysis& analysis);
// Without those that list the containers.
std::vector<Section> recommend_frame_sections(const Analysis& analysis);
// `containers[]`: the advice, with what `check` adds to it.
LazyList container_entries(const Analysis& analysis);
Cell status_cell(const Advice& advice);  // "Oversized"
// Sets `source`, `window` and `data_span`.
void add_history_keys(Doc& document, const History& history, std::optional<Window> span);
// The same as a sentence.
std::string history_in_words(const History& history, std::optional<Window> span);

// owners

std::vector<Section> owners_sections(const Analysis& analysis);
Doc owner_totals_document(const OwnerTotals& totals);
Doc group_document(const OwnerGroup& group);
LazyList owned_workload_entries(const Ownership& survey);
Doc sidecar_document(const InjectedSidecar& sidecar);
Table flat_owners(const Ownership& survey, const Pricing& pricing);

// "here", "setting" or "none".
std::string_view name_of(OwnerReach reach);
// The contract's `owner`.
Doc owner_document(const Owner& owner);
// The same with its sources, its evidence and its own manager.
Doc traced_owner_document(const Owner& owner);
// "https://git.example/shop, path web, at main". Empty if no source is known.
std::string sources_in_words(const Owner& owner);
// Sentences: where to change it or why that can't be done, and what it is deployed from.
std::string owner_in_words(const Owner& owner);
// From a pod up to the last manager that is known.
std::vector<std::string> chain_of(const Workload& workload);

// fit

// A pool's nodes and how full each is, today or after a change.
struct NodePicture {
  std::string title;  // "Today"
  std::string types;  // "7 x m6i.xlarge"
  std::string cost;   // "$981 a month"
  std::vector<NodeLoad> nodes;
};

std::vector<Section> fit_sections(const Fit& fit);
// One pool today, and its options.
std::vector<Section> pool_sections(const PoolFit& pool, const Fit& fit);
Doc pools_document(const Fit& fit);
Doc pool_totals_document(const PoolTotals& totals);
Doc stranded_document(const StrandedPods& pods);
Doc cents_document(Money amount);
Table flat_options(const Fit& fit);

// fargate

// `advice` is what the same result suggests for containers, if anything.
std::vector<Section> fargate_sections(FargateScan scan, const Recommendation& advice = {});
// The table that they open with.
Section bills_section(const FargateScan& scan);
// Those on Fill, on Drop and on the add-on's values that have something to say.
void add_offers(std::vector<Section>& sections, const FargateScan& scan);
LazyList bill_entries(const FargateScan& scan);
Doc namespaces_document(const FargateScan& scan);
Doc fargate_total_document(const FargateCost& cost, Doc keys = Doc::map());
Doc unfit_document(const UnsupportedWorkload& unfit);
Doc prices_document(const FargateScan& scan);
Doc vcpu_of(const std::optional<Total>& size);
Doc gb_of(const std::optional<Total>& size);
Table flat_bills(const FargateScan& scan);

// check, dns and compare

// One for each rule and severity, and a tally.
std::vector<Section> findings_sections(const RuleResults& results);
Section coverage_section(const Coverage& coverage);
std::vector<Section> dns_sections(const DnsResult& dns);
Doc finding_document(const Finding& finding);
Doc exempted_document(const ExemptedFinding& exempted);
Doc rule_document(const RuleInfo& rule);
Doc coverage_document(const Coverage& coverage);
Doc server_document(const DnsServer& server);
Doc snippets_document(const std::vector<Snippet>& snippets);
Section snippet_section(const Snippet& snippet);
Table flat_findings(const std::vector<Finding>& findings);
// Those that ran in any cluster, each once.
std::vector<RuleInfo> rules_of(std::span<const NamedRuleResults> clusters);
// "error", "warning" or "note".
std::string_view noun_of(Severity severity);
// For findings that no rule of the policy made: every shape, with a section for each severity.
void add_findings(Report& report, std::vector<Finding> findings);

}  // namespace snug
