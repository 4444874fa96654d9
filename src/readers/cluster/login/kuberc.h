#pragma once

#include <optional>
#include <string>

namespace snug {

// Why the user's kuberc forbids this credential plugin, as kubectl 1.35 and later would. Throws
// Error for a policy that kubectl would refuse too.
std::optional<std::string> why_plugin_is_forbidden(const std::string& command);

}  // namespace snug
