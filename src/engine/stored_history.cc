#include "engine/stored_history.h"

#include <fmt/format.h>

#include "base/os/spool_file.h"
#include "cluster/served_history.h"
#include "cluster/store/catch_up.h"

namespace snug {
namespace {

// The service may save a refresh while a command starts.
constexpr Seconds kSameEnd = 15 * kMinute;

bool says_there_is_none(const Error& error) {
  return dynamic_cast<const NoPrometheus*>(&error) != nullptr ||
         dynamic_cast<const NoUsageMetrics*>(&error) != nullptr;
}

}  // namespace

void require_store_ends_in_time(const Request& request) {
  const Timestamp until = request.store->data_until();
  if (!request.end || until <= *request.end + kSameEnd) return;
  throw Error(fmt::format("the store holds summaries up to {}, which cannot be cut at --end",
                          format_rfc3339(until)),
              "Leave out --store, or --end");
}

History read_through_store(const Request& request, const Env& env,
                           const std::function<std::vector<Endpoint>()>& find_prometheus,
                           Dataset& data, Warnings& warnings) {
  Store& store = *request.store;
  const WorkloadsToRead workloads(*data.state);
  const Window window = request.prometheus_options.window;
  // The store must not take a time that is yet to come for one that has been read.
  PrometheusOptions options = request.prometheus_options;
  options.window.end = std::min(window.end, env.now());
  options.window.start = std::min(window.start, options.window.end);
  History history;
  StoredSpan span;
  std::exception_ptr thrown;
  std::string failure;
  bool is_expected = false;
  store.guard(warnings, [&] {
    history = {};
    thrown = nullptr;
    try {
      history = catch_up(store, find_prometheus(), workloads.wanted(), workloads.all(), options,
                         warnings);
    } catch (const Error& error) {
      thrown = std::current_exception();
      failure = error.what();
      is_expected = !request.prometheus && says_there_is_none(error);
    }
    try {
      store.tidy(window.end);
    } catch (const Error& error) {
      warnings.add_failure(error.what());
    }
    history.window = window;
    history.summaries = {env.summary_budget, make_spool_file()};
    span = recall(store, workloads.wanted(), options.window.end, history);
  });
  data.reached_prometheus = thrown == nullptr;
  if (thrown && history.summaries.empty()) std::rethrow_exception(thrown);

  const bool is_sampled = span.sampled_until >= window.start;
  data.history_as_of = thrown ? std::max(span.read_until, span.sampled_until) : span.read_until;
  if (!thrown) {
    if (history.summaries.empty() && !workloads.wanted().empty() && history.failures.empty()) {
      warnings.add(no_usage_found("Prometheus", window));
    }
    history.source += history.source.empty() ? "the store" : ", through the store";
  } else if (is_expected && span.read_until == 0) {
    history.source = "the metrics API, through the store";
  } else {
    history.source = "the store";
    warnings.add_failure("no new history was read from Prometheus, so the store's is used: " +
                         failure);
  }
  if (is_sampled) {
    warnings.add(fmt::format(
        "{} of this history was sampled from the metrics API, so a peak between two samples is "
        "unseen. Prometheus, with the kernel's high-water marks, sees more.",
        span.read_until == 0 ? "all" : "some"));
  }
  return history;
}

}  // namespace snug
