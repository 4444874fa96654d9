// One history through every read path and back end. Prometheus and VictoriaMetrics are real. The
// others are stand-ins in front of Prometheus, which follow their documentation.

#include <gmock/gmock.h>

#include <cmath>

#include "base/json.h"
#include "base/text.h"
#include "history/prometheus/remote_read.h"
#include "live_fixture.h"
#include "support/stand_in.h"
#include "support/victoria_metrics.h"

namespace snug::testbed::backends_test {

using testing::HasSubstr;
using testing::Not;

constexpr double kPeak = 900 * kMi + 1;
constexpr const char* kRead = "/api/v1/read";
const StandInReply kNotFound{404, "404 page not found", "text/plain"};

StandInReply build_information(const std::string& version, const std::string& application = "") {
  return {200, R"({"status":"success","data":{"revision":"0","version":")" + version +
                   R"(","application":")" + application + R"("}})"};
}

StandInReply refusal(int status, const std::string& words) {
  return {status, R"({"status":"error","error":")" + words + R"("})"};
}

std::int64_t number_in(const SeenRequest& request, const std::string& parameter) {
  return parse_integer(request.parameter(parameter)).value_or(0);
}

// The request as the server behind a prefix sees it. Empty if it is for somewhere else.
std::optional<SeenRequest> under(const std::string& prefix, SeenRequest request) {
  if (!request.path.starts_with(prefix + "/")) return std::nullopt;
  request.path.erase(0, prefix.size());
  request.target.erase(0, prefix.size());
  return request;
}

std::ptrdiff_t count_requests(const StandIn& server, const std::string& path) {
  return std::ranges::count_if(server.requests(),
                               [&](const SeenRequest& seen) { return seen.path.ends_with(path); });
}

std::string frame_with_xor2_chunk(const std::string& space) {
  const auto field = [](int tag, const std::string& bytes) {
    return std::string{static_cast<char>(tag << 3 | 2), static_cast<char>(bytes.size())} + bytes;
  };
  std::string series;
  for (const auto& [name, value] :
       Labels{{"namespace", space}, {"pod", "odd"}, {"container", "app"}}) {
    series += field(1, field(1, name) + field(2, value));
  }
  const std::string message = field(1, series + field(2, {3 << 3, 4}));
  std::string frame(1, static_cast<char>(message.size()));
  for (const int shift : {24, 16, 8, 0}) frame += static_cast<char>(crc32c(message) >> shift);
  return frame + message;
}

class BackendTest : public LiveTest {
 protected:
  // Two live pods, scraped every 10 and 60 seconds, and a deleted one that had the peak.
  History varied_history() {
    create_deployment("api");
    create_deployment("worker");
    const auto pods = cluster->run_pods(space, 2);
    const auto varied = [&](const std::string& pod, Window window, Seconds interval, double peak) {
      ContainerRun run = steady_run(pod, 0, 0, window);
      run.interval = interval;
      run.cores = [](Timestamp time) {
        return 0.5 + 0.4 * std::sin(static_cast<double>(time) / 977);
      };
      run.bytes = [=](Timestamp time) {
        return time == window.start + 7 * kHour + 5 * interval
                   ? peak
                   : std::round((200 + 50 * std::sin(static_cast<double>(time) / 331)) * kMi);
      };
      run.ends_stale = window.end < kEnd;
      return cadvisor_series(run);
    };
    return varied(pods[0], kLastDay, 10, 400 * kMi) + varied(pods[1], kLastDay, 60, 500 * kMi) +
           varied("odd", {kDayBefore.start, kDayBefore.end - kHour}, 10, kPeak) +
           owner_series(space, {{"Pod", "odd"}, {"ReplicaSet", "old"}, {"Deployment", "api"}},
                        kDayBefore);
  }

  Doc read_from(const std::string& url, const std::string& source, const Arguments& flags = {}) {
    const SnugResult result = recommend(Arguments{"--prometheus", url, "--history", "3d"} + flags);
    EXPECT_EQ(result.status, 0) << result.errors;
    Doc json = result.json();
    EXPECT_THAT(json["source"].text(), HasSubstr(source));
    EXPECT_EQ(number_at(row(json, "api/app"), "usage.memory_max_bytes"), kPeak) << source;
    EXPECT_EQ(number_at(row(json, "worker/app"), "usage.memory_max_bytes"), 500 * kMi) << source;
    return json;
  }

