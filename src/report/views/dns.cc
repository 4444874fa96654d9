#include "report/views/jobs.h"

namespace snug {
namespace {

Section overview(const std::vector<DnsServer>& servers) {
  Table table{.columns = {{"Deployment", Column::kName},
                          {"Run by", Column::kText, 1},
                          {"Replicas", Column::kNumber},
                          {"Spreading", Column::kText},
                          {"Autoscaler", Column::kText},
                          {"Budget", Column::kText}}};
  for (const DnsServer& server : servers) {
    const auto budget = server.has_budget;
    table.add_row({server.key},
                  {text_cell(server.key.text()),
                   text_cell(std::string(
                       trim(std::string(name_of(server.provider)) + " " + server.addon_version))),
                   count_cell(server.replicas), text_cell(std::string(name_of(server.spreading))),
                   text_cell(std::string(name_of(server.scaler))),
                   text_cell(!budget   ? "unknown"
                             : *budget ? "yes"
                                       : "no")});
  }
  Section section{.blocks = {std::move(table)}};
  for (const DnsServer& server : servers) {
    for (const std::string& unknown : server.unknowns) section.say(unknown, Tone::kDim);
  }
  return section;
}

}  // namespace

Doc snippets_document(const std::vector<Snippet>& snippets) {
  Doc by_id = Doc::map();
  for (const Snippet& snippet : snippets) by_id.set(snippet.id, snippet.text);
  return by_id;
}

Section snippet_section(const Snippet& snippet) {
  return {
      .blocks = {Paragraph{snippet.title + ":", Tone::kDim}, Code{snippet.language, snippet.text}}};
}

Doc server_document(const DnsServer& server) {
  return Doc::map({
      {"namespace", server.key.ns},
      {"workload", server.key.name},
      {"provider", text_or_null(std::string(name_of(server.provider)))},
      {"addon_version", text_or_null(server.addon_version)},
      {"replicas", server.replicas},
      {"spreading", name_of(server.spreading)},
      {"autoscaler", server.scaler == DnsScaler::kUnknown ? Doc() : Doc(name_of(server.scaler))},
      {"disruption_budget", server.has_budget},
      {"not_checked", Doc::list_of(server.unknowns)},
      {"fix", Doc::map({{"configuration_values", server.fix.configuration_values},
                        {"addon_version", text_or_null(server.fix.addon_version)},
                        {"patch", server.fix.patch},
                        {"snippets", snippets_document(server.fix.snippets)},
                        {"cautions", Doc::list_of(server.fix.cautions)}})},
  });
}

std::vector<Section> dns_sections(const DnsResult& dns) {
  std::vector<Section> sections = findings_sections(dns.results);
  sections.insert(sections.begin(), overview(dns.servers));
  for (const DnsServer& server : dns.servers) {
    if (std::ranges::count(dns.results.findings, server.key, &Finding::workload) == 0) continue;
    if (server.fix.cautions.empty() && server.fix.snippets.empty()) continue;
    const std::size_t first = sections.size();
    sections.push_back({.title = "The fix for " + server.key.text()});
    for (const std::string& caution : server.fix.cautions)
      sections.back().say(caution, Tone::kCaution);
    for (const Snippet& snippet : server.fix.snippets) sections.push_back(snippet_section(snippet));
    for (Section& section : std::span(sections).subspan(first)) section.subject = {server.key};
  }
  return sections;
}

}  // namespace snug
