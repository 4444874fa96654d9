#pragma once

#include <memory>
#include <string>

#include "base/http/streams.h"
#include "cluster/watch/reflector.h"

namespace snug {

// One watch request. It reads a JSON event from each line, and tells the reflector.
class WatchStream : public StreamReceiver {
 public:
  WatchStream(std::shared_ptr<Reflector> reflector, const Reflector::Start& start,
              const WatchTiming& timing, HttpStreams& streams);
  ~WatchStream() override { streams_.close(*this); }
  WatchStream(const WatchStream&) = delete;
  WatchStream& operator=(const WatchStream&) = delete;

  // Looks at the clock, and gives whether the watch goes on.
  bool tend();
  // It was sent in the last second, and has no answer yet.
  bool is_opening() const {
    return !began_ && WatchClock::now() - heard_ < std::chrono::seconds(1);
  }

 private:
  void begin(std::string_view content_type) override;
  void receive(std::string_view bytes) override;
  void finish() override;
  void fail(const HttpError& error, Seconds retry_after) override;

  void read_event(std::string line);
  void end(Remedy remedy, const std::string& cause, Seconds retry_after = 0);

  const std::shared_ptr<Reflector> reflector_;
  const Reflector::Turn turn_;
  const WatchTiming& timing_;
  HttpStreams& streams_;
  std::string line_;  // So far.
  std::optional<WatchClock::time_point> began_;
  WatchClock::time_point heard_ = WatchClock::now();
  bool had_event_ = false;
  bool has_caught_up_ = false;
  bool has_ended_ = false;
};

}  // namespace snug
