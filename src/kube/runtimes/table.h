#pragma once

#include <concepts>
#include <span>
#include <string_view>
#include <vector>

#include "kube/runtimes/memory.h"

namespace snug {

// What a number with no suffix counts. Suffixes are binary, in either case.
enum class SizeUnit : std::uint8_t {
  kBytes,
  kMebibytes,
  kGibibytes,
  kPages,       // Of 8Ki.
  kRedisBytes,  // "1g" is decimal, and "1gb" binary.
  kHexBytes,
  kPercent,
  kHexPercent,
  kFraction,  // 4 is 25%.
};

// Stands for any flag that only looks like a size, as --cache-size=3G does.
constexpr std::string_view kSizeFlag = "size flag";

// A name, or a pattern for names in which '*' at either end stands for any text. Every container is
// tried against every row, so it notes which letters it has: that rules out most patterns at once.
struct Word {
  std::string_view text;
  std::uint64_t letters = 0;

  // Implicit, so that a list of them can be written as literals.
  constexpr Word(const std::convertible_to<std::string_view> auto& written) : text(written) {
    for (const char letter : text) letters |= letter == '*' ? 0 : 1ULL << (letter & 63);
  }
  bool fits(std::string_view name) const;
};

inline bool fits_any(std::span<const Word> patterns, const Word& name) {
  for (const Word& pattern : patterns) {
    if ((pattern.letters & ~name.letters) == 0 && pattern.fits(name.text)) return true;
  }
  return false;
}

// One memory setting of a runtime. Most need only the first three fields.
struct RuntimeOption {
  std::string_view name;  // For messages.
  SizeUnit unit = SizeUnit::kBytes;
  // Flags without their "--", variables, and keys of a file or of an operator's resource. In one
  // that starts with a small letter, '_' and '-' are the same.
  std::vector<std::string_view> spellings;
  MemorySetting::Use use = MemorySetting::Use::kPool;
  // The memory that it sizes: empty for the main part, such as the heap. Parts add up. Options of
  // one part are alternatives, and a size outranks a share.
  std::string_view part;
  bool assumed = false;  // The true size may be smaller, so it never raises a number.
};

// A row of table.cc. Only `name` and `options` are needed.
struct Runtime {
  std::string_view name;     // As in a sentence: "the JVM".
  std::string_view runs_on;  // The runtime whose options it takes, if not its own.

  // Any of these shows that a container runs it.
  std::vector<Word> images;            // The last part of the name, without the tag.
  std::vector<Word> programs;          // In the command.
  std::vector<Word> variables;         // That are set.
  std::vector<Word> option_variables;  // That hold its flags, among those named like *_OPTS.

  // What only hints at it: the name of a team's own image or of the container, or a port. Its files
  // are then searched, and no default is assumed.
  std::vector<Word> hints;

  // Other containers name a server's settings too: its clients, and the programs that set it up. So
  // a setting is only assumed unless the image or the command shows the server.
  bool is_server = false;
  std::vector<std::string_view> clients;
  std::vector<Word> config_mounts;  // Where its files are: a mount's path or its source's name.

  std::vector<RuntimeOption> options;
  // Spellings that another row or program has too, such as "-m". Alone they show nothing.
  std::vector<std::string_view> common_spellings;
  std::vector<MemorySetting> defaults;  // What it takes where nothing sets the main part.

  std::string_view family() const { return runs_on.empty() ? name : runs_on; }
};

const std::vector<Runtime>& runtimes();

}  // namespace snug