  // `quirk` answers what the back end does differently, and Prometheus the rest.
  using Quirk = std::function<std::optional<StandInReply>(const SeenRequest&)>;
  StandIn imitate(const std::string& prefix, Quirk quirk) {
    if (!prometheus) prometheus.emplace(varied_history());
    return StandIn([this, prefix, quirk = std::move(quirk)](const SeenRequest& seen) {
      const auto request = under(prefix, seen);
      if (!request) return kNotFound;
      const auto own = quirk(*request);
      return own ? *own : forward(*request, prometheus->url());
    });
  }

  Doc expect_as_prometheus(const StandIn& server, const std::string& source) {
    Doc result = read_from(server.url(), source);
    expect_same_advice(read_from(prometheus->url(), "streamed"), result);
    return result;
  }

  std::optional<Prometheus> prometheus;
};

TEST_F(BackendTest, PrometheusOnEachPathAndVictoriaMetricsAgree) {
  SKIP_WITHOUT("victoria-metrics");
  const History history = varied_history();
  const Prometheus real(history);
  const VictoriaMetrics victoria(history);
  const Doc streamed = read_from(real.url(), "by streamed remote read");
  for (const Doc& other :
       {read_from(real.url(), "by sample remote read", {"--read-path", "samples"}),
        read_from(real.url(), "by the query API", {"--read-path", "query"}),
        read_from(victoria.url(), "(VictoriaMetrics), by the export API"),
        read_from(victoria.url(), "by the query API", {"--read-path", "query"})}) {
    expect_same_advice(streamed, other);
    for (const char* figure : {"usage.days", "usage.cpu_max_millicores"}) {
      const double expected = number_at(row(streamed, "api/app"), figure);
      EXPECT_NEAR(number_at(row(other, "api/app"), figure), expected, expected * 0.002) << figure;
    }
  }
  expect_refusal(recommend({"--prometheus", real.url(), "--read-path", "export"}),
                 {"does not offer the export API"});
}

TEST_F(BackendTest, VictoriaMetricsBehindItsClusterPrefixAndOverItsLimits) {
  SKIP_WITHOUT("victoria-metrics");
  const VictoriaMetrics victoria(varied_history(), {"-search.maxSamplesPerQuery=12000"});
  const StandIn select([&](const SeenRequest& seen) {
    const auto request = under("/select/7/prometheus", seen);
    return request ? forward(*request, victoria.url())
                   : StandInReply{400, "unsupported URL format for path", "text/plain"};
  });
  read_from(select.url() + "/select/7/vmui",
            "/select/7/prometheus (VictoriaMetrics), by the export");
  EXPECT_GT(count_requests(select, "/export"), 2);
  read_from(victoria.url(), "by the query API", {"--read-path", "query"});
}

TEST_F(BackendTest, APartialAnswerIsAFailure) {
  for (const char* sign : {R"("isPartial":true)", R"("warnings":["no store for Bearer abc"])"}) {
    const StandIn partial = imitate("", [&](const SeenRequest& request) {
      std::optional<StandInReply> reply;
      if (request.path == "/api/v1/query") {
        reply = forward(request, prometheus->url());
        reply->body.insert(reply->body.rfind('}'), std::string(",") + sign);
      }
      return reply;
    });
    const SnugResult result = recommend({"--prometheus", partial.url(), "--read-path", "query"});
    expect_refusal(result, {"only part of an answer"});
    EXPECT_THAT(result.errors, Not(HasSubstr("abc")));
  }
}

