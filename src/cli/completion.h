#pragma once

#include <span>
#include <string>

namespace snug {

// What the last of `words`, which may be empty, can become. The reply is in the form that kubectl
// wants of a plugin: a line for each candidate, with any description after a tab, and then ":0" if
// file names fit here or ":4" if they do not. It reads no file and contacts no server.
std::string completion_reply(std::span<const std::string> words);

}  // namespace snug
