#include <fmt/format.h>

#include "base/yaml.h"
#include "kube/injectors.h"
#include "kube/ownership.h"
#include "report/views/advice.h"
#include "report/views/jobs.h"

namespace snug {
namespace {

Chart::Series series_of(std::string name, const Summary& summary, float Period::*field) {
  Chart::Series series{std::move(name)};
  for (const Period& period : summary.periods) {
    series.points.push_back({period.start(), period.end(), period.*field});
  }
  return series;
}

void add_lines(Chart& chart, const std::string& name, Amount now, Amount next, Tone tone) {
  if (next) chart.lines.push_back({(now == next ? "" : "new ") + name, *next, tone});
  if (now > 0 && now != next) chart.lines.push_back({name + " now", *now, Tone::kDim, true});
}

Chart usage_chart(const Advice& advice, const Summary& summary, Resource which) {
  Chart chart{.title = heading_for(which),
              .resource = which,
              .window = {summary.periods.front().start(), summary.periods.back().end()},
              .mark_name = "OOM kill"};
  if (which == Resource::kCpu) {
    chart.series = {series_of("hourly mean", summary, &Period::cpu_mean),
                    series_of("peak", summary, &Period::cpu_peak)};
  } else {
    chart.series = {series_of("peak", summary, &Period::memory_peak)};
    for (const Kill& kill : advice.evidence.kills) {
      if (kill.at >= chart.window.start) chart.marks.push_back(kill.at);
    }
  }
  const Resources next = advice.suggested.value_or(Resources{});
  add_lines(chart, "limit", advice.current.limits[which], next.limits[which], Tone::kCaution);
  add_lines(chart, "request", advice.current.requests[which], next.requests[which], Tone::kGood);
  return chart;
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

// The block holds neither other resources nor the limits that go.
Section resources_section(const Advice& advice) {
  Section section{.title = "To copy, in place of the container's CPU and memory"};
  if (advice.injected) {
    section.say(
        "It is not in the pod template, so these go in the settings of the webhook or operator "
        "that adds it.",
        Tone::kCaution);
  } else {
    section.say("Keep any other resources that it has, such as a GPU.", Tone::kDim);
  }
  section.blocks.emplace_back(Code{"yaml", yaml_of(*advice.suggested)});
  for (const Resource which : kResources) {
    if (!advice.current.limits[which] || advice.suggested->limits[which]) continue;
    section.say(
        fmt::format("Remove its {} limit. In Helm values or a patch, that takes '{}: null'.",
                    name_of(which), key_of(which)),
        Tone::kCaution);
  }
  return section;
}

Section annotations_section(const Advice& advice, const Injector& injector) {
  if (advice.key.container != injector.container) {
    return {.title = "Nothing to copy",
            .blocks = {Paragraph{fmt::format("{} sizes this container by the annotations of {}.",
                                             injector.name, injector.container)}}};
  }
  Section section{.title = "To copy, into the pod template"};
  Doc annotations = Doc::map();
  for (const ValueName value : kValueNames) {
    const std::string_view key =
        (value.is_limit ? injector.limits : injector.requests)[value.resource];
    if (const Amount amount = (*advice.suggested)[value]) {
      annotations.set(key, quantity_of(value.resource, *amount));
    } else if (value.is_limit && injector.no_limit == Injector::NoLimit::kEmptyText) {
      annotations.set(key, "");
    } else if (advice.current[value]) {
      section.say(fmt::format("Its {} {} goes: remove {} if it is there{}.",
                              name_of(value.resource), value.noun(), key,
                              injector.no_limit == Injector::NoLimit::kInSettings
                                  ? fmt::format(", and any default in {}'s settings", injector.name)
                                  : ""),
                  Tone::kCaution);
    }
  }
  section.blocks.insert(
      section.blocks.begin(),
      {Paragraph{fmt::format("{} injects this container, and sizes it by these annotations. Set "
                             "them together.",
                             injector.name),
                 Tone::kDim},
       Code{"yaml", to_yaml(Doc::map({{"metadata", Doc::map({{"annotations", annotations}})}}))}});
  return section;
}

}  // namespace

std::vector<Chart> usage_charts(const Advice& advice, const SummaryPointer& summary) {
  std::vector<Chart> charts;
  if (!advice.usage || summary == nullptr || summary->periods.empty()) return charts;
  if (advice.usage->cpu_p95) charts.push_back(usage_chart(advice, *summary, Resource::kCpu));
  if (advice.usage->memory_max) charts.push_back(usage_chart(advice, *summary, Resource::kMemory));
  return charts;
}

Paragraph owner_paragraph(const Owner& owner) {
  return {
      fmt::format("Managed by {}{}. {}", manager_in_words(owner),
                  owner.changeable ? "" : ", so any saving is out of reach", owner_in_words(owner)),
      owner.changeable ? Tone::kPlain : Tone::kCaution};
}

Table numbers_table(const Advice& advice) {
  Table table{{{"Resource", Column::kName},
               {"Value", Column::kNumber},
               {"Provisional", Column::kNumber},
               {"Set by", Column::kNote}}};
  for (const ValueName name : kValueColumns) {
    const Cell value = change_cell(advice, name);
    if (value.text.empty()) continue;
    const Evidence& evidence = advice.evidence;
    std::string set_by =
        (name.is_limit ? evidence.limit_set_by : evidence.request_set_by)[name.resource].text;
    if (set_by.empty() && !value.before.empty() && !value.number) set_by = "the rule for limits";
    table.rows.push_back({text_cell(fmt::format("{} {}", heading_for(name.resource), name.noun())),
                          value, provisional_cell(advice, name), text_cell(set_by, Tone::kDim)});
  }
  if (const Cell size = fargate_size_cell(advice); !size.text.empty()) {
    table.rows.push_back(
        {text_cell("Fargate size"), size, Cell{}, text_cell("the whole pod", Tone::kDim)});
  }
  return table;
}

Section reasons_section(const Advice& advice) {
  Section section{.title = "Why"};
  for (const Reason& reason : advice.reasons) {
    const Tone tone = reason.kind == Reason::Kind::kDanger    ? Tone::kDanger
                      : reason.kind == Reason::Kind::kCaution ? Tone::kCaution
                                                              : Tone::kPlain;
    section.say(reason.text, tone);
  }
  return section;
}

Table facts_table(const Advice& advice) {
  Table table{{{"Evidence", Column::kName}, {"", Column::kNote}}};
  const auto add = [&](const std::string& topic, const std::string& words) {
    table.rows.push_back({text_cell(topic), text_cell(words)});
  };
  if (const auto& usage = advice.usage) {
    add("Data",
        format_duration(usage->days * kDay) + " from " + count_of(advice.evidence.pods, "pod"));
    if (usage->cpu_p95) {
      add("CPU", fmt::format("mean {}, p95 {}, peak {}", format_cpu(usage->cpu_mean.value_or(0)),
                             format_cpu(*usage->cpu_p95), format_cpu(usage->cpu_max.value_or(0))));
    }
  }
  for (const auto& [topic, words] : evidence_in_words(advice)) add(topic, words);
  return table;
}

Section backtest_section(const Score& holdout) {
  const auto days = [&](int above) {
    return text_cell(fmt::format("{} of {}", above, count_of(holdout.days, "day")),
                     above > 0 ? Tone::kCaution : Tone::kPlain);
  };
  Table table{{{"On unseen days", Column::kName}, {"How often", Column::kNumber}}};
  if (const auto share = shares_of(holdout).cpu_time_above) {
    table.rows.push_back(
        {text_cell("CPU above the request"), text_cell(share_cell(share).text + " of the time")});
  }
  table.rows.push_back({text_cell("Memory above the request"), days(holdout.days_above_request)});
  table.rows.push_back({text_cell("Memory above the limit"), days(holdout.days_above_limit)});
  return {.title = "Backtest",
          .blocks = {
              Paragraph{"The same strategy, sized on the earlier days alone and tried on the rest.",
                        Tone::kDim},
              std::move(table)}};
}

Section yaml_section(const Advice& advice) {
  const Injector* injector = advice.injected ? injector_of(advice.key.container) : nullptr;
  Section section =
      injector != nullptr ? annotations_section(advice, *injector) : resources_section(advice);
  if (advice.fargate && advice.changes() && advice.fargate->share < 1) {
    section.say("Change the pod's containers together: Fargate bills their sum.", Tone::kCaution);
  }
  const HpaAdvice hpa = advice.hpa.value_or(HpaAdvice{});
  for (const Resource which : kResources) {
    const auto& target = hpa.suggested_target_percent[which];
    if (!target || target == hpa.target_percent[which]) continue;
    section.say(fmt::format("With it, set the {} target of {} {} to {}%.", name_of(which),
                            hpa.autoscaler.kind, hpa.autoscaler.name, *target),
                Tone::kCaution);
  }
  return section;
}

}  // namespace snug
