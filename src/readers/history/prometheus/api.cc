#include "history/prometheus/api.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "history/prometheus/halving.h"

namespace snug {
namespace {

// Longer addresses are refused by common proxies. GET is preferred because a login that may only
// read cannot POST through the API server's service proxy.
constexpr std::size_t kMaxQueryLength = 7000;
constexpr std::size_t kRoomForOtherParameters = 100;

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

// Azure Monitor ignores case and may not keep it. Of the values that snug reads, only kinds have
// capitals.
Labels with_case_restored(Labels labels) {
  for (auto& [name, value] : labels.entries.edit()) {
    if (name != "owner_kind") continue;
    for (const char* kind : {"ReplicaSet", "Deployment", "StatefulSet", "DaemonSet", "Job",
                             "CronJob", "ReplicationController", "Rollout", "Node"}) {
      if (value == lower(kind)) value = kind;
    }
  }
  return labels;
}

// A gateway may echo the request's Authorization header.
std::string up_to_login(std::string_view said) {
  return excerpt(said.substr(0, std::min(said.find("Bearer "), said.find("Basic "))));
}

class ShortReply : public Receiver {
 public:
  explicit ShortReply(std::size_t max_bytes) : max_bytes_(max_bytes) {}

  void begin(std::string_view /*content_type*/) override { text.clear(); }
  void receive(std::string_view bytes) override {
    if (text.size() + bytes.size() > max_bytes_) throw ListTooLong();
    text += bytes;
  }
  void finish() override {}

  std::string text;

