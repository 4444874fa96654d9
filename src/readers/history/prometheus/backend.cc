#include "history/prometheus/backend.h"

#include <array>

#include "base/json.h"
#include "base/text.h"
#include "history/prometheus/api.h"

namespace snug {
namespace {

// Its /series takes no pattern, and cuts a longer range to 12 hours without a word.
MetricsBackend azure_monitor() {
  return {.name = "Azure Monitor", .read_paths = {"query"}, .lists_series = false};
}

MetricsBackend google_cloud() { return {.name = "Google Cloud", .read_paths = {"query"}}; }

std::optional<MetricsBackend> by_address(std::string_view host, std::string_view prefix) {
  if (contains(host, ".prometheus.monitor.azure.")) return azure_monitor();
  if (host == "monitoring.googleapis.com" || prefix.ends_with("/location/global/prometheus")) {
    return google_cloud();
  }
  if (host.starts_with("aps-workspaces")) return MetricsBackend{"Amazon", {"query"}};
  return std::nullopt;
}

std::optional<MetricsBackend> by_build(const PrometheusApi& api) {
  Doc reply;
  try {
    reply = parse_json(api.fetch("/api/v1/status/buildinfo", {}), api.describe());
  } catch (const HttpError& error) {
    if (error.status() == 0) throw;
    return std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
  if (reply["status"].text() != "success") return std::nullopt;
  const Doc& build = reply["data"];
  const std::string& version = build["version"].text();
  // Google's frontend proxy gives the version of a Prometheus library.
  if (build["revision"].text().starts_with("gmp/")) return google_cloud();
  if (contains(build["application"].text(), "Mimir") ||
      contains(build["application"].text(), "Enterprise Metrics")) {
    // It does not split a remote read, and a long one can exhaust a querier.
    return MetricsBackend{"Mimir", {"stream", "samples", "query"}, kDay};
  }
  // VictoriaMetrics says nothing here, or only a version of Prometheus that it imitates.
  if (build.find("revision") == nullptr) {
    return MetricsBackend{.name = "VictoriaMetrics",
                          .read_paths = {"export", "query"},
                          .may_cut_lists = false,
                          .label_syntax = LabelSyntax::kEscaped,
                          .for_whole_answers = {{"deny_partial_response", "1"}},
                          .for_raw_samples = {{"nocache", "1"}}};
  }
  if (version.starts_with("0.")) {
    return MetricsBackend{
        .name = "Thanos",
        .read_paths = {"query"},
        .may_cut_lists = false,
        .downsamples = true,
        .for_whole_answers = {{"partial_response", "false"}},
        // Both of an HA pair, as either may have seen the peak, and nothing downsampled.
        .for_raw_samples = {{"dedup", "false"}, {"max_source_resolution", "0s"}}};
  }
  if (version.starts_with("1.")) return MetricsBackend{"Cortex", {"samples", "query"}};
  return MetricsBackend{.read_paths = {"stream", "samples", "query"}, .may_cut_lists = false};
}

// Azure Monitor is often reached through a proxy that adds the login.
bool refuses_patterns(const PrometheusApi& api, std::string_view metric, Window window) {
  const SeriesSelector nothing{std::string(metric), {{"namespace", {"-a", "-b"}}}};
  try {
    api.fetch("/api/v1/series", api.matching({nothing}, {window.end - kMinute, window.end}));
    return false;
  } catch (const HttpError& error) {
    return has(std::array{400, 422, 501}, error.status());
  }
}

bool takes_parameters(const PrometheusApi& api, std::string_view metric, Window window,
                      QueryParameters parameters) {
  const auto asked = api.matching({{std::string(metric)}}, {window.end - kMinute, window.end});
  parameters.insert(parameters.end(), asked.begin(), asked.end());
  try {
    api.fetch("/api/v1/labels", parameters);
    return true;
  } catch (const HttpError& error) {
    if (error.status() != 400) throw;
    return false;
  }
}

}  // namespace

std::optional<MetricsBackend> identify_backend(const PrometheusApi& api, std::string_view host,
                                               std::string_view prefix) {
  if (auto known = by_address(lower(host), prefix)) return known;
  return by_build(api);
}

MetricsBackend guess_backend(const PrometheusApi& api, std::string_view metric, Window window) {
  if (refuses_patterns(api, metric, window)) return azure_monitor();
  // A gateway may hide Thanos or VictoriaMetrics, which need these, or Google, which refuses them.
  MetricsBackend hidden{
      .for_whole_answers = {{"partial_response", "false"}, {"deny_partial_response", "1"}},
      .for_raw_samples = {{"dedup", "false"}}};
  return takes_parameters(api, metric, window, hidden.for_whole_answers) ? hidden
                                                                         : MetricsBackend{};
}

}  // namespace snug
