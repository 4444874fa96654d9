#pragma once

#include <chrono>
#include <cstddef>
#include <map>
#include <mutex>
#include <vector>

namespace snug {

struct ServerLimits {
  std::size_t connections = 256;
  std::size_t head_bytes = 32 << 10;
  // To send a whole head, with any TLS handshake, or to stay idle between requests.
  std::chrono::milliseconds head_time = std::chrono::seconds(10);
  std::chrono::milliseconds reply_time = std::chrono::minutes(2);  // To take a whole reply.
  std::size_t unsent_bytes = 64 << 20;                             // Of all replies together.
};

// Cuts off the clients that take too long. When connections or memory run short it cuts off those
// that have kept the server waiting longest, so that no newcomer is turned away for them. A socket
// is only shut down here, and its owner closes it. Safe from any thread.
class Connections {
 public:
  explicit Connections(const ServerLimits& limits) : limits_(limits) {}

  void opened(int socket);
  void awaits_request(int socket) { enter(socket, Phase::kReading); }
  void got_request(int socket) { enter(socket, Phase::kWorking); }
  void sends(int socket, std::size_t bytes);
  // Before its number can be given to another.
  void closed(int socket);

  void cut_overdue();

 private:
  using Clock = std::chrono::steady_clock;

  enum class Phase : std::uint8_t { kReading, kSending, kWorking };
  struct Client {
    Phase phase;
    Clock::time_point since;
    std::size_t bytes = 0;
  };

  void enter(int socket, Phase phase, std::size_t bytes = 0);
  // Those that the server waits for, but for this one. The first is the first to go.
  std::vector<int> laggards(int except) const;
  void cut(int socket);

  ServerLimits limits_;
  std::recursive_mutex mutex_;
  std::map<int, Client> clients_;
};

}  // namespace snug
