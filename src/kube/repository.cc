#include "kube/repository.h"

namespace snug {

std::string without_login(std::string_view address) {
  constexpr auto kNone = std::string_view::npos;
  const std::size_t mark = address.find("://");
  const bool has_scheme = mark != kNone && mark < address.find_first_of("@?#");
  const std::size_t start = has_scheme ? mark + 3 : 0;
  std::string_view rest = address.substr(start);
  // The last one, because a password may itself hold "/" or "@".
  if (const std::size_t at = rest.rfind('@'); at != kNone) {
    if (rest.find_first_of("?#") < at) return {};
    rest.remove_prefix(at + 1);
  }
  return std::string(address.substr(0, start)).append(rest.substr(0, rest.find_first_of("?#")));
}

}  // namespace snug
