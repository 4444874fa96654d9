#include "report/views/explain.h"

#include <fmt/format.h>

#include "base/yaml.h"
#include "kube/injectors.h"
#include "kube/owner_chain.h"
#include "report/views/advice_data.h"
#include "report/views/advice_table.h"
#include "report/views/evidence.h"
#include "report/views/owner_data.h"
#include "report/views/usage_chart.h"

namespace snug {
namespace {

using enum Column::Kind;

Table numbers_table(const Advice& advice) {
  Table table{{{"Resource", kName}, {"Value", kNumber}, {"Set by", kNote}}};
  for (const Resource which : kResources) {
    const std::string name = which == Resource::kCpu ? "CPU" : "Memory";
    const auto add = [&](const char* side, Amounts Resources::*field, std::string set_by) {
      const Cell value = change_cell(advice, field, which);
      if (value.text.empty()) return;
      if (set_by.empty() && !value.before.empty() && !value.number) set_by = "the rule for limits";
      table.rows.push_back({text_cell(name + side), value, text_cell(set_by, Tone::kDim)});
    };
    add(" request", &Resources::requests, advice.evidence.request_set_by[which]);
    add(" limit", &Resources::limits, advice.evidence.limit_set_by[which]);
  }
  if (const Cell size = fargate_size_cell(advice); !size.text.empty()) {
    table.rows.push_back({text_cell("Fargate size"), size, text_cell("the whole pod", Tone::kDim)});
  }
  return table;
}

Section reasons_section(const Advice& advice) {
  Section section{.title = "Why"};
  for (const Reason& reason : advice.reasons) {
    const Tone tone = reason.kind == Reason::Kind::kDanger    ? Tone::kDanger
                      : reason.kind == Reason::Kind::kCaution ? Tone::kCaution
                                                              : Tone::kPlain;
    section.blocks.emplace_back(Paragraph{reason.text, tone});
  }
  return section;
}

Table facts_table(const Advice& advice) {
  Table table{{{"Evidence", kName}, {"", kNote}}};
  const auto add = [&](const std::string& topic, const Cell& words) {
    if (!words.text.empty()) table.rows.push_back({text_cell(topic), words});
  };
  add("Confidence", confidence_cell(advice));
  if (const auto& usage = advice.usage) {
    add("Data", text_cell(fmt::format("{} from {}", format_duration(usage->days * kDay),
                                      count_of(advice.evidence.pods, "pod"))));
    if (usage->cpu_p95) {
      add("CPU", text_cell(fmt::format(
                     "mean {}, p95 {}, peak {}", format_cpu(usage->cpu_mean.value_or(0)),
                     format_cpu(*usage->cpu_p95), format_cpu(usage->cpu_max.value_or(0)))));
    }
  }
  for (const auto& [topic, words] : evidence_in_words(advice)) add(topic, text_cell(words));
  return table;
}

Row opinion_row(const Opinion& opinion, Tone tone) {
  const Resources next = opinion.advice.suggested.value_or(Resources{});
  Row row = {text_cell(opinion.strategy, tone),
             quantity_cell(Resource::kCpu, next.requests.cpu),
             quantity_cell(Resource::kMemory, next.requests.memory),
             quantity_cell(Resource::kMemory, next.limits.memory),
             Cell{},
             Cell{}};
  if (const auto& holdout = opinion.advice.evidence.holdout) {
    row[4] = share_cell(shares_of(*holdout).cpu_time_above);
    row[5] = text_cell(
        fmt::format("{} of {}", holdout->days_above_request, count_of(holdout->days, "day")));
  }
  return row;
}

Section opinions_section(const Explanation& one) {
  Table table{{{"Strategy", kName},
               {"CPU request", kNumber},
               {"Mem request", kNumber},
               {"Mem limit", kNumber},
               {"CPU above", kNumber, 1},
               {"Mem above", kNumber, 1}},
              {opinion_row(one.chosen, Tone::kStrong)}};
  for (const Opinion& other : one.others) table.rows.push_back(opinion_row(other, Tone::kPlain));
  return {.title = one.chosen.advice.evidence.holdout
                       ? "Each strategy, and how often unseen days passed its requests"
                       : "Each strategy",
          .blocks = {table}};
}

std::string yaml_of(const Resources& resources) {
  Doc block = Doc::map();
  for (const auto& [side, amounts] :
       {std::pair("requests", resources.requests), std::pair("limits", resources.limits)}) {
    Doc values = Doc::map();
    for (const Resource which : kResources) {
      if (amounts[which]) values.set(key_of(which), quantity_of(which, *amounts[which]));
    }
    if (!values.children().empty()) block.set(side, values);
  }
  return to_yaml(Doc::map({{"resources", block}}));
}

Section yaml_section(const Advice& advice) {
  Section section{.title = "To copy, in place of the container's resources",
                  .blocks = {Code{"yaml", yaml_of(*advice.suggested)}}};
  if (advice.fargate && advice.changes() && advice.fargate->share < 1) {
    section.blocks.emplace_back(Paragraph{
        "Change the pod's containers together: Fargate bills their sum.", Tone::kCaution});
  }
  if (const Injector* injector = injector_of(advice.key.container);
      injector != nullptr && advice.injected && advice.role != Role::kInit) {
    section.blocks.emplace_back(Paragraph{
        fmt::format(
            "{} injects this container, so the numbers go in pod annotations: {}, {}, {} and {}.",
            injector->name, injector->requests.cpu, injector->requests.memory, injector->limits.cpu,
            injector->limits.memory),
        Tone::kCaution});
  }
  const HpaAdvice hpa = advice.hpa.value_or(HpaAdvice{});
  for (const Resource which : kResources) {
    const auto& target = hpa.suggested_target_percent[which];
    if (!target || target == hpa.target_percent[which]) continue;
    section.blocks.emplace_back(
        Paragraph{fmt::format("With it, set the {} target of {} {} to {}%.", name_of(which),
                              hpa.autoscaler.kind, hpa.autoscaler.name, *target),
                  Tone::kCaution});
  }
  return section;
}

void add_sections(std::vector<Section>& sections, const Explanation& one) {
  const Advice& advice = one.chosen.advice;
  sections.push_back(
      {.title = fmt::format("{} ({}{}{})", advice.key.text(), count_of(advice.replicas, "replica"),
                            advice.role == Role::kInit ? ", init container" : "",
                            advice.suggested ? "" : ", no suggestion"),
       .tone = advice.in_danger() ? Tone::kDanger : Tone::kStrong});
  const auto add_table = [&](Section& section, const Table& table) {
    if (!table.rows.empty()) section.blocks.emplace_back(table);
  };
  add_table(sections.back(), numbers_table(advice));
  for (const Resource which : kResources) {
    if (!advice.usage || one.summary == nullptr || one.summary->periods.empty()) break;
    if (which == Resource::kCpu ? !advice.usage->cpu_p95 : !advice.usage->memory_max) continue;
    sections.push_back({.blocks = {usage_chart(advice, *one.summary, which)}});
  }
  if (!advice.reasons.empty()) sections.push_back(reasons_section(advice));
  if (advice.usage || advice.suggested) add_table(sections.emplace_back(), facts_table(advice));
  if (!advice.suggested) return;
  sections.push_back(opinions_section(one));
  sections.push_back(yaml_section(advice));
}

Doc explanation_document(const Explanation& one) {
  Doc others = Doc::map();
  for (const auto& [strategy, advice] : one.others) {
    others.set(strategy, advice.suggested ? resources_document(*advice.suggested) : Doc());
  }
  Doc entry = container_document(one.chosen.advice);
  entry.set("owner", traced_owner_document(one.chosen.advice.owner));
  entry.set("strategy", one.chosen.strategy);
  entry.set("other_strategies", std::move(others));
  return entry;
}

}  // namespace

Report explain_report(const WorkloadKey& workload, const std::vector<Explanation>& containers,
                      const History& history) {
  const std::string name(trim(workload.kind + " " + workload.text()));
  Report report{
      .title = name,
      .sections = {{.blocks = {Paragraph{
                        fmt::format("{}, read from {}. Usage is that of the busiest replica.", name,
                                    history.source),
                        Tone::kDim}}}}};
  if (!containers.empty() && containers.front().chosen.advice.current_known) {
    const Owner& owner = containers.front().chosen.advice.owner;
    report.sections.front().blocks.emplace_back(
        Paragraph{fmt::format("Managed by {}{}. {}", manager_in_words(owner),
                              owner.changeable ? "" : ", so any saving is out of reach",
                              owner_in_words(owner)),
                  owner.changeable ? Tone::kPlain : Tone::kCaution});
  }
  std::vector<Advice> rows;
  Doc entries = Doc::list();
  for (const Explanation& one : containers) {
    add_sections(report.sections, one);
    rows.push_back(one.chosen.advice);
    entries.push(explanation_document(one));
  }
  report.flat = flat_advice(rows);
  report.document.set("source", history.source);
  report.document.set("containers", std::move(entries));
  return report;
}

}  // namespace snug
