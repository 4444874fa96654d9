// From how a container is started to what it may use: variables are followed to their values, and
// each runtime's options are weighed against each other.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <set>
#include <utility>

#include "base/text.h"
#include "kube/runtimes/launch.h"

namespace snug {
namespace {

using From = Launch::From;
using Use = MemorySetting::Use;

// Variables can name each other in a circle.
constexpr int kDeepestVariable = 4;
// More is a way to say "no bound", or a number in another unit.
constexpr double kLargestSize = 4096.0 * kGi;

std::string source_in_words(From from, const std::string& name) {
  return from == From::kSecret
             ? fmt::format("the Secret {}, which snug never reads", excerpt(name))
             : fmt::format("the ConfigMap {}, which snug could not read", excerpt(name));
}

bool takes_at_start(const Runtime& runtime) {
  return std::ranges::count(runtime.options, Use::kAtStart, &RuntimeOption::use) > 0;
}

// A start script that snug does not know may turn such a variable into a heap.
std::optional<MemorySetting> guess_from(const std::string& name, const std::string& value) {
  static constexpr Word kLargest[] = {"*HEAP*",   "*XMX*",       "*XMS*",          "*MAX_MEM*",
                                      "*MAXMEM*", "*MEM_LIMIT*", "*MEMORY_LIMIT*", "*MEMORY"};
  static constexpr Word kFirst[] = {"*XMS*", "*MIN_HEAP*", "*HEAP_MIN*", "*INITIAL_HEAP*",
                                    "*HEAP_SIZE"};
  if (value.empty() || !fits_any(kLargest, name) || contains(name, "PERCENT")) return std::nullopt;
  auto size = parse_size(value, SizeUnit::kMebibytes);
  if (size > kLargestSize) size = parse_size(value, SizeUnit::kBytes);
  // A small number is a switch or a count.
  if (!size || *size < 32 * kMi || *size > kLargestSize) return std::nullopt;
  const bool at_start = fits_any(kFirst, name) && !contains(name, "MAX");
  return MemorySetting{.runtime = excerpt(name),
                       .name = "value",
                       .use = at_start ? Use::kAtStart : Use::kPool,
                       .bytes = std::llround(*size),
                       .assumed = true,
                       .shared = true};
}

class Resolver {
 public:
  Resolver(const Launch& launch, const FindConfigMap& find_config_map)
      : launch_(launch), find_config_map_(find_config_map) {}

  RuntimeMemory resolve() {
    for (const auto* list : {&launch_.by_image, &launch_.by_program}) {
      for (const Runtime* runtime : *list) running_.insert({runtime->name, runtime->family()});
    }
    named_ = running_;
    gather_environment();
    read(launch_.command, Place::kCommand, false);
    for (const auto& [name, entry] : environment_) read_variable(name, entry);
    for (const Launch::Import& files : launch_.config_files) read_files(files);
    if (!running_.empty()) {
      name_what_is_hidden();
      add_defaults();
    }
    for (auto& [part, found] : found_) made_.settings.push_back(std::move(found.setting));
    std::ranges::move(guessed_, std::back_inserter(made_.settings));
    for (const MemorySetting& volume : launch_.volumes) {
      if (volume.bytes) {
        made_.settings.push_back(volume);
      } else {
        give_up(volume.runtime + " is in memory and has no sizeLimit", false);
      }
    }
    return std::move(made_);
  }

 private:
  enum class Place : std::uint8_t { kCommand, kVariable, kFile, kOtherFile };
  using Part = std::pair<std::string_view, std::string_view>;  // A runtime's family, and its part.

  // One of the two is set.
  struct Entry {
    const Launch::Variable* own = nullptr;
    const Sizes* imported = nullptr;
  };

  // Something unread that could hold any option.
  struct Hiding {
    std::string why;
    Place place;
  };

  struct Found {
    MemorySetting setting;
    Place place = Place::kFile;
  };

  struct Expanded {
    std::string text;  // Empty if it is unknown.
    bool is_limit = false;
  };

  void give_up(std::string why, bool at_start) {
    if (made_.unknown.empty() || (at_start && !made_.start_is_unknown)) {
      made_.unknown = std::move(why);
    }
    made_.start_is_unknown = made_.start_is_unknown || at_start;
  }

  const ConfigMapSizes* open(const Launch::Import& import) const {
    return import.from == From::kConfigMap ? find_config_map_(import.source) : nullptr;
  }

