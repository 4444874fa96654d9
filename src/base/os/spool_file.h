#pragma once

#include <memory>
#include <string>

#include "base/spool.h"

namespace snug {

// TMPDIR, or else /tmp.
std::string temporary_folder();

// The descriptor of a private file in that folder. It has no name, and so never outlives the
// process. Negative, with errno set, if none can be made.
int open_nameless_file();

// A Spool in such a file, which is made when the first bytes come.
std::shared_ptr<Spool> make_spool_file();

}  // namespace snug
