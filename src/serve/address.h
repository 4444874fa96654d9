#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace snug {

// An IPv6 address, or an IPv4 one in its mapped form.
struct IpAddress {
  std::array<std::uint8_t, 16> bytes{};

  bool is_v4() const;
  bool is_loopback() const;
  std::string text() const;
  bool operator==(const IpAddress&) const = default;
};

// "10.0.0.1" or "::1". No name is looked up.
std::optional<IpAddress> parse_ip(std::string_view text);

struct Subnet {
  IpAddress first;
  int bits = 128;

  bool contains(const IpAddress& address) const;
};

// "10.0.0.0/8", or one address.
std::optional<Subnet> parse_subnet(std::string_view text);

struct HostAndPort {
  std::string host;  // In lower case, with no brackets.
  std::optional<int> port;
};

// As a Host header has it: "name", "name:80" or "[::1]:80". The host may be empty.
std::optional<HostAndPort> split_host(std::string_view text);

struct ListenAddress {
  IpAddress ip;
  int port = 0;  // 0 takes any free one.

  std::string text() const;  // "[::1]:8080"
};

// HOST:PORT, where the host is an address or localhost. With none, it is every address.
std::optional<ListenAddress> parse_listen_address(std::string_view text);

}  // namespace snug