  // A later source outranks an earlier, and `env` outranks `envFrom`.
  void gather_environment() {
    for (const Launch::Import& import : launch_.imports) {
      if (const ConfigMapSizes* map = open(import)) {
        for (const auto& [key, sizes] : map->by_key) {
          environment_[import.prefix + key] = {.imported = &sizes};
        }
        continue;
      }
      const std::string why = "variables come from " + source_in_words(import.from, import.source);
      give_up(why, false);
      hidings_.push_back({why, Place::kVariable});
    }
    for (const Launch::Variable& own : launch_.variables) environment_[own.name] = {.own = &own};
  }

  // Null if it cannot be read.
  const Sizes* value_of(const Entry& entry) const {
    if (entry.own == nullptr) return entry.imported;
    if (entry.own->from == From::kValue) return &entry.own->value;
    const ConfigMapSizes* map = open({entry.own->from, entry.own->source});
    if (map == nullptr) return nullptr;
    const auto found = map->by_key.find(entry.own->key);
    return found == map->by_key.end() ? nullptr : &found->second;
  }

  Expanded expand(std::string_view text, int depth = 0) const {
    const auto use = variable_use(text);
    if (!use) return {std::string(text)};
    const auto entry = environment_.find(use->name);
    Expanded inner{std::string(use->fallback)};
    if (entry != environment_.end()) {
      const Launch::Variable* own = entry->second.own;
      if (own != nullptr && own->from == From::kMemoryLimit) return {.is_limit = true};
      const Sizes* value = depth < kDeepestVariable ? value_of(entry->second) : nullptr;
      inner = value == nullptr ? Expanded{} : expand(value->whole, depth + 1);
    }
    if (!inner.text.empty()) inner.text += use->rest;
    return inner;
  }

  bool is_assumed(const Runtime& runtime, Place place) const {
    // Huge pages do not count against the limit.
    if (place == Place::kOtherFile || launch_.has_huge_pages) return true;
    if (has(launch_.client_of, &runtime)) return !has(launch_.by_program, &runtime);
    if (place == Place::kCommand || named_.contains(runtime.name)) return false;
    return runtime.is_server || !launch_.by_image.empty();
  }

  // Nothing for a size of zero, which means no bound, and for one that is unknown.
  std::optional<MemorySetting> setting_of(const SpelledOption& spelled, const Mention& mention) {
    const auto& [runtime, option] = spelled;
    MemorySetting setting{std::string(runtime->name), std::string(option->name), option->use};
    const Expanded value = expand(mention.value);
    const auto number = value.is_limit ? 100.0 : parse_size(value.text, option->unit);
    const bool is_share = value.is_limit || option->unit == SizeUnit::kPercent ||
                          option->unit == SizeUnit::kHexPercent ||
                          option->unit == SizeUnit::kFraction;
    if (!number || number > (is_share ? 100 : kLargestSize)) {
      give_up(setting.text() + " has a value that snug cannot work out",
              option->use == Use::kAtStart);
      return std::nullopt;
    }
    if (number < 1) return std::nullopt;
    if (is_share) {
      setting.percent_of_limit = number;
    } else {
      setting.bytes = std::llround(*number);
    }
    return setting;
  }

  // Within one text the last option counts.
  void read(const Sizes& sizes, Place place, bool shared) {
    std::map<const RuntimeOption*, std::pair<Part, std::optional<MemorySetting>>> last;
    for (const Mention& mention : sizes.mentions) {
      for (const SpelledOption& spelled : options_spelled(mention.spelling)) {
        const Runtime& runtime = *spelled.runtime;
        const bool is_common = has(runtime.common_spellings, mention.spelling);
        const bool is_doubtful = is_common && !named_.contains(runtime.name);
        if (is_doubtful && !has(launch_.by_hint, &runtime)) continue;
        // In a script or a stray file, "-m" is as likely `mkdir`'s.
        if (is_common && place == Place::kOtherFile) continue;
        if (!runtime.is_server) running_.insert(runtime.name);
        auto setting = setting_of(spelled, mention);
        if (setting) {
          setting->assumed = is_doubtful || spelled.option->assumed || is_assumed(runtime, place);
          setting->shared = shared;
        }
        last[spelled.option] = {Part{runtime.name, spelled.option->part}, std::move(setting)};
      }
    }
    for (const auto& [option, entry] : last) {
      if (entry.second) keep_larger(entry.first, {*entry.second, place});
    }
    for (const std::string& name : sizes.variables) {
      if (place >= Place::kFile || environment_.contains(name)) continue;
      unset_.push_back(excerpt(name) + " is used, and the manifest does not set it");
    }
  }