TEST_F(BackendTest, CortexAnswersSamplesWhateverIsAsked) {
  // Field 2, the accepted form, ends the request. Snappy leaves a message's last bytes as they are.
  const auto as_samples = [&](SeenRequest request) {
    request.body.back() = 0;
    return forward(request, prometheus->url());
  };
  for (const bool says_who_it_is : {true, false}) {
    const StandIn cortex =
        imitate("/prometheus", [&](const SeenRequest& request) -> std::optional<StandInReply> {
          if (request.path == kRead) return as_samples(request);
          if (!contains(request.path, "/status/")) return std::nullopt;
          return says_who_it_is ? build_information("1.18.1") : kNotFound;
        });
    expect_as_prometheus(cortex, says_who_it_is ? "(Cortex), by sample" : "by sample remote read");
  }
}

TEST_F(BackendTest, AnUnknownChunkEncodingIsReadAsSamples) {
  const StandIn newer = imitate("", [&](const SeenRequest& request) -> std::optional<StandInReply> {
    if (request.path != kRead || request.body.back() == 0) return std::nullopt;
    return StandInReply{200, frame_with_xor2_chunk(space),
                        "application/x-streamed-protobuf; proto=prometheus.ChunkedReadResponse"};
  });
  expect_as_prometheus(newer, "by sample remote read");
}

TEST_F(BackendTest, MimirIsReadADayAtATimeAndUnderItsLimits) {
  const StandIn mimir =
      imitate("/prometheus", [&](const SeenRequest& request) -> std::optional<StandInReply> {
        if (contains(request.path, "/status/")) return build_information("2.14.0", "Grafana Mimir");
        if (number_in(request, "end") - number_in(request, "start") > kDay) {
          return refusal(400,
                         "the query time range exceeds the limit (query length: 72h, limit: 24h)");
        }
        return std::nullopt;
      });
  expect_as_prometheus(mimir, "(Mimir), by streamed remote read");
  EXPECT_GE(count_requests(mimir, kRead), 3);
}

TEST_F(BackendTest, AListThatIsQuietlyCutToRecentSeriesLosesNoDeletedPod) {
  const StandIn cutting = imitate("", [&](SeenRequest request) -> std::optional<StandInReply> {
    if (contains(request.path, "/status/")) return kNotFound;
    if (request.path != "/api/v1/series") return std::nullopt;
    const std::string start = "start=" + request.parameter("start");
    request.target.replace(request.target.find(start), start.size(),
                           "start=" + std::to_string(kEnd - 12 * kHour));
    return forward(request, prometheus->url());
  });
  expect_as_prometheus(cutting, "by streamed remote read");
}

TEST_F(BackendTest, ThanosIsAskedForRawWholeAnswers) {
  const StandIn thanos =
      imitate("", [&](const SeenRequest& request) -> std::optional<StandInReply> {
        if (contains(request.path, "/status/")) return build_information("0.37.2");
        if (request.parameter("partial_response") != "false") return refusal(400, "partial");
        if (number_in(request, "end") - number_in(request, "start") > kDay) {
          return refusal(500, "exceeded series limit: limit 100 violated (got 101)");
        }
        const bool is_raw = request.parameter("max_source_resolution") == "0s";
        if (is_raw || !request.path.starts_with("/api/v1/query")) return std::nullopt;
        if (request.parameter("query").starts_with("count(")) return std::nullopt;
        return refusal(400, "downsampled");
      });
  const Doc result = expect_as_prometheus(thanos, "(Thanos), by the query API");
  EXPECT_THAT(to_json(result["warnings"]), Not(HasSubstr("downsampled")));
  EXPECT_EQ(count_requests(thanos, kRead), 0);
  EXPECT_GT(count_requests(thanos, "/query_range"), 0);
}

