#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/http/http.h"
#include "history/prometheus/backend.h"
#include "history/prometheus/series.h"

namespace snug {

class ListTooLong : public std::exception {};

// The HTTP API of Prometheus and of the servers that imitate it. Safe from any thread.
// Everything throws Error, also for a reply that says it is only partial.
class PrometheusApi {
 public:
  explicit PrometheusApi(Endpoint endpoint);

  // Finds the prefix that the API is under, and what serves it. Call it once, before all else.
  void locate(std::string_view metric, Window window);

  // Keeps to one cluster of a store: these join every selector from then on. Not thread-safe.
  void narrow_to(std::vector<Matcher> cluster) { cluster_ = std::move(cluster); }
  SeriesSelector narrowed(SeriesSelector selector) const {
    selector.matchers.insert(selector.matchers.end(), cluster_.begin(), cluster_.end());
    return selector;
  }

  // As this server spells them.
  std::string promql(const SeriesSelector& selector) const {
    return selector.promql(backend_.label_syntax);
  }
  std::string label(std::string_view name) const {
    return spell_label(name, backend_.label_syntax);
  }

  // For a server whose lists leave out old series. Not thread-safe.
  void list_by_query_only() { backend_.lists_series = false; }

  std::string describe() const;
  const Env& env() const { return http_->env(); }
  const MetricsBackend& backend() const { return backend_; }

  // Empty if there are no such series in the window.
  std::vector<std::string> label_names(const SeriesSelector& selector, Window window) const;
  std::vector<std::string> label_values(const std::string& name, std::string_view metric,
                                        Window window) const;
  // A request that hits a limit is halved, so a series may come more than once.
  // Throws ListTooLong for a reply of over `max_bytes`.
  void list_series(std::vector<SeriesSelector> selectors, Window window,
                   const std::function<void(const Labels&)>& on_series,
                   std::optional<std::size_t> max_bytes = {}) const;

  // The parameters of a request for lists.
  QueryParameters matching(const std::vector<SeriesSelector>& selectors, Window window) const;
  // Throws Error for a failure or a partial answer.
  Doc fetch_whole(const std::string& path, const QueryParameters& parameters) const;
  // The series of an instant query. Throws Error.
  Doc evaluate(const std::string& query, Timestamp time, const QueryParameters& more = {}) const;
  // The JSON reply, unchecked; pass its top-level keys to `require_whole`.
  std::string fetch(const std::string& path, const QueryParameters& parameters) const;
  void fetch(const std::string& path, const QueryParameters& parameters, Receiver& receiver) const;
  void require_whole(const Doc& reply) const;
  void stream(HttpRequest request, Receiver& receiver) const;

 private:
  std::vector<std::vector<SeriesSelector>> split_for_get(
      const std::vector<SeriesSelector>& selectors) const;
  HttpRequest request_for(const std::string& path, const QueryParameters& parameters) const;
  std::vector<std::string> list_texts(const std::string& path, const SeriesSelector& selector,
                                      Window window) const;
  void list_by_query(const SeriesSelector& selector, Window window,
                     const std::function<void(const Labels&)>& on_series) const;

  std::string host_;
  std::string given_path_;
  std::unique_ptr<HttpClient> http_;
  std::string prefix_;
  MetricsBackend backend_;
  std::vector<Matcher> cluster_;
};

// The labels of a query's result, with the metric's name that a function may have dropped.
Labels named_labels(const Doc& labels, const std::string& metric);

}  // namespace snug