  // Which of two texts counts depends on the image's start script, so the larger is the safe
  // reading. It is certain only on the command line.
  void keep_larger(const Part& part, const Found& next) {
    const auto rank = [](const MemorySetting& one) {
      // The smaller share needs the larger limit, but the larger takes more at start.
      const double share = one.percent_of_limit.value_or(0);
      return std::pair(one.bytes, one.use == Use::kAtStart ? share : -share);
    };
    Found& known = found_.try_emplace(part, next).first->second;
    if (rank(known.setting) == rank(next.setting)) return;
    // A size outranks a share wherever it stands.
    const bool are_rivals = known.setting.bytes.has_value() == next.setting.bytes.has_value();
    const bool next_is_larger = rank(known.setting) < rank(next.setting);
    const bool smaller_is_certain = !(next_is_larger ? known : next).setting.assumed;
    if (next_is_larger) known = next;
    if (are_rivals && smaller_is_certain && known.place != Place::kCommand)
      known.setting.assumed = true;
  }

  void read_variable(const std::string& name, const Entry& entry) {
    const bool holds_flags = may_hold_flags(name);
    const Runtime* carried = nullptr;
    const Word word = name;
    for (const Runtime& runtime : runtimes()) {
      if (holds_flags && fits_any(runtime.option_variables, word)) carried = &runtime;
      if (carried == &runtime || fits_any(runtime.variables, word)) running_.insert(runtime.name);
    }
    const bool is_inline = entry.own != nullptr && entry.own->from == From::kValue;
    if (!options_spelled(name).empty()) {
      const Sizes* value = value_of(entry);
      if (value != nullptr && value->is_blank) return;
      return read({.mentions = {{name, "$(" + name + ")"}}}, Place::kVariable, !is_inline);
    }
    const bool is_at_hand = is_inline || entry.own == nullptr;
    if (!is_at_hand && !holds_flags && !contains(name, "HEAP")) return;
    if (const Sizes* value = value_of(entry)) {
      if (auto guess = guess_from(name, value->whole)) guessed_.push_back(std::move(*guess));
      read(*value, Place::kVariable, !is_inline);
      const auto use = variable_use(value->whole);
      if (carried != nullptr && use && !environment_.contains(use->name)) {
        give_up(excerpt(name) + " is a variable that is filled in later", takes_at_start(*carried));
      }
    } else if (entry.own->from == From::kSecret || entry.own->from == From::kConfigMap) {
      const std::string why =
          excerpt(name) + " comes from " + source_in_words(entry.own->from, entry.own->source);
      if (carried != nullptr || !holds_flags)
        give_up(why, carried == nullptr || takes_at_start(*carried));
      hidings_.push_back({why, Place::kCommand});
    }
  }

  void read_files(const Launch::Import& files) {
    const ConfigMapSizes* map = open(files);
    if (map == nullptr) {
      std::string why = "files come from " + source_in_words(files.from, files.source);
      if (files.is_likely) {
        hidings_.push_back({std::move(why), Place::kFile});
      } else {
        give_up(std::move(why), false);
      }
      return;
    }
    for (const auto& [key, sizes] : map->by_key) {
      if (!files.keys.empty() && !has(files.keys, key)) continue;
      read(sizes, files.is_likely ? Place::kFile : Place::kOtherFile, true);
    }
  }

  // A runtime whose main setting is nowhere to be seen may well have it in what was not read.
  void name_what_is_hidden() {
    for (const Runtime& runtime : runtimes()) {
      if (!running_.contains(runtime.name) || runtime.options.empty()) continue;
      const bool is_set = found_.contains({runtime.name, ""});
      for (const Hiding& hiding : hidings_) {
        // A server takes a password from its environment, and its sizes from files and flags.
        const bool may_set_it = !is_set && (!runtime.is_server || hiding.place != Place::kVariable);
        give_up(hiding.why, may_set_it && takes_at_start(runtime));
      }
      if (!is_set && !unset_.empty()) give_up(unset_.front(), false);
    }
  }

  void add_defaults() {
    for (const Runtime& runtime : runtimes()) {
      if (!running_.contains(runtime.name) || found_.contains({runtime.family(), ""})) continue;
      std::string_view part;
      for (MemorySetting setting : runtime.defaults) {
        setting.runtime = runtime.name;
        setting.assumed = true;
        found_.try_emplace({runtime.family(), std::exchange(part, "start")},
                           Found{std::move(setting)});
      }
    }
  }

  const Launch& launch_;
  const FindConfigMap& find_config_map_;
  std::map<std::string, Entry, std::less<>> environment_;
  std::set<std::string_view> named_;    // By the image or the command.
  std::set<std::string_view> running_;  // By those, or by a variable or an option.
  std::map<Part, Found> found_;
  std::vector<MemorySetting> guessed_;
  std::vector<Hiding> hidings_;
  std::vector<std::string> unset_;
  RuntimeMemory made_;
};

}  // namespace

RuntimeMemory memory_of(const Launch& launch, const FindConfigMap& find_config_map) {
  return Resolver(launch, find_config_map).resolve();
}

}  // namespace snug
