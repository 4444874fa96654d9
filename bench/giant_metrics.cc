// It understands only what snug asks: equality, and patterns that list plain values.

#include <fmt/format.h>
#include <snappy.h>

#include <array>
#include <memory>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "base/text.h"
#include "chunks.h"
#include "giant.h"
#include "history/prometheus/remote_read.h"
#include "usage.h"

namespace snug::testbed {
namespace {

constexpr std::array<std::string_view, 2> kServedMetrics = {"container_cpu_usage_seconds_total",
                                                            "container_memory_working_set_bytes"};
constexpr std::size_t kMemoryMetric = 1;
constexpr int kChunkMinutes = kChunkSpan / kMinute;
constexpr unsigned kProfiles = 32;

// One metric through the whole window. Many pods share it.
struct Track {
  std::vector<Sample> samples;
  std::vector<Chunk> chunks;
};
using Profile = std::array<Track, kServedMetrics.size()>;

Profile make_profile(unsigned seed, Window window) {
  Profile profile;
  UsageGenerator(seed).scrape({window.start, window.end + kGiantMinutesAhead * kMinute - 1},
                              profile[0].samples, profile[kMemoryMetric].samples);
  for (Track& track : profile) {
    for (std::size_t first = 0; first < track.samples.size(); first += kChunkMinutes) {
      track.chunks.push_back(encode_chunk(std::span(track.samples).subspan(first, kChunkMinutes)));
    }
  }
  return profile;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); at += text[at] == '%' ? 3 : 1) {
    decoded += text[at] == '%'
                   ? static_cast<char>(std::stoi(std::string(text.substr(at + 1, 2)), nullptr, 16))
                   : text[at];
  }
  return decoded;
}

Labels usage_labels(std::size_t metric, const std::string& space, const std::string& pod,
                    const char* container) {
  const std::string id =
      fmt::format("{0:016x}{0:016x}{0:016x}{0:016x}", std::hash<std::string>()(pod + container));
  return {
      {"__name__", std::string(kServedMetrics[metric])},
      {"container", container},
      {"id", fmt::format("/kubepods.slice/kubepods-burstable.slice/cri-containerd-{}.scope", id)},
      {"image", "example.test/app:1.42.0"},
      {"instance", "node:10250"},
      {"job", "kubelet"},
      {"metrics_path", "/metrics/cadvisor"},
      {"name", id},
      {"namespace", space},
      {"pod", pod}};
}

Labels owner_labels(const std::string& space, const std::string& name, const GiantPod& pod) {
  return {{"__name__", "kube_pod_owner"},
          {"job", "kube-state-metrics"},
          {"namespace", space},
          {"owner_is_controller", "true"},
          {"owner_kind", pod.is_of_deleted_job ? "Job" : "ReplicaSet"},
          {"owner_name", name.substr(0, name.rfind('-'))},
          {"pod", name}};
}

void append_object(std::string& list, const Labels& labels) {
  list += list.empty() ? "{" : ",{";
  for (const auto& [name, value] : labels) list.append("\"" + name + "\":\"").append(value + "\",");
  list.back() = '}';
}

StandInReply success(const std::string& list) {
  return json_reply(R"({"status":"success","data":[)" + list + "]}");
}

class Metrics {
 public:
  explicit Metrics(const Giant& giant) : giant_(giant) {
    for (unsigned seed = 0; seed < kProfiles; ++seed) {
      profiles_.push_back(make_profile(seed, giant.fleet.window));
    }
  }

  StandInReply answer(const SeenRequest& request) const {
    if (request.path == "/api/v1/read") return read(request);
    if (request.path == "/api/v1/series") return success(list_series(request));
    if (request.path == "/api/v1/status/buildinfo") {
      return json_reply(R"({"status":"success","data":{"version":"2.42.0","revision":"none"}})");
    }
    if (request.path != "/api/v1/labels") return {404};
    const std::string selector = request.parameter("match[]");
    return success(has(kServedMetrics, selector) ? R"("__name__","container","namespace","pod")"
                                                 : "");
  }

 private:
  std::string list_series(const SeenRequest& request) const {
    const auto minute_of = [&](const char* name) {
      return (std::stoll(request.parameter(name)) - giant_.fleet.window.start) / kMinute;
    };
    const auto first = minute_of("start");
    const auto last = minute_of("end");
    const std::string usage = fmt::format("match[]={}{{namespace=", kServedMetrics[kMemoryMetric]);
    const std::string target = percent_decoded(request.target);
    std::string list;
    for (const std::string_view parameter : split(split(target, '?').at(1), '&')) {
      const bool is_usage = parameter.starts_with(usage);
      if (!is_usage && !parameter.starts_with("match[]=kube_pod_owner{namespace=")) continue;
      for (const std::string_view value : split(split(parameter, '"').at(1), '|')) {
        const std::string space(value);
        for (const auto& [name, pod] : giant_.pods.at(space)) {
          if (pod.first_minute > last || pod.first_minute + pod.minutes <= first) continue;
          if (is_usage) {
            for (const char* container : {kFleetContainer, kFleetSidecar}) {
              append_object(list, usage_labels(kMemoryMetric, space, name, container));
            }
          } else {
            append_object(list, owner_labels(space, name, pod));
          }
        }
      }
    }
    return list;
  }

