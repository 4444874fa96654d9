#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <optional>
#include <span>
#include <string_view>
#include "base/doc.h"
#include "kube/meta.h"
#include "kube/runtimes/table.h"

namespace snug {

struct SpelledOption {
  const Runtime* runtime = nullptr;
  const RuntimeOption* option = nullptr;
};

// The options that are written so. Most words have none.
std::span<const SpelledOption> options_spelled(std::string_view word);

struct Mention {
  std::string spelling;
  std::string value;  // A size or a use of a variable. Empty if it is neither.

  bool operator==(const Mention&) const = default;
};

struct Sizes {
  std::vector<Mention> mentions;       // In order.
  std::string whole;                   // The text itself, if it is a size or a use of a variable.
  std::vector<std::string> variables;  // Those that it uses where flags could stand.
  bool is_blank = false;               // The text is empty, or "off".

  bool operator==(const Sizes&) const = default;
};

// Finds the runtimes' options in a command line, a variable or a file, and keeps nothing else of
// the text, which can hold secrets.
Sizes find_sizes(std::string_view text);

// As a shell or a configuration file would part them, without comments and quotes.
std::vector<std::string_view> words_of(std::string_view text);

// "HEAP" of "$(HEAP)m", "${HEAP:-2}g" or "$HEAP".
struct VariableUse {
  std::string_view name;  // Empty for a shell's arithmetic or command.
  std::string_view fallback;
  std::string_view rest;
};
std::optional<VariableUse> variable_use(std::string_view word);

// Whether a variable of this name may hold flags, as EXTRA_OPTS does.
bool may_hold_flags(std::string_view name);

// Bytes, or for a share the percent. Nothing if the text is no such number.
std::optional<double> parse_size(std::string_view text, SizeUnit unit);

// What a ConfigMap says about memory. Its values are not kept.
struct ConfigMapSizes {
  Meta meta;
  std::map<std::string, Sizes, std::less<>> by_key;
};

// How a container is started, as far as that bears on memory. Values are not kept.
struct Launch {
  enum class From : std::uint8_t { kValue, kConfigMap, kSecret, kMemoryLimit, kMemoryRequest };

  struct Variable {
    std::string name;
    From from = From::kValue;
    Sizes value;
    std::string source;
    std::string key;

    bool operator==(const Variable&) const = default;
  };

  // An entry of `envFrom`, or a mounted volume.
  struct Import {
    From from = From::kConfigMap;
    std::string source;
    std::string prefix;
    std::vector<std::string> keys;  // Empty for all.
    bool is_likely = true;          // Otherwise the files may well be about something else.

    bool operator==(const Import&) const = default;
  };

  std::vector<const Runtime*> by_image;
  std::vector<const Runtime*> by_program;
  std::vector<const Runtime*> by_hint;
  std::vector<const Runtime*> client_of;
  bool has_huge_pages = false;
  Sizes command;
  std::vector<Variable> variables;
  std::vector<Import> imports;
  std::vector<Import> config_files;
  std::vector<MemorySetting> volumes;  // One with no size has neither number.

  bool operator==(const Launch&) const = default;
};

Launch read_launch(const Doc& container, const Doc& pod_volumes);
ConfigMapSizes read_config_map_sizes(const Meta& meta, const Doc& config_map);

// "redis" for "example.org/cache/redis:7".
std::string_view short_image_name(std::string_view image);

// Null for one that was not read.
using FindConfigMap = std::function<const ConfigMapSizes*(const std::string& name)>;

// It asks only for ConfigMaps that can bear on the result.
RuntimeMemory memory_of(const Launch& launch, const FindConfigMap& find_config_map);

}  // namespace snug
