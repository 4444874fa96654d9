#include <algorithm>
#include <vector>

#include "base/os/paths.h"
#include "base/text.h"
#include "kube/injectors.h"
#include "sources/edit/diff.h"

namespace snug {
namespace {

constexpr std::string_view kBetweenWords = " \t\r\n{}[],:\"'\\";
constexpr std::string_view kGap = "…";

// What the patches that snug writes are made of.
constexpr std::string_view kPatchWords =
    "- --- | |- null true false apiVersion kind metadata name namespace annotations spec template "
    "jobTemplate containers initContainers patches transformers patch path target group version op "
    "add replace remove test value $patch $setElementOrder/containers "
    "$setElementOrder/initContainers PatchTransformer builtin apps batch autoscaling v1 v2 type "
    "resource Resource Utilization scaleTargetRef";

std::vector<std::string_view> words_in(std::string_view text,
                                       std::string_view between = kBetweenWords) {
  std::vector<std::string_view> words;
  for (std::size_t at = text.find_first_not_of(between); at != std::string_view::npos;) {
    const std::size_t end = std::min(text.find_first_of(between, at), text.size());
    words.push_back(text.substr(at, end - at));
    at = text.find_first_not_of(between, end);
  }
  return words;
}

bool is_quantity(std::string_view word) {
  return parse_amount(Resource::kCpu, word) || parse_amount(Resource::kMemory, word);
}

}  // namespace

Redactor::Redactor(std::span<const Change> changes, std::span<const ChangeOutcome> outcomes,
                   std::span<const FileChange> files)
    : keys_{"resources", "requests", "limits", "cpu", "memory"} {
  learn_words(kPatchWords);
  for (const Injector& injector : kInjectors) {
    for (const Resource which : kResources) {
      keys_.emplace(injector.requests[which]);
      keys_.emplace(injector.limits[which]);
    }
  }
  for (const Change& change : changes) learn(change);
  for (const ChangeOutcome& outcome : outcomes) {
    for (const std::string_view place : words_in(outcome.where, ", ")) {
      for (const std::string_view step : words_in(place, ".[]=")) words_.emplace(step);
      keys_.emplace(place.substr(place.rfind('.') + 1));
    }
  }
  for (const FileChange& file : files) learn_words(last_name_of(file.path));
  // The key of every variable and every operation says nothing about what follows it.
  keys_.erase("value");
}

void Redactor::learn(const Change& change) {
  if (const Meta* object = change.object) {
    learn_words(object->kind + " " + object->ns + " " + object->name);
  }
  if (change.workload != nullptr) {
    for (const Container& container : change.workload->spec.containers) learn_words(container.name);
    for (const Hpa* hpa : change.workload->hpas) {
      for (const ResourceMetric& metric : hpa->metrics) learn(Doc(metric.percent));
    }
  }
  if (change.resources) {
    for (const Resources& numbers : {change.resources->written, change.resources->after}) {
      for (const ValueName value : kValueNames) {
        if (const Amount amount = numbers[value]) learn_words(quantity_of(value.resource, *amount));
      }
    }
  }
  for (const auto* edits : {&change.edits, &change.addon_edits}) {
    for (const Edit& edit : *edits) {
      for (const Step& step : edit.path) learn_words(step.key + " " + step.item.value_or(""));
      if (!edit.path.empty()) keys_.insert(edit.path.back().key);
      learn(edit.value.value_or(Doc()));
    }
  }
}

void Redactor::learn(const Doc& value) {
  learn_words(value.key() + " " + value.text());
  for (const Doc& child : value) learn(child);
}

void Redactor::learn_words(std::string_view text) {
  for (const std::string_view word : words_in(text)) words_.emplace(word);
}

bool Redactor::is_known(std::string_view word, std::string_view previous) const {
  if (keys_.contains(word) || words_.contains(word) || previous == "apiVersion") return true;
  if (keys_.contains(previous) && is_quantity(word)) return true;
  // A JSON pointer.
  return previous == "path" && word.starts_with("/spec/") &&
         std::ranges::all_of(words_in(word, "/"), [&](std::string_view step) {
           return is_digits(step) || is_known(step, "");
         });
}

std::string Redactor::shown(std::string_view line) const {
  const std::vector<std::string_view> words = words_in(line);
  const auto previous = [&](std::size_t at) { return at == 0 ? "" : words[at - 1]; };
  bool is_whole = true;
  for (std::size_t at = 0; at < words.size(); ++at) {
    is_whole = is_whole && is_known(words[at], previous(at));
  }
  const bool only_opens_a_map = words.size() == 1 && trim(line).ends_with(':');
  if (is_whole || only_opens_a_map) return std::string(line);

  std::string text(line.substr(0, line.find_first_not_of(' ')));
  bool is_in_gap = false;
  for (std::size_t at = 0; at < words.size(); ++at) {
    const bool is_key = keys_.contains(words[at]);
    const bool is_size = keys_.contains(previous(at)) && is_known(words[at], previous(at));
    if (is_key || is_size) {
      text += std::string(words[at]) + (is_key ? ": " : " ");
    } else if (!is_in_gap) {
      text += std::string(kGap) + " ";
    }
    is_in_gap = !is_key && !is_size;
  }
  text.back() = '\n';
  return text;
}

}  // namespace snug
