#pragma once

#include <string>
#include <string_view>

namespace snug {

// A repository's address with no user, password, query or fragment. Empty if the host cannot be
// told from the login.
std::string without_login(std::string_view address);

}  // namespace snug
