#include "support/prometheus.h"

#include <snappy.h>

#include <protozero/pbf_writer.hpp>

#include "base/text.h"

namespace snug::testbed {
namespace {

constexpr std::size_t kWriteRequestBytes = 4 << 20;

// With kAsUsual the caller names the folder, which may hold blocks already.
Arguments storage_flags(Prometheus::Storage storage, const TempFolder& folder) {
  if (storage == Prometheus::Storage::kAsUsual) return {};
  // The head refuses samples that are half a block older than its newest.
  return {"--storage.tsdb.path=" + folder.path("data"), "--storage.tsdb.min-block-duration=20y",
          "--storage.tsdb.max-block-duration=20y", "--storage.tsdb.retention.time=20y"};
}

// Field numbers are those of WriteRequest in Prometheus's prompb/remote.proto.
void append_series(const Series& series, std::string& message) {
  protozero::pbf_writer request(message);
  protozero::pbf_writer written(request, 1);
  for (const auto& [name, value] : series.labels) {
    protozero::pbf_writer label(written, 1);
    label.add_string(1, name);
    label.add_string(2, value);
  }
  for (const auto& [time_ms, value] : series.samples) {
    protozero::pbf_writer sample(written, 2);
    sample.add_double(1, value);
    sample.add_int64(2, time_ms);
  }
}

class Body : public Receiver {
 public:
  void begin(std::string_view /*content_type*/) override { text.clear(); }
  void receive(std::string_view bytes) override { text += bytes; }
  void finish() override {}

  std::string text;
};

}  // namespace

Endpoint endpoint_for(const std::string& origin) {
  const auto url = parse_url(origin, "http");
  if (!url) throw std::invalid_argument(origin + " is not a URL");
  return {.name = "the server", .url = *url, .stall_timeout = 120};
}

std::string download(const std::string& origin, const HttpRequest& request) {
  Body body;
  HttpClient(endpoint_for(origin)).stream(request, body);
  return std::move(body.text);
}

HttpRequest protobuf_request(const std::string& path, const std::string& message) {
  HttpRequest request{
      .path = path,
      .headers = {"Content-Type: application/x-protobuf", "Content-Encoding: snappy"}};
  snappy::Compress(message.data(), message.size(), &request.body);
  return request;
}

Prometheus::Prometheus(const History& history, const Arguments& flags, Storage storage)
    : process_(Arguments{"prometheus", "--config.file=" + folder_.write("prometheus.yml", ""),
                         "--web.listen-address=" + address_, "--web.enable-remote-write-receiver"} +
               storage_flags(storage, folder_) + flags) {
  process_.wait_until_ready([&] { return answers(url(), "/-/ready"); });
  load(history);
}

void Prometheus::load(const History& history) { remote_write(url(), history); }

bool answers(const std::string& origin, const std::string& path) {
  try {
    return !download(origin, {path}).empty();
  } catch (const HttpError&) {
    return false;
  }
}

void remote_write(const std::string& origin, const History& history) {
  std::string message;
  for (const Series& series : history) {
    append_series(series, message);
    if (message.size() >= kWriteRequestBytes || &series == &history.back()) {
      download(origin, protobuf_request("/api/v1/write", std::exchange(message, "")));
    }
  }
}

double Prometheus::own_metric(const std::string& name) const {
  const std::string page = download(url(), {"/metrics"});
  for (const std::string_view line : split(page, '\n')) {
    if (!line.starts_with(name + " ")) continue;
    if (const auto value = parse_number(line.substr(name.size() + 1))) return *value;
  }
  throw std::runtime_error("Prometheus has no metric " + name);
}

}  // namespace snug::testbed