 private:
  std::size_t max_bytes_;
};

}  // namespace

PrometheusApi::PrometheusApi(Endpoint endpoint)
    : host_(endpoint.url.host),
      given_path_(std::exchange(endpoint.url.path, "")),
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
      backend_ = {};
      const auto known = identify_backend(*this, host_, prefix_);
      if (known) backend_ = *known;
      label_names({std::string(metric)}, {window.end - kMinute, window.end});
      if (!known) backend_ = guess_backend(*this, metric, window);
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

std::string PrometheusApi::describe() const {
  const std::string where = http_->describe() + prefix_;
  return backend_.name.empty() ? where : fmt::format("{} ({})", where, backend_.name);
}

QueryParameters PrometheusApi::matching(const std::vector<SeriesSelector>& selectors,
                                        Window window) const {
  QueryParameters all{{"start", std::to_string(window.start)}, {"end", std::to_string(window.end)}};
  for (const SeriesSelector& selector : selectors) all.emplace_back("match[]", promql(selector));
  return all;
}

// Google takes no `match[]` in a POST to /series.
std::vector<std::vector<SeriesSelector>> PrometheusApi::split_for_get(
    const std::vector<SeriesSelector>& selectors) const {
  std::vector<std::vector<SeriesSelector>> requests;
  std::size_t length = kMaxQueryLength;
  for (const SeriesSelector& selector : selectors) {
    const std::size_t own = encode_query({{"match[]", promql(selector)}}).size() + 1;
    if (length + own > kMaxQueryLength) {
      requests.emplace_back();
      length = kRoomForOtherParameters;
    }
    requests.back().push_back(selector);
    length += own;
  }
  return requests;
}

HttpRequest PrometheusApi::request_for(const std::string& path,
                                       const QueryParameters& parameters) const {
  HttpRequest request{.path = prefix_ + path, .query = parameters};
  std::ranges::copy(backend_.for_whole_answers, std::back_inserter(request.query));
  if (std::string form = encode_query(request.query); form.size() > kMaxQueryLength) {
    request.query.clear();
    request.body = std::move(form);
    request.headers = {"Content-Type: application/x-www-form-urlencoded"};
  }
  return request;
}

std::string PrometheusApi::fetch(const std::string& path, const QueryParameters& parameters) const {
  return http_->fetch_json(request_for(path, parameters));
}

void PrometheusApi::fetch(const std::string& path, const QueryParameters& parameters,
                          Receiver& receiver) const {
  http_->stream(request_for(path, parameters), receiver);
}

void PrometheusApi::stream(HttpRequest request, Receiver& receiver) const {
  request.path = prefix_ + request.path;
  http_->stream(request, receiver);
}

Doc PrometheusApi::fetch_whole(const std::string& path, const QueryParameters& parameters) const {
  Doc reply = parse_json(fetch(path, parameters), describe());
  require_whole(reply);
  return reply;
}

Doc PrometheusApi::evaluate(const std::string& query, Timestamp time,
                            const QueryParameters& more) const {
  QueryParameters parameters{{"query", query}, {"time", std::to_string(time)}};
  std::ranges::copy(more, std::back_inserter(parameters));
  return fetch_whole("/api/v1/query", parameters).at_path("data.result");
}

void PrometheusApi::require_whole(const Doc& reply) const {
  if (reply["status"].text() != "success") {
    const std::string& said = reply["error"].text();
    throw HttpError(200,
                    said.empty() ? describe() + " did not answer as Prometheus does"
                                 : fmt::format("{} answered: {}", describe(), up_to_login(said)),
                    "Check that --prometheus names a working Prometheus API");
  }
  const std::vector<std::string> warnings = reply["warnings"].texts();
  if (reply["isPartial"].is_true() || !warnings.empty()) {
    // It is an HttpError so that one that a limit cut short is halved.
    throw HttpError(200,
                    fmt::format("{} gave only part of an answer{}{}", describe(),
                                warnings.empty() ? "" : ": ", up_to_login(join(warnings, "; "))),
                    "Try again when all its stores are up");
  }
}

std::vector<std::string> PrometheusApi::list_texts(const std::string& path,
                                                   const SeriesSelector& selector,
                                                   Window window) const {
  std::set<std::string> names;
  const AskForPart ask = [&](const std::vector<SeriesSelector>& selectors, Window part) {
    const Doc reply = fetch_whole(path, matching(selectors, part));
    for (std::string& name : reply["data"].texts()) names.insert(std::move(name));
  };
  ask_in_parts({narrowed(selector)}, window, window.end - window.start, HalveFirst::kTime, ask);
  return {names.begin(), names.end()};
}

std::vector<std::string> PrometheusApi::label_names(const SeriesSelector& selector,
                                                    Window window) const {
  std::vector<std::string> names = list_texts("/api/v1/labels", selector, window);
  std::erase(names, "__name__");
  return names;
}

std::vector<std::string> PrometheusApi::label_values(const std::string& name,
                                                     std::string_view metric, Window window) const {
  try {
    if (backend_.lists_series) {
      return list_texts("/api/v1/label/" + percent_encode(name) + "/values", {std::string(metric)},
                        window);
    }
  } catch (const HttpError& error) {
    if (!has(std::array{400, 404, 501}, error.status())) throw;
  }
  // Some managed services list the values of no label but the name. A look each hour finds them.
  std::set<std::string> values;
  const AskForPart ask = [&](const std::vector<SeriesSelector>& one, Window part) {
    const Timestamp first = part.end - (part.end - part.start) / kHour * kHour;
    const Doc reply =
        fetch_whole("/api/v1/query_range",
                    {{"query", fmt::format("count by ({}) ({})", label(name), promql(one.front()))},
                     {"start", std::to_string(first)},
                     {"end", std::to_string(part.end)},
                     {"step", std::to_string(kHour)}});
    for (const Doc& series : reply["data"]["result"]) values.insert(series["metric"][name].text());
  };
  ask_in_parts({narrowed({std::string(metric)})}, window, backend_.longest_read, HalveFirst::kTime,
               ask);
  return {values.begin(), values.end()};
}

void PrometheusApi::list_series(std::vector<SeriesSelector> selectors, Window window,
                                const std::function<void(const Labels&)>& on_series,
                                std::optional<std::size_t> max_bytes) const {
  for (SeriesSelector& selector : selectors) selector = narrowed(std::move(selector));
  if (!backend_.lists_series) {
    for (const SeriesSelector& selector : selectors) list_by_query(selector, window, on_series);
    return;
  }
  const AskForPart ask = [&](const std::vector<SeriesSelector>& some, Window part) {
    ShortReply reply(max_bytes.value_or(0));
    if (max_bytes) fetch("/api/v1/series", matching(some, part), reply);
    // This call knows what to do about a login page or a cut reply.
    if (!reply.text.starts_with('{') || !trim(reply.text).ends_with('}')) {
      reply.text = fetch("/api/v1/series", matching(some, part));
    }
    require_whole(parse_json_items(std::move(reply.text), describe(), "data",
                                   [&](const Doc& series) { on_series(read_labels(series)); }));
  };
  for (const auto& some : split_for_get(selectors)) {
    ask_in_parts(some, window, window.end - window.start, HalveFirst::kSeries, ask);
  }
}

void PrometheusApi::list_by_query(const SeriesSelector& selector, Window window,
                                  const std::function<void(const Labels&)>& on_series) const {
  const AskForPart ask = [&](const std::vector<SeriesSelector>& one, Window part) {
    const std::string query =
        fmt::format("last_over_time({}[{}s])", promql(one.front()), part.end - part.start + 1);
    const Doc reply =
        fetch_whole("/api/v1/query", {{"query", query}, {"time", std::to_string(part.end)}});
    for (const Doc& series : reply["data"]["result"]) {
      on_series(with_case_restored(named_labels(series["metric"], selector.metric)));
    }
  };
  ask_in_parts({selector}, window, backend_.longest_read, HalveFirst::kSeries, ask);
}

Labels named_labels(const Doc& labels, const std::string& metric) {
  Labels named = read_labels(labels);
  if (named.find("__name__") == nullptr) {
    auto& entries = named.entries.edit();
    entries.emplace(entries.begin(), "__name__", metric);
  }
  return named;
}

}  // namespace snug