TEST_F(BackendTest, APeakInThanosDownsampledPastCounts) {
  // Raw queries go to a server that lacks the deleted pod, whose peak is the highest.
  const History all = varied_history();
  prometheus.emplace(all);
  History recent = all;
  std::erase_if(recent, [](const auto& series) {
    return series.labels.contains("pod") && series.labels.at("pod") == "odd";
  });
  const Prometheus raw(recent);
  const StandIn thanos =
      imitate("", [&](const SeenRequest& request) -> std::optional<StandInReply> {
        if (contains(request.path, "/status/")) return build_information("0.37.2");
        if (request.parameter("max_source_resolution") != "0s") return std::nullopt;
        return forward(request, raw.url());
      });
  const SnugResult result = recommend({"--prometheus", thanos.url(), "--history", "2d"});
  ASSERT_EQ(result.status, 0) << result.errors;
  const Doc json = result.json();
  EXPECT_THAT(result.errors, HasSubstr("only downsampled data before about 2024-10-03"));
  EXPECT_EQ(number_at(row(json, "api/app"), "usage.memory_max_bytes"), kPeak);
  EXPECT_GT(number_at(row(json, "api/app"), "provisional.memory_request_bytes"), kPeak);
  EXPECT_EQ(number_at(row(json, "api/app"), "suggested.cpu_request_millicores"), 2000);
  EXPECT_EQ(number_at(row(json, "worker/app"), "usage.memory_max_bytes"), 500 * kMi);
  EXPECT_NEAR(number_at(row(json, "api/app"), "usage.days"), 1, 0.05);
}

TEST_F(BackendTest, AzureMonitorIsNotTrustedToListSeries) {
  const StandIn azure = imitate("", [&](const SeenRequest& request) -> std::optional<StandInReply> {
    if (request.path == "/api/v1/labels") {
      return StandInReply{
          200, R"({"status":"success","data":["cluster","container","namespace","pod"]})"};
    }
    if (request.path == "/api/v1/series") {
      return contains(request.parameter("match[]"), "=~")
                 ? refusal(400, "regular expressions are not supported")
                 : StandInReply{200, R"({"status":"success","data":[]})"};
    }
    if (!request.path.starts_with("/api/v1/query")) return kNotFound;
    const std::string query = request.parameter("query");
    if (const auto range = query.rfind('[');
        range != std::string::npos && std::stoll(query.substr(range + 1)) > 32 * kDay) {
      return refusal(400, "over 32 days");
    }
    StandInReply reply = forward(request, prometheus->url());
    for (const char* kind : {"ReplicaSet", "Deployment"}) {
      const auto at = reply.body.find(kind);
      if (at != std::string::npos) reply.body.replace(at, lower(kind).size(), lower(kind));
    }
    return reply;
  });
  const Doc result = recommend({"--prometheus", azure.url(), "--history", "45d"}).json();
  EXPECT_THAT(result["source"].text(), HasSubstr("(Azure Monitor), by the query API"));
  expect_same_advice(read_from(prometheus->url(), "streamed"), result);
}

TEST_F(BackendTest, GoogleAndAmazonHaveOnlyTheQueryApi) {
  const StandInReply page{200, "<!doctype html><html></html>", "text/html"};
  for (const auto& [prefix, other] : {std::pair{"/v1/projects/p/location/global/prometheus", page},
                                      {"/workspaces/ws-1", kNotFound}}) {
    const StandIn managed = imitate(prefix, [other = other](const SeenRequest& request) {
      const bool known = request.path.starts_with("/api/v1/query") ||
                         is_one_of(request.path, {"/api/v1/series", "/api/v1/labels"});
      return known ? std::nullopt : std::optional(other);
    });
    EXPECT_THAT(to_json(read_from(managed.url() + prefix, "by the query API")["warnings"]),
                Not(HasSubstr("read")));
  }
}

// What Google's API answers before it looks at a query.
std::optional<StandInReply> googles_refusal(const SeenRequest& request) {
  const auto refuse = [](const std::string& name) {
    return StandInReply{400,
                        R"({"error":{"code":400,"message":"Unknown name )" + name +
                            R"(: Cannot bind query parameter.","status":"INVALID_ARGUMENT"}})"};
  };
  static const std::map<std::string, std::vector<std::string>> fields{
      {"/api/v1/query", {"query", "time"}},
      {"/api/v1/query_range", {"query", "start", "end", "step"}},
      {"/api/v1/series", {"match[]", "start", "end"}},
      {"/api/v1/labels", {"match[]", "start", "end"}}};
  const auto known =
      fields.find(request.path.ends_with("/values") ? "/api/v1/labels" : request.path);
  if (known == fields.end()) return kNotFound;
  if (request.path == "/api/v1/series" && request.method == "POST") return refuse("match[]");
  for (const auto& parameter : request.parameters) {
    if (!has(known->second, parameter.first)) return refuse(parameter.first);
  }
  return std::nullopt;
}

