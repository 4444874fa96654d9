#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

// Every call that differs between Linux and macOS.
namespace snug {

// Gives memory that was freed back to the system.
void release_free_memory();

// This process's environment, as NAME=value, up to a null pointer.
char** environment_entries();

// A pipe that a started program does not inherit. False, with errno set, if there is none to be
// had.
bool open_pipe(std::array<int, 2>& ends);

// When a file's content or attributes last changed, in Unix nanoseconds. Nothing if it is absent.
std::optional<std::int64_t> last_change_ns(const std::string& path);

// Gives an open file exactly the extended attributes of the file at `path`, its ACL among them.
// False, with errno set, if one could not be copied or removed.
bool copy_attributes(const std::string& path, int descriptor);

}  // namespace snug
