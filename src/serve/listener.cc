#include "serve/listener.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "base/error.h"

namespace snug {

ListenAddress address_in(const sockaddr* address) {
  if (address->sa_family == AF_INET) {
    const auto* v4 = reinterpret_cast<const sockaddr_in*>(address);
    IpAddress ip = *parse_ip("0.0.0.0");
    std::memcpy(&ip.bytes[ip.bytes.size() - sizeof v4->sin_addr], &v4->sin_addr,
                sizeof v4->sin_addr);
    return {ip, ntohs(v4->sin_port)};
  }
  const auto* v6 = reinterpret_cast<const sockaddr_in6*>(address);
  IpAddress ip;
  std::memcpy(ip.bytes.data(), &v6->sin6_addr, ip.bytes.size());
  return {ip, ntohs(v6->sin6_port)};
}

int listen_at(ListenAddress& at) {
  const bool is_v4 = at.ip.is_v4();
  const int socket = ::socket(is_v4 ? AF_INET : AF_INET6, SOCK_STREAM, 0);
  if (socket < 0 && errno == EAFNOSUPPORT && at.ip == IpAddress{}) {
    at.ip = *parse_ip("0.0.0.0");
    return listen_at(at);
  }
  sockaddr_in v4{.sin_family = AF_INET, .sin_port = htons(at.port)};
  sockaddr_in6 v6{.sin6_family = AF_INET6, .sin6_port = htons(at.port)};
  inet_pton(AF_INET, at.ip.text().c_str(), &v4.sin_addr);
  inet_pton(AF_INET6, at.ip.text().c_str(), &v6.sin6_addr);
  sockaddr* address = is_v4 ? reinterpret_cast<sockaddr*>(&v4) : reinterpret_cast<sockaddr*>(&v6);
  socklen_t size = is_v4 ? sizeof v4 : sizeof v6;
  if (socket >= 0) {
    const int on = 1;
    const int off = 0;
    fcntl(socket, F_SETFD, FD_CLOEXEC);
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    if (!is_v4) setsockopt(socket, IPPROTO_IPV6, IPV6_V6ONLY, &off, sizeof off);
  }
  if (socket < 0 || bind(socket, address, size) != 0 || listen(socket, SOMAXCONN) != 0 ||
      getsockname(socket, address, &size) != 0) {
    const std::string why = std::strerror(errno);
    if (socket >= 0) close(socket);
    throw Error(fmt::format("cannot listen on {}: {}", at.text(), why),
                "Choose another address or port with --listen");
  }
  at.port = address_in(address).port;
  return socket;
}

}  // namespace snug