TEST_F(BackendTest, GoogleIsSentNoParameterThatItDoesNotKnow) {
  const std::string prefix = "/v1/projects/p/location/global/prometheus";
  const StandIn direct = imitate(prefix, googles_refusal);
  read_from(direct.url() + prefix, "(Google Cloud), by the query API");

  const StandIn frontend = imitate("", [](const SeenRequest& request) {
    return request.path != "/api/v1/status/buildinfo"
               ? googles_refusal(request)
               : StandInReply{200, R"({"status":"success","data":{"version":"2.55.0",)"
                                   R"("revision":"gmp/frontend-0.15.3"}})"};
  });
  expect_as_prometheus(frontend, "(Google Cloud), by the query API");
  EXPECT_EQ(count_requests(frontend, kRead), 0);

  const StandIn other_proxy = imitate("", googles_refusal);
  expect_as_prometheus(other_proxy, "by the query API");
}

TEST_F(BackendTest, ManyNamespacesAreListedWithoutAPostToGoogle) {
  const StandIn google = imitate("", googles_refusal);
  const TempFolder folder;
  std::string objects;
  for (int i = 0; i < 40; ++i) {
    objects += "---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {name: api, namespace: " +
               std::string(60, 'n') + std::to_string(i) + "}\nspec: {" + pod_template("api") +
               "}\n";
  }
  const SnugResult result = run_snug({"recommend", "-f", folder.write("all.yaml", objects), "--end",
                                      std::to_string(kEnd), "--prometheus", google.url()});
  EXPECT_EQ(result.status, 0) << result.errors;
  EXPECT_EQ(std::ranges::count_if(google.requests(),
                                  [](const SeenRequest& seen) {
                                    return seen.method == "POST" && seen.path != kRead;
                                  }),
            0);
}

TEST_F(BackendTest, GooglesOwnWordsExplainARefusal) {
  const StandIn google([](const SeenRequest&) {
    return StandInReply{403,
                        R"({"error":{"code":403,"message":"monitoring.timeSeries.list denied"}})"};
  });
  create_deployment("api");
  expect_refusal(recommend({"--prometheus", google.url()}), {"monitoring.timeSeries.list denied"});
}

TEST_F(BackendTest, AServerThatDoesNotSayWhatItIsIsAskedForWholeAnswers) {
  const StandIn hidden = imitate("", [](const SeenRequest& request) -> std::optional<StandInReply> {
    if (request.path == kRead || contains(request.path, "/status/")) return kNotFound;
    const bool is_whole = request.parameter("partial_response") == "false" &&
                          request.parameter("deny_partial_response") == "1";
    if (request.path.starts_with("/api/v1/query") && !is_whole) return refusal(400, "partial");
    return std::nullopt;
  });
  expect_as_prometheus(hidden, "by the query API");
}

TEST_F(BackendTest, WhatTheServerWillNotSayOfItsPastHoldsTheCut) {
  const auto held_by = [&](const std::string& version, const std::string& refused) {
    const StandIn server =
        imitate("", [&](const SeenRequest& request) -> std::optional<StandInReply> {
          if (contains(request.path, "/status/")) return build_information(version);
          if (request.parameter("query").starts_with(refused)) return refusal(400, "blocked");
          return std::nullopt;
        });
    const Doc api = row(read_from(server.url(), "", {"--allow-short-history"}), "api/app");
    EXPECT_EQ(number_at(api, "suggested.memory_request_bytes"), 4096 * kMi) << version;
    return to_json(api["held"]);
  };
  EXPECT_THAT(held_by("0.37.2", "count("), HasSubstr("downsampled"));
  EXPECT_THAT(held_by("1.18.1", "topk("), HasSubstr("deleted pods"));
}

TEST_F(BackendTest, ASampleReadOverTheServersLimitIsHalved) {
  const Prometheus strict(varied_history(), {"--storage.remote.read-sample-limit=3000"});
  read_from(strict.url(), "by sample remote read", {"--read-path", "samples"});
}

}  // namespace snug::testbed::backends_test
