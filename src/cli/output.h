#pragma once

#include <string>
#include <string_view>

#include "cli/parse.h"
#include "report/format.h"

namespace snug {

// From -o, or else from the extension of --out. Throws Error.
const Format& chosen_format(const Flags& flags);

// Fills in what the command's own default format implies, and refuses a workbook on a terminal.
// Returns the file that it chose for the result, if it did. Throws Error.
std::string settle_output(Invocation& invocation);

// Throws Error if --out names a file that the command reads.
void protect_inputs(const Invocation& invocation);
// The same for one file that no flag names.
void protect_input(const Flags& flags, const std::string& path, const std::string& reader);

// A page has charts, which need the summaries.
inline bool makes_page(const Flags& flags) { return chosen_format(flags).name == "html"; }

// Whether the format is one in which a diff is itself the result.
bool prints_diff(const Flags& flags);

// Throws the Error that `write_report` would give for the format or the path, and writes nothing.
void try_report(const Report& report, const Flags& flags);

// To --out or to standard output.
void write_report(const Report& report, const Flags& flags);

// Throws Error if the write fails, unless the reader has merely left, as `head` does.
void print_result(std::string_view text);

// One line on standard error: "warning: ...".
void print_message(std::string_view label, Tone tone, std::string_view text);

}  // namespace snug
