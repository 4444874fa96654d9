#pragma once

#include <string>

namespace snug {

// Gives an open file exactly the extended attributes of the file at `path`, its ACL among them.
// False, with errno set, if one could not be copied or removed.
bool copy_attributes(const std::string& path, int descriptor);

}  // namespace snug
