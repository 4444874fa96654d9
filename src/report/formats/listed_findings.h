#pragma once

#include <string>

#include "report/report.h"

// For the formats that list findings alone. They read the entries of the document's `findings[]`.
namespace snug {

// Throws Error if the report is of a command that has none.
const Doc& listed_findings(const Report& report, std::string_view format);

// False if a read failed.
bool is_complete(const Report& report);

// "Deployment shop/api, container main".
std::string object_name(const Doc& finding);
// That, what is wrong, why it matters and how to fix it.
std::string whole_text(const Doc& finding);
// Without a leading "./". Empty for a cluster's object and for standard input.
std::string file_of(const Doc& finding);

}  // namespace snug