  // Field numbers are those of Prometheus's prompb/remote.proto and types.proto.
  StandInReply read(const SeenRequest& request) const {
    std::string message;
    snappy::Uncompress(request.body.data(), request.body.size(), &message);
    StandInReply reply{.content_type =
                           "application/x-streamed-protobuf; proto=prometheus.ChunkedReadResponse"};
    int index = 0;
    for (protozero::pbf_reader queries(message); queries.next(1); ++index) {
      Labels wanted;
      protozero::pbf_reader query = queries.get_message();
      const std::int64_t from_ms = query.next(1) ? query.get_int64() : 0;
      const std::int64_t to_ms = query.next(2) ? query.get_int64() : 0;
      while (query.next(3)) {
        protozero::pbf_reader matcher = query.get_message();
        const std::string name = matcher.next(2) ? matcher.get_string() : "";
        wanted[name] = matcher.next(3) ? matcher.get_string() : "";
      }
      const std::size_t metric =
          std::ranges::find(kServedMetrics, wanted["__name__"]) - kServedMetrics.begin();
      if (metric == kServedMetrics.size()) continue;
      const std::string& space = wanted["namespace"];
      const auto& pods = giant_.pods.at(space);
      const auto send = [&](const std::string& name) {
        GiantPod pod = pods.at(name);
        // Whole chunks before the start are left out.
        const auto first_chunk = (from_ms / 1000 - giant_.fleet.window.start) / kChunkSpan;
        const int early = std::max<int>(first_chunk * kChunkMinutes - pod.first_minute, 0);
        pod.first_minute += early;
        pod.minutes -= early;
        const auto last_minute = (to_ms / 1000 - giant_.fleet.window.start) / kMinute;
        pod.minutes = std::min<int>(pod.minutes, last_minute + 1 - pod.first_minute);
        if (pod.minutes <= 0) return;
        append_frame(reply.body, index, metric, usage_labels(metric, space, name, kFleetContainer),
                     pod);
        ++pod.workload;  // For another profile.
        pod.peak *= kSidecarPeakShare;
        append_frame(reply.body, index, metric, usage_labels(metric, space, name, kFleetSidecar),
                     pod);
      };
      if (wanted.contains("pod")) {
        for (const std::string_view name : split(wanted["pod"], '|')) send(std::string(name));
      } else {
        for (const auto& entry : pods) send(entry.first);
      }
    }
    return reply;
  }

  void append_frame(std::string& body, int query, std::size_t metric, const Labels& labels,
                    const GiantPod& pod) const {
    std::string message;
    protozero::pbf_writer response(message);
    response.add_int64(2, query);
    {
      protozero::pbf_writer series(response, 1);
      for (const auto& [name, value] : labels) {
        protozero::pbf_writer label(series, 1);
        label.add_string(1, name);
        label.add_string(2, value);
      }
      add_chunks(series, metric, pod);
    }
    put_varint(body, message.size());
    put_big_endian(body, crc32c(message), 4);
    body += message;
  }

  void add_chunks(protozero::pbf_writer& series, std::size_t metric, const GiantPod& pod) const {
    const auto add = [&](const Chunk& chunk) {
      protozero::pbf_writer field(series, 2);
      field.add_int64(1, chunk.first_ms);
      field.add_int64(2, chunk.last_ms);
      field.add_enum(3, kXorEncoding);
      field.add_bytes(4, chunk.bytes);
    };
    const Track& track = profiles_[pod.workload % kProfiles][metric];
    const int end = pod.first_minute + pod.minutes;
    for (int from = pod.first_minute, to = 0; from < end; from = to) {
      to = std::min(end, (from / kChunkMinutes + 1) * kChunkMinutes);
      const bool peaks = metric == kMemoryMetric && pod.peak_minute >= from && pod.peak_minute < to;
      if (to - from == kChunkMinutes && !peaks) {
        add(track.chunks[from / kChunkMinutes]);
        continue;
      }
      std::vector<Sample> own(track.samples.begin() + from, track.samples.begin() + to);
      if (peaks) own[pod.peak_minute - from].value = pod.peak;
      add(encode_chunk(own));
    }
  }

  const Giant& giant_;
  std::vector<Profile> profiles_;
};

}  // namespace

StandIn::Handler prometheus_of(const Giant& giant) {
  return [metrics = std::make_shared<Metrics>(giant)](const SeenRequest& request) {
    return metrics->answer(request);
  };
}

}  // namespace snug::testbed
