#pragma once

#include <chrono>
#include <memory>

#include "base/http/http.h"

namespace snug {

// Takes a reply that may go on for minutes. It begins with the headers, and ends with one call of
// `finish` or `fail`. None of its calls may throw, or use the HttpStreams.
class StreamReceiver : public Receiver {
 public:
  // `retry_after` is 0 unless the server said when to come back.
  virtual void fail(const HttpError& error, Seconds retry_after) = 0;
};

// Many open replies of one server, read by one thread. Over HTTP/2 they share a connection. Nothing
// is retried, and once a reply has begun it may be silent for any time.
class HttpStreams {
 public:
  explicit HttpStreams(Endpoint endpoint);
  ~HttpStreams();

  // The receiver must stay until it has ended or is closed.
  void open(HttpRequest request, StreamReceiver& receiver);
  // It gets no more calls. Harmless if it has ended.
  void close(StreamReceiver& receiver);
  // Waits this long at most, and hands over what has come.
  void run(std::chrono::milliseconds longest_wait);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace snug
