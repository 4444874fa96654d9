#include "cluster/watch/watch_stream.h"

#include <fmt/format.h>

#include <utility>

#include "base/json.h"
#include "base/text.h"

namespace snug {
namespace {

constexpr int kShortestWatchSeconds = 300;
// etcd holds objects of up to 1.5 MiB, and their JSON is a few times that.
constexpr std::size_t kLongestEvent = 32 << 20;

// A watch that is refused, by its HTTP status.
Remedy remedy_for(const HttpError& error) {
  const int status = error.status();
  if (status == 410 || contains(error.cause(), "Too large resource version"))
    return Remedy::kRelist;
  const bool may_pass = status == 0 || status == 401 || status == 408 || status == 429 ||
                        (status >= 500 && status != 501);
  return may_pass ? Remedy::kResume : Remedy::kGiveUp;
}

}  // namespace

WatchStream::WatchStream(std::shared_ptr<Reflector> reflector, const Reflector::Start& start,
                         const WatchTiming& timing, HttpStreams& streams)
    : reflector_(std::move(reflector)), turn_(start.turn), timing_(timing), streams_(streams) {
  const Collection& collection = reflector_->collection();
  const int seconds = kShortestWatchSeconds + Backoff::random_below(kShortestWatchSeconds);
  // It leaves out the field selector of Events. They get no bookmarks, so a watch of a few of them
  // would fall behind etcd's compaction, and each new list has the server read them all.
  streams_.open({.path = collection.resource().path_in(collection.ns),
                 .query = {{"watch", "1"},
                           {"resourceVersion", start.version},
                           {"allowWatchBookmarks", "true"},
                           {"timeoutSeconds", std::to_string(seconds)}},
                 .headers = {"Accept: application/json"},
                 .accept_gzip = false},
                *this);
}

bool WatchStream::tend() {
  const auto now = WatchClock::now();
  if (began_ && now - *began_ >= timing_.catching_up && !std::exchange(has_caught_up_, true)) {
    reflector_->caught_up(turn_);
  }
  if (began_ && now - heard_ > timing_.longest_silence) {
    reflector_->renew(turn_, /*server_was_heard=*/false);
  }
  return reflector_->is_turn(turn_);
}

void WatchStream::begin(std::string_view content_type) {
  if (content_type.starts_with("text/html")) {
    return end(Remedy::kResume, "a watch got a web page (perhaps a login page)");
  }
  began_ = heard_ = WatchClock::now();
  reflector_->opened(turn_);
}

void WatchStream::receive(std::string_view bytes) {
  while (!bytes.empty() && !has_ended_) {
    const std::size_t length = bytes.find('\n');
    line_ += bytes.substr(0, length);
    if (line_.size() > kLongestEvent) return end(Remedy::kRelist, "a watch sent an endless line");
    if (length == std::string_view::npos) return;
    bytes.remove_prefix(length + 1);
    if (std::string line = std::exchange(line_, {}); !trim(line).empty())
      read_event(std::move(line));
  }
}

void WatchStream::read_event(std::string line) {
  heard_ = WatchClock::now();
  try {
    const Doc event = parse_json(std::move(line), "a watch's event");
    const std::string& type = event["type"].text();
    const Doc& object = event["object"];
    if (type == "ERROR") {
      const std::int64_t code = object["code"].integer().value_or(0);
      return end(code == 429 ? Remedy::kResume : Remedy::kRelist,
                 fmt::format("a watch ended with {}: {}", code, excerpt(object["message"].text())),
                 object.at_path("details.retryAfterSeconds").integer().value_or(0));
    }
    if (!is_one_of(type, {"ADDED", "MODIFIED", "DELETED", "BOOKMARK"}) ||
        object.at_path("metadata.resourceVersion").text().empty()) {
      return end(Remedy::kRelist, "a watch sent something that is not an event");
    }
    had_event_ = true;
    reflector_->apply(turn_, type, object);
  } catch (const Error& error) {
    // It may have been a change, and the same line would come again.
    end(Remedy::kRelist, error.cause());
  }
}

void WatchStream::finish() {
  if (has_ended_) return;
  if (!trim(line_).empty())
    return end(Remedy::kResume, "a watch was cut in the middle of an event");
  if (!had_event_ && !has_caught_up_) return end(Remedy::kResume, "a watch ended at once");
  reflector_->renew(turn_, /*server_was_heard=*/true);
}

void WatchStream::fail(const HttpError& error, Seconds retry_after) {
  end(remedy_for(error), error.cause(), retry_after);
}

void WatchStream::end(Remedy remedy, const std::string& cause, Seconds retry_after) {
  has_ended_ = true;
  reflector_->broke(turn_, remedy, cause, retry_after);
}

}  // namespace snug
