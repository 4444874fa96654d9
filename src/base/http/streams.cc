#include "base/http/streams.h"

#include <curl/curl.h>

#include <algorithm>
#include <map>
#include <optional>
#include <thread>
#include <utility>

#include "base/http/faults.h"
#include "base/http/transfer.h"

namespace snug {

struct OpenStream : Receiver {
  OpenStream(HttpRequest asked, StreamReceiver& given)
      : request(std::move(asked)), receiver(given) {}

  void begin(std::string_view content_type) override {
    has_begun = true;
    receiver.begin(content_type);
  }
  void receive(std::string_view bytes) override { receiver.receive(bytes); }
  void finish() override { receiver.finish(); }

  HttpRequest request;
  StreamReceiver& receiver;
  Credentials credentials;
  Transfer transfer;
  CURL* handle = nullptr;
  std::chrono::steady_clock::time_point sent = std::chrono::steady_clock::now();
  bool has_begun = false;
};

struct HttpStreams::State {
  Endpoint endpoint;
  // It owns the connections.
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> multi{nullptr, curl_multi_cleanup};
  std::map<StreamReceiver*, std::unique_ptr<OpenStream>> streams;
  std::optional<Credentials> refused;

  std::unique_ptr<OpenStream> take(StreamReceiver* receiver) {
    auto entry = streams.extract(receiver);
    if (!entry) return nullptr;
    curl_multi_remove_handle(multi.get(), entry.mapped()->handle);
    return std::move(entry.mapped());
  }

  void end(StreamReceiver* receiver, CURLcode code) {
    const auto stream = take(receiver);
    try {
      const Outcome outcome = stream->transfer.finish(code);
      if (outcome.kind == Outcome::Kind::kDone) return;
      if (outcome.status == 401) refused = stream->credentials;
      receiver->fail(error_for(outcome, endpoint, stream->credentials), outcome.retry_after);
    } catch (const Error& error) {
      receiver->fail({0, error.cause(), endpoint.reach_hint}, 0);
    }
  }

  // A request with no answer may be on a dead connection, which libcurl would go on using.
  void reconnect_if_stalled() {
    const auto latest =
        std::chrono::steady_clock::now() - std::chrono::seconds(endpoint.stall_timeout);
    if (std::ranges::all_of(streams, [&](const auto& entry) {
          return entry.second->has_begun || entry.second->sent > latest;
        })) {
      return;
    }
    while (!streams.empty()) end(streams.begin()->first, CURLE_ABORTED_BY_CALLBACK);
    multi.reset();
  }
};

HttpStreams::HttpStreams(Endpoint endpoint)
    : state_(std::make_unique<State>(State{.endpoint = std::move(endpoint)})) {}

HttpStreams::~HttpStreams() {
  while (!state_->streams.empty()) state_->take(state_->streams.begin()->first);
}

void HttpStreams::open(HttpRequest request, StreamReceiver& receiver) {
  const Endpoint& endpoint = state_->endpoint;
  auto stream = std::make_unique<OpenStream>(std::move(request), receiver);
  try {
    const std::optional<Credentials> refused = std::exchange(state_->refused, std::nullopt);
    if (endpoint.login) stream->credentials = endpoint.login(refused ? &*refused : nullptr);
    stream->handle =
        stream->transfer.start_stream(endpoint, stream->credentials, stream->request, *stream);
  } catch (const Error& error) {
    return receiver.fail({0, error.cause(), endpoint.login_hint}, 0);
  }
  stream->sent = std::chrono::steady_clock::now();
  if (!state_->multi) state_->multi.reset(curl_multi_init());
  curl_easy_setopt(stream->handle, CURLOPT_PRIVATE, &receiver);
  curl_multi_add_handle(state_->multi.get(), stream->handle);
  state_->streams[&receiver] = std::move(stream);
}

void HttpStreams::close(StreamReceiver& receiver) { state_->take(&receiver); }

void HttpStreams::run(std::chrono::milliseconds longest_wait) {
  CURLM* multi = state_->multi.get();
  if (multi == nullptr) return std::this_thread::sleep_for(longest_wait);
  int count = 0;
  curl_multi_poll(multi, nullptr, 0, static_cast<int>(longest_wait.count()), nullptr);
  curl_multi_perform(multi, &count);
  while (const CURLMsg* message = curl_multi_info_read(multi, &count)) {
    void* receiver = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &receiver);
    state_->end(static_cast<StreamReceiver*>(receiver), message->data.result);
  }
  state_->reconnect_if_stalled();
}

}  // namespace snug
