#include "serve/address.h"

#include <arpa/inet.h>

#include "base/text.h"

namespace snug {
namespace {

constexpr std::size_t kV4Offset = 12;
constexpr int kV4Bits = 32;
constexpr int kV6Bits = 128;
constexpr int kHighestPort = 65535;
constexpr IpAddress kAnyV4 = {{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}};

std::optional<int> number_up_to(std::string_view text, int most) {
  const auto number = is_digits(text) ? parse_integer(text) : std::nullopt;
  return number && *number <= most ? std::optional<int>(*number) : std::nullopt;
}

}  // namespace

bool IpAddress::is_v4() const { return Subnet{kAnyV4, kV6Bits - kV4Bits}.contains(*this); }

bool IpAddress::is_loopback() const {
  return is_v4() ? bytes[kV4Offset] == IN_LOOPBACKNET : *this == parse_ip("::1");
}

std::string IpAddress::text() const {
  char written[INET6_ADDRSTRLEN] = "";
  inet_ntop(is_v4() ? AF_INET : AF_INET6, &bytes[is_v4() ? kV4Offset : 0], written, sizeof written);
  return written;
}

std::optional<IpAddress> parse_ip(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) return std::nullopt;
  const std::string whole(text);
  IpAddress address = kAnyV4;
  if (inet_pton(AF_INET, whole.c_str(), &address.bytes[kV4Offset]) == 1) return address;
  if (inet_pton(AF_INET6, whole.c_str(), address.bytes.data()) == 1) return address;
  return std::nullopt;
}

bool Subnet::contains(const IpAddress& address) const {
  for (int bit = 0; bit < bits; ++bit) {
    const int differing = first.bytes[bit / 8] ^ address.bytes[bit / 8];
    if ((differing & (0x80 >> (bit % 8))) != 0) return false;
  }
  return true;
}

std::optional<Subnet> parse_subnet(std::string_view text) {
  const std::size_t slash = text.find('/');
  const auto first = parse_ip(text.substr(0, slash));
  if (!first) return std::nullopt;
  if (slash == std::string_view::npos) return Subnet{*first};
  const int width = contains(text, ":") ? kV6Bits : kV4Bits;
  const auto bits = number_up_to(text.substr(slash + 1), width);
  if (!bits) return std::nullopt;
  return Subnet{*first, kV6Bits - width + *bits};
}

std::optional<HostAndPort> split_host(std::string_view text) {
  std::string_view host = text.substr(0, text.find(':'));
  std::string_view rest = text.substr(host.size());
  if (text.starts_with('[')) {
    const std::size_t end = text.find(']');
    if (end == std::string_view::npos) return std::nullopt;
    host = text.substr(1, end - 1);
    rest = text.substr(end + 1);
    if (!parse_ip(host)) return std::nullopt;
  }
  if (rest.empty()) return HostAndPort{lower(host)};
  const auto port = number_up_to(rest.substr(1), kHighestPort);
  if (!rest.starts_with(':') || !port) return std::nullopt;
  return HostAndPort{lower(host), port};
}

std::string ListenAddress::text() const {
  return (ip.is_v4() ? ip.text() : "[" + ip.text() + "]") + ":" + std::to_string(port);
}

std::optional<ListenAddress> parse_listen_address(std::string_view text) {
  const auto parts = split_host(text);
  if (!parts || !parts->port) return std::nullopt;
  const std::string& host = parts->host;
  const auto ip = parse_ip(host.empty() ? "::" : host == "localhost" ? "127.0.0.1" : host);
  if (!ip) return std::nullopt;
  return ListenAddress{*ip, *parts->port};
}

}  // namespace snug
