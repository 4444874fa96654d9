#include "serve/connections.h"

#include <sys/socket.h>

#include <algorithm>

namespace snug {

void Connections::opened(int socket) {
  const std::lock_guard lock(mutex_);
  clients_[socket] = {Phase::kReading, Clock::now()};
  if (clients_.size() <= limits_.connections) return;
  // From the larger crowd, so that a flood of one kind spares the other.
  std::vector<int> readers = laggards(socket);
  std::vector<int> senders = readers;
  std::erase_if(readers, [&](int one) { return clients_.at(one).phase != Phase::kReading; });
  std::erase_if(senders, [&](int one) { return clients_.at(one).phase != Phase::kSending; });
  const std::vector<int>& crowd = readers.size() >= senders.size() ? readers : senders;
  cut(crowd.empty() ? socket : crowd.front());
}

void Connections::sends(int socket, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  enter(socket, Phase::kSending, bytes);
  // The largest reply does not count, so that one of any size can be sent.
  std::size_t unsent = 0;
  std::size_t largest = 0;
  for (const auto& [other, client] : clients_) {
    unsent += client.bytes;
    largest = std::max(largest, client.bytes);
  }
  if (unsent - largest <= limits_.unsent_bytes) return;
  for (const int other : laggards(socket)) {
    const std::size_t held = clients_.at(other).bytes;
    if (held == 0 || unsent <= limits_.unsent_bytes + largest) continue;
    unsent -= held;
    cut(other);
  }
}

void Connections::closed(int socket) {
  const std::lock_guard lock(mutex_);
  clients_.erase(socket);
}

void Connections::cut_overdue() {
  const std::lock_guard lock(mutex_);
  for (const int socket : laggards(-1)) {
    const Client& client = clients_.at(socket);
    const auto allowed = client.phase == Phase::kReading ? limits_.head_time : limits_.reply_time;
    if (Clock::now() - client.since > allowed) cut(socket);
  }
}

void Connections::enter(int socket, Phase phase, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto found = clients_.find(socket);
  if (found != clients_.end()) found->second = {phase, Clock::now(), bytes};
}

std::vector<int> Connections::laggards(int except) const {
  std::vector<int> sockets;
  for (const auto& [socket, client] : clients_) {
    if (socket != except && client.phase != Phase::kWorking) sockets.push_back(socket);
  }
  std::ranges::sort(sockets, {}, [&](int socket) { return clients_.at(socket).since; });
  return sockets;
}

void Connections::cut(int socket) {
  // A reset, or the kernel would go on holding what the client has not taken.
  if (clients_.at(socket).phase == Phase::kSending) {
    const linger at_once{1, 0};
    setsockopt(socket, SOL_SOCKET, SO_LINGER, &at_once, sizeof at_once);
  }
  shutdown(socket, SHUT_RDWR);
  clients_.erase(socket);
}

}  // namespace snug
