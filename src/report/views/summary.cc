#include "report/views/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "config/rates.h"

namespace snug {
namespace {

using enum Column::Kind;
using Entries = std::vector<const Doc*>;

constexpr std::size_t kTopChanges = 10;

struct Chapter {
  std::string_view command;
  std::string_view title;
};

constexpr Chapter kChapters[] = {{"", kSummaryChapter},  {"recommend", "Containers"},
                                 {"owners", "Owners"},   {"fit", "Node pools"},
                                 {"fargate", "Fargate"}, {"check", "Findings"},
                                 {"dns", "DNS"}};

// What the team can free of all replicas' requests, in GiB or their worth of CPU.
double room_freed(const Doc& container) {
  if (container["suggested"].is_null() || !container["owner"]["changeable"].is_true()) return 0;
  double freed = 0;
  for (const Resource which : kResources) {
    if (container["vpa_owned"][key_of(which)].is_true()) continue;
    const double less = container["current"][request_key(which)].number().value_or(0) -
                        container["suggested"][request_key(which)].number().value_or(0);
    freed += which == Resource::kCpu ? less * kGibWorthACore / kCore : less / kGi;
  }
  return freed * container["reserving"].number().value_or(0);
}

// The largest savings within reach. Those with no price follow, by the room that they free.
Entries top_changes(const Doc& containers) {
  std::multimap<std::pair<double, double>, const Doc*, std::greater<>> ranked;
  for (const Doc& container : containers) {
    const auto change = container["cost"]["monthly_change_within_reach"].number();
    const double freed = room_freed(container);
    if (change ? *change < 0 : freed > 0) {
      ranked.emplace(std::pair(-change.value_or(0), freed), &container);
    }
  }
  Entries top;
  for (const auto& [rank, container] : ranked) {
    if (top.size() < kTopChanges) top.push_back(container);
  }
  return top;
}

Doc brief_list(const Entries& containers) {
  Doc list = Doc::list();
  for (const Doc* container : containers) {
    Doc brief = Doc::map();
    for (const char* key : {"cluster", "namespace", "kind", "workload", "container", "replicas",
                            "current", "suggested", "reasons"}) {
      if (const Doc* field = container->find(key)) brief.push(*field);
    }
    brief.set("monthly_change_within_reach", (*container)["cost"]["monthly_change_within_reach"]);
    list.push(std::move(brief));
  }
  return list;
}

Doc finding_counts(const Doc& findings) {
  if (findings.is_null()) return {};
  Doc counts = Doc::map();
  for (const char* severity : {"error", "warning", "info"}) {
    counts.set(severity, std::ranges::count_if(findings, [&](const Doc& finding) {
                 return finding["severity"].text() == severity;
               }));
  }
  return counts;
}

bool has_usage(const Doc& container) { return !container["usage"].is_null(); }
bool has_current(const Doc& container) { return container["current_known"].is_true(); }
bool has_suggestion(const Doc& container) { return !container["suggested"].is_null(); }

// Enough of its usage was compared with its requests and limits.
bool is_judged(const Doc& container) {
  return has_usage(container) && has_current(container) && has_suggestion(container);
}

std::string why_none_is_judged(const Doc& containers) {
  if (std::ranges::none_of(containers, has_usage)) return "There is no history";
  if (std::ranges::none_of(containers, has_current)) return "Current requests are not known";
  return "The history gives no suggestion";
}

Doc summary_document(const Doc& document) {
  const Doc& containers = document["containers"];
  Entries in_danger;
  for (const Doc& container : containers) {
    if (container["danger"].is_true()) in_danger.push_back(&container);
  }
  const bool is_counted = !in_danger.empty() || std::ranges::any_of(containers, is_judged);
  const auto being_hurt = std::ranges::count_if(
      in_danger, [](const Doc* container) { return (*container)["being_hurt"].is_true(); });
  const bool has_history = document.find("window") != nullptr;
  const Doc& cost = document["cost"];
  return Doc::map(
      {{"currency", cost["currency"]},
       {"monthly_change_within_reach", cost["monthly_change_within_reach"]},
       {"monthly_change_out_of_reach", cost["monthly_change_out_of_reach"]},
       {"containers", containers.children().size()},
       {"containers_in_danger", is_counted ? Doc(in_danger.size()) : Doc()},
       {"containers_being_hurt", is_counted ? Doc(being_hurt) : Doc()},
       {"containers_not_judged", std::ranges::count_if(containers, std::not_fn(is_judged))},
       {"findings", finding_counts(document["findings"])},
       {"in_danger", brief_list(in_danger)},
       {"top_changes", brief_list(has_history ? top_changes(containers) : Entries())}});
}

Section headline_section(const Doc& document) {
  const Doc& summary = document["summary"];
  Section section;
  const auto say = [&](std::string text, Tone tone) {
    section.blocks.emplace_back(Paragraph{std::move(text), tone});
  };
  const auto money = [&](const char* key) {
    return with_sign(money_cell(summary[key].number(), summary["currency"].text()));
  };
  const Cell within = money("monthly_change_within_reach");
  const Cell beyond = money("monthly_change_out_of_reach");
  if (within.number) {
    say(fmt::format("Money within reach: {} a month.", within.text) +
            (beyond.number.value_or(0) != 0 ? " Out of reach: " + beyond.text + "." : ""),
        within.number < 0 ? Tone::kGood : Tone::kPlain);
  } else {
    say("Money within reach: unknown. " + why_money_is_unknown(document), Tone::kPlain);
  }
  if (const auto count = summary["containers_in_danger"].integer()) {
    const std::string unjudged = containers_not_judged(summary);
    say(fmt::format("Containers in danger: {} of {}.{}{}", *count, summary["containers"].text(),
                    count > 0 ? " " + containers_being_hurt(summary) : "",
                    unjudged.empty() ? "" : " " + unjudged),
        count > 0          ? Tone::kDanger
        : unjudged.empty() ? Tone::kGood
                           : Tone::kPlain);
  } else {
    say("Containers in danger: unknown. " + why_danger_is_unknown(document), Tone::kPlain);
  }
  if (const Doc& findings = summary["findings"]; !findings.is_null()) {
    const auto count = [&](const char* key, const char* noun) {
      return count_of(findings[key].integer().value_or(0), noun);
    };
    say(fmt::format("Findings: {}, {}, {}.", count("error", "error"), count("warning", "warning"),
                    count("info", "note")),
        Tone::kPlain);
  }
  for (std::string& sentence : parts_left_out(document)) say(std::move(sentence), Tone::kDim);
  return section;
}

Section top_section(const Doc& summary) {
  Table table{.columns = {{"Workload", kName},
                          {"Container", kName},
                          {"Pods", kNumber, 1},
                          {"CPU request", kNumber},
                          {"Mem request", kNumber},
                          {"A month", kNumber}}};
  for (const Doc& change : summary["top_changes"]) {
    Row row{text_cell(workload_named(change)), text_cell(change["container"].text()),
            count_cell(change["replicas"].number())};
    for (const Resource which : kResources) row.push_back(request_change(change, which));
    const auto saving = change["monthly_change_within_reach"].number();
    row.push_back(saving ? toned(money_cell(saving, summary["currency"].text()), Tone::kGood)
                         : Cell{});
    table.rows.push_back(std::move(row));
  }
  return {.title = "Top changes", .blocks = {std::move(table)}};
}

}  // namespace

Doc summary_of(const Doc& document) {
  const Doc* own = document.find("summary");
  return own != nullptr ? *own : summary_document(document);
}

std::string why_money_is_unknown(const Doc& document) {
  const Doc& containers = document["containers"];
  if (std::ranges::none_of(containers, is_judged)) {
    return why_none_is_judged(containers) + ", so there are no changes to price.";
  }
  if (std::ranges::any_of(document["clusters"], [](const Doc& cluster) {
        return !cluster["cost"]["monthly_change"].is_null();
      })) {
    return "It is known for only some of the clusters.";
  }
  return "No price is known for the changes. Give --cpu-price and --memory-price.";
}

std::string why_danger_is_unknown(const Doc& document) {
  return why_none_is_judged(document["containers"]) + ", so danger may go unseen.";
}

std::string containers_not_judged(const Doc& summary) {
  const std::int64_t count = summary["containers_not_judged"].integer().value_or(0);
  return count == 0 ? "" : count_of(count, "container") + " could not be judged in full.";
}

std::string containers_being_hurt(const Doc& summary) {
  const std::int64_t count = summary["containers_being_hurt"].integer().value_or(0);
  if (count == 0) return "None is hurt yet.";
  return fmt::format("{} {} being killed, crashing or throttled.", count,
                     count == 1 ? "is" : "are");
}

const char* request_key(Resource which) {
  return which == Resource::kCpu ? "cpu_request_millicores" : "memory_request_bytes";
}

Cell request_change(const Doc& entry, Resource which) {
  Cell cell = quantity_cell(which, entry["suggested"][request_key(which)].integer());
  const Cell before = quantity_cell(which, entry["current"][request_key(which)].integer());
  if (before.text != cell.text) cell.before = before.text;
  return cell;
}

std::string chapter_of(std::string_view command) {
  return std::string(std::ranges::find(kChapters, command, &Chapter::command)->title);
}

std::string workload_named(const Doc& entry) {
  std::vector<std::string> names;
  for (const char* key : {"cluster", "namespace", "workload"}) {
    if (!entry[key].text().empty()) names.push_back(entry[key].text());
  }
  return join(names, "/");
}

std::vector<std::string> parts_left_out(const Doc& document) {
  const std::vector<Doc>& parts = document["left_out"].children();
  const auto cause_of = [](const Doc& part) {
    return std::pair(part["cluster"].text(), part["because"].text());
  };
  std::vector<std::string> sentences;
  std::vector<std::string> names;
  for (auto part = parts.begin(); part != parts.end(); ++part) {
    const std::string& command = (*part)["part"].text();
    names.push_back(command == "recommend" ? "Suggestions" : chapter_of(command));
    if (part + 1 != parts.end() && cause_of(*part) == cause_of(*(part + 1))) continue;
    const auto [cluster, because] = cause_of(*part);
    sentences.push_back(fmt::format("Left out{}: {}, since {}.",
                                    cluster.empty() ? "" : " for " + cluster, join(names, ", "),
                                    because));
    names.clear();
  }
  return sentences;
}

void add_summary(Report& report) {
  report.document.set("summary", summary_document(report.document));
  std::vector<Section> opening{headline_section(report.document)};
  const Doc& summary = report.document["summary"];
  if (!summary["top_changes"].children().empty()) opening.push_back(top_section(summary));
  for (Section& section : opening) section.chapter = kSummaryChapter;
  report.sections.insert(report.sections.begin(), opening.begin(), opening.end());
  // Several clusters share each chapter.
  std::ranges::stable_sort(report.sections, {}, [](const Section& section) {
    return std::ranges::find(kChapters, section.chapter, &Chapter::title);
  });
}

}  // namespace snug
