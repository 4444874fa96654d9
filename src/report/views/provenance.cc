#include "report/views/provenance.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "base/time.h"

namespace snug {
namespace {

Doc window_document(Window window) {
  return Doc::map({{"start", format_rfc3339(window.start)}, {"end", format_rfc3339(window.end)}});
}

Window window_in(const Doc& window) {
  return {parse_time(window["start"].text()).value_or(0),
          parse_time(window["end"].text()).value_or(0)};
}

}  // namespace

void add_history_keys(Doc& document, const History& history, std::optional<Window> span) {
  document.set("source", history.source);
  document.set("window", window_document(history.window));
  document.set("data_span", span ? window_document(*span) : Doc());
}

std::string history_in_words(const Doc& document) {
  if (document["window"].is_null()) return "";
  const Window asked = window_in(document["window"]);
  const std::string& source = document["source"].text();
  if (document["data_span"].is_null()) {
    return fmt::format("No history of these containers from {} to {} was read from {}.",
                       format_time(asked.start), format_time(asked.end), source);
  }
  const Window span = window_in(document["data_span"]);
  const std::string found = format_duration(span.end - span.start);
  const std::string whole = format_duration(asked.end - asked.start);
  return fmt::format("History from {} to {}{}, read from {}.", format_time(span.start),
                     format_time(span.end), found == whole ? "" : fmt::format(" ({})", found),
                     source);
}

std::string history_in_words(const History& history, std::optional<Window> span) {
  Doc keys = Doc::map();
  add_history_keys(keys, history, span);
  return history_in_words(keys);
}

std::string scope_in_words(const Doc& document) {
  std::vector<std::string> clusters;
  for (const Doc& cluster : document["clusters"]) clusters.push_back(cluster["cluster"].text());
  const Doc& scope = document["scope"];
  const auto read_at = parse_time(scope["read_at"].text());
  const std::string namespaces = join(scope["namespaces"].texts(), ", ");
  std::vector<std::string> facts = {
      clusters.empty() ? scope["context"].text() : join(clusters, ", "),
      namespaces.empty() ? "" : "only in " + namespaces,
      scope["pool"].text().empty() ? "" : "only the pool " + scope["pool"].text(),
      scope["by_labels"].is_true() ? "selected by labels" : "",
      read_at ? "read " + format_time(*read_at) : ""};
  std::erase(facts, "");
  return join(facts, " · ");
}

}  // namespace snug
