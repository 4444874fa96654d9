#include "usage/prometheus/api.h"

#include <fmt/format.h>

#include "base/json.h"
#include "base/text.h"

namespace snug {
namespace {

// Longer addresses are refused by common proxies. GET is preferred because a login that may only
// read cannot POST through the API server's service proxy.
constexpr std::size_t kMaxQueryLength = 7000;

// People paste the address of an API call or of the web page.
std::string without_page(std::string path) {
  if (const auto api = path.rfind("/api/v1");
      api != std::string::npos && !contains(path, "/proxy")) {
    path.erase(api);
  }
  for (const std::string_view page : {"/graph", "/query", "/vmui"}) {
    if (path.ends_with(page)) path.erase(path.size() - page.size());
  }
  return path;
}

QueryParameters range_of(Window window) {
  return {{"start", std::to_string(window.start)}, {"end", std::to_string(window.end)}};
}

}  // namespace

PrometheusApi::PrometheusApi(Endpoint endpoint)
    : given_path_(std::exchange(endpoint.url.path, "")),
      http_(std::make_unique<HttpClient>(std::move(endpoint))) {}

void PrometheusApi::locate(std::string_view metric, Window window) {
  const std::string base = without_page(given_path_);
  std::vector<std::string> prefixes{base, base + "/prometheus", base + "/select/0/prometheus"};
  if (base.ends_with("/prometheus")) prefixes[1] = base.substr(0, base.rfind('/'));
  if (base != given_path_) prefixes.push_back(given_path_);
  std::exception_ptr first_error;
  for (const std::string& prefix : prefixes) {
    prefix_ = prefix;
    try {
      label_names(metric, {window.end - kMinute, window.end});
      return;
    } catch (const HttpError& error) {
      const bool wrong_place = has(std::array{200, 301, 302, 400, 404, 405}, error.status());
      if (!first_error && !wrong_place) throw;
      if (error.status() == 401 || error.status() == 429 || error.status() >= 500) throw;
      if (!first_error) first_error = std::current_exception();
    }
  }
  std::rethrow_exception(first_error);
}

std::string PrometheusApi::fetch(const std::string& path, const QueryParameters& parameters) const {
  Request request{.path = prefix_ + path, .query = parameters};
  // Thanos and VictoriaMetrics would otherwise answer with what they have. Others ignore these.
  request.query.emplace_back("partial_response", "false");
  request.query.emplace_back("deny_partial_response", "1");
  if (std::string form = encode_query(request.query); form.size() > kMaxQueryLength) {
    request.query.clear();
    request.body = std::move(form);
    request.headers = {"Content-Type: application/x-www-form-urlencoded"};
  }
  return http_->fetch_json(request);
}

void PrometheusApi::stream(Request request, Receiver& receiver) const {
  request.path = prefix_ + request.path;
  http_->stream(request, receiver);
}

void PrometheusApi::require_whole(const Doc& reply) const {
  if (reply["status"].text() != "success") {
    const std::string& said = reply["error"].text();
    throw HttpError(200,
                    said.empty() ? describe() + " did not answer as Prometheus does"
                                 : fmt::format("{} answered: {}", describe(), excerpt(said)),
                    "Check that --prometheus names a working Prometheus API");
  }
  const std::vector<std::string> warnings = reply["warnings"].texts();
  if (reply["isPartial"].is_true() || !warnings.empty()) {
    throw Error(fmt::format("{} gave only part of an answer{}{}", describe(),
                            warnings.empty() ? "" : ": ", excerpt(join(warnings, "; "))),
                "Try again when all its stores are up");
  }
}

std::vector<std::string> PrometheusApi::label_names(std::string_view metric, Window window) const {
  QueryParameters parameters = range_of(window);
  parameters.emplace_back("match[]", narrowed({std::string(metric)}).promql());
  const Doc reply = parse_json(fetch("/api/v1/labels", parameters), describe());
  require_whole(reply);
  std::vector<std::string> names = reply["data"].texts();
  std::erase(names, "__name__");
  return names;
}

void PrometheusApi::list_series(const std::vector<SeriesSelector>& selectors, Window window,
                                const std::function<void(const Labels&)>& on_series) const {
  QueryParameters parameters = range_of(window);
  for (const SeriesSelector& selector : selectors) {
    parameters.emplace_back("match[]", narrowed(selector).promql());
  }
  require_whole(parse_json_items(fetch("/api/v1/series", parameters), describe(), "data",
                                 [&](const Doc& series) { on_series(read_labels(series)); }));
}

bool hit_a_limit(const HttpError& error) {
  if (error.status() == 413) return true;
  const std::string cause = lower(error.cause());
  return has(std::array{400, 422, 500, 503}, error.status()) &&
         std::ranges::any_of(std::array{"too many", "limit", "exceed", "timed out"},
                             [&](std::string_view sign) { return contains(cause, sign); });
}

}  // namespace snug
