#include "kube/flaws.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace snug {
namespace {

bool is_side(std::string_view key) { return key == "requests" || key == "limits"; }

// The name that `key` is a slip for, if any.
std::optional<std::string> slip_for(const std::string& key, const std::vector<std::string>& names) {
  const std::string typed = lower(key);
  auto near = has(names, typed) ? typed : closest(typed, names);
  if (!near || near->front() != typed.front()) return std::nullopt;
  return near;
}

// Whether it looks like a block or a part of one, whatever its key is.
bool holds_amounts(const Doc& map) {
  return std::ranges::any_of(map, [](const Doc& entry) {
    return is_one_of(lower(entry.key()),
                     {"requests", "request", "limits", "limit", "cpu", "memory"});
  });
}

struct Parts {
  std::string number;
  std::string unit;
};

Parts parts_of(std::string_view text) {
  const std::string_view number = text.substr(0, text.find_first_not_of("0123456789.,"));
  return {std::string(number), std::string(trim(text.substr(number.size())))};
}

std::optional<std::string> likely_unit(const std::string& typed, Resource which) {
  const std::string unit = lower(typed);
  if (which == Resource::kCpu) {
    if (is_one_of(unit, {"", "c", "core", "cores", "cpu", "cpus", "vcpu", "vcpus"})) return "";
    return unit.starts_with('m') ? std::optional("m") : std::nullopt;
  }
  if (is_one_of(unit, {"", "b"})) return "";
  if (!contains("kmgt", unit.substr(0, 1))) return std::nullopt;
  return std::string{static_cast<char>(std::toupper(unit[0])), 'i'};
}

std::optional<std::string> likely_quantity(std::string_view text, Resource which) {
  auto [number, unit] = parts_of(text);
  // "1,024" groups thousands, and "0,5" is a fraction.
  const auto comma = number.find(',');
  if (comma != std::string::npos && number.size() - comma == 4 && !number.starts_with('0')) {
    std::erase(number, ',');
  }
  std::ranges::replace(number, ',', '.');
  const auto meant = likely_unit(unit, which);
  if (!meant || !parse_amount(which, number + *meant)) return std::nullopt;
  return number + *meant;
}

std::optional<std::string> why_too_little_memory(std::string_view text, Bytes amount) {
  const auto [number, unit] = parts_of(text);
  if (amount == 0 || amount >= kMi) return std::nullopt;
  // Nobody means "2Mi" by 2, or "512Gi" by 512.
  const bool means_gibibytes = unit.empty() && parse_number(number) < 16;
  return fmt::format("`{}` is {}{}. Write `{}{}`.", excerpt(text), count_of(amount, "byte"),
                     unit == "m" ? ", because `m` means thousandths" : "", number,
                     means_gibibytes ? "Gi" : "Mi");
}

std::optional<std::string> why_odd_cpu(std::string_view text, Millicores amount, const Doc& block) {
  const auto [number, unit] = parts_of(text);
  if (unit == "m" && parse_number(number) < 1 && amount > 0) {
    return fmt::format("`{}` is under one millicore. Write `{}` for cores.", excerpt(text), number);
  }
  const std::int64_t cores = amount / kCore;
  if (cores < 50 || unit == "m") return std::nullopt;
  // A container that really fills a large machine has the memory to go with it.
  const Amount memory = std::max(parse_units(block.at_path("requests.memory").text()),
                                 parse_units(block.at_path("limits.memory").text()));
  const bool plausible =
      cores >= 100 ? memory >= cores * 256 * kMi : !memory || memory >= cores * 32 * kMi;
  if (plausible) return std::nullopt;
  if (is_one_of(unit, {"G", "Gi"})) {
    return fmt::format("`{}` has a unit of memory. Write CPU like `250m` or `2`.", excerpt(text));
  }
  return fmt::format("`{}` is {} cores. Write `{}m` for millicores.", excerpt(text), cores,
                     unit.starts_with('M') ? number : std::to_string(cores));
}

struct FlawFinder {
  const ObjectContext& context;
  std::vector<Flaw>& flaws;

  void check_holder(const Doc& holder) {
    for (const Doc& entry : holder) {
      const std::string& key = entry.key();
      if (key == "resources") {
        check_block(entry);
      } else if (is_one_of(key, {"cpu", "memory"})) {
        misplaced(entry, fmt::format("`{}` is outside `resources`. Put it under "
                                     "`resources.requests` or `resources.limits`.",
                                     key));
      } else if (holds_amounts(entry)) {
        check_stray_block(entry);
      } else if (!is_one_of(key, {"containers", "initContainers", "ephemeralContainers"})) {
        check_too_deep(entry, key);
        if (!entry.is_list()) continue;
        for (const Doc& item : entry) check_too_deep(item, key);
      }
    }
  }

  void check_stray(const Doc& map, std::string_view place) {
    for (const Doc& entry : map) {
      if (entry.is_null() || !(entry.key() == "resources" || is_side(entry.key()))) continue;
      misplaced(entry,
                fmt::format("`{}` is on {}, where it sets nothing. Move it into a container, "
                            "as `resources{}` beside `name` and `image`.",
                            entry.key(), place, is_side(entry.key()) ? "." + entry.key() : ""));
    }
  }

  void misplaced(const Doc& at, std::string message) {
    flaws.push_back({Flaw::Kind::kMisplaced, {}, context.origin_of(at), std::move(message)});
  }

  void misspelt(const Doc& entry, std::string_view meant) {
    misplaced(entry, fmt::format("`{}` is not a key that Kubernetes knows here. Write `{}`.",
                                 excerpt(entry.key()), meant));
  }

  void check_stray_block(const Doc& entry) {
    if (entry.key().empty()) return;
    if (slip_for(entry.key(), {"resources"})) return misspelt(entry, "resources");
    if (const auto side = slip_for(entry.key(), {"requests", "limits"})) {
      misplaced(entry, fmt::format("`{}` is outside `resources`. Write it as `resources.{}`.",
                                   excerpt(entry.key()), *side));
    }
  }

  void check_too_deep(const Doc& map, std::string_view parent) {
    const Doc& block = map["resources"];
    if (!holds_amounts(block)) return;
    misplaced(block, fmt::format("`resources` is inside `{}`, where it sets nothing. Indent it as "
                                 "far as the container's `name` and `image`.",
                                 excerpt(parent)));
  }

  bool require_map(const Doc& doc, std::string_view example) {
    if (doc.is_map() || doc.is_null()) return true;
    misplaced(doc, fmt::format("`{}` is {}, and must be a map. Write it like `{}: {}`.", doc.key(),
                               doc.is_list() ? "a list" : "a single value", doc.key(), example));
    return false;
  }

  void check_block(const Doc& block) {
    if (!require_map(block, "{requests: {cpu: 100m}}")) return;
    for (const Doc& entry : block) {
      const std::string& key = entry.key();
      if (is_side(key)) {
        check_side(entry, block);
      } else if (key == "claims" || key.empty() || entry.is_null()) {
        continue;
      } else if (const auto side = slip_for(key, {"requests", "limits"})) {
        misspelt(entry, *side);
      } else if (key == "resources") {
        misplaced(entry, "`resources` is inside `resources`. Remove one of the two.");
      } else {
        misplaced(entry, fmt::format("`{0}` is directly under `resources`. Write it as "
                                     "`resources.requests.{0}` or `resources.limits.{0}`.",
                                     excerpt(key)));
      }
    }
  }

  void check_side(const Doc& side, const Doc& block) {
    if (!require_map(side, "{cpu: 100m, memory: 128Mi}")) return;
    for (const Doc& entry : side) {
      const std::string& key = entry.key();
      if (is_side(key)) {
        misplaced(entry, fmt::format("`{0}` is inside `{1}`. Indent it as far as `{1}`.", key,
                                     side.key()));
      } else if (entry.is_null() || key.empty()) {
        continue;
      } else if (key == "cpu" || key == "memory") {
        check_amount(entry, side, block);
      } else if (key == "ephemeral-storage" || key.starts_with("hugepages-") ||
                 contains(key, "/")) {
        check_valid(entry, side, std::nullopt);
      } else {
        check_name(entry);
      }
    }
  }

  void check_name(const Doc& entry) {
    const std::string typed = lower(entry.key());
    if (is_one_of(typed, {"mem", "ram"})) return misspelt(entry, "memory");
    if (is_one_of(typed, {"cores", "vcpu"})) return misspelt(entry, "cpu");
    if (is_one_of(typed, {"storage", "disk"})) return misspelt(entry, "ephemeral-storage");
    if (const auto meant = slip_for(typed, {"cpu", "memory", "ephemeral-storage"})) {
      return misspelt(entry, *meant);
    }
    misplaced(entry, fmt::format("`{}` is not a resource. Write `cpu`, `memory`, "
                                 "`ephemeral-storage` or a name such as `nvidia.com/gpu`.",
                                 excerpt(entry.key())));
  }

  void add_quantity(Flaw::Kind kind, const Doc& entry, const Doc& side,
                    std::optional<Resource> which, const std::string& problem) {
    const bool is_limit = side.key() == "limits";
    flaws.push_back({kind, which ? std::optional(ValueName{*which, is_limit}) : std::nullopt,
                     context.origin_of(entry),
                     fmt::format("The {} {} {}", which ? name_of(*which) : excerpt(entry.key()),
                                 is_limit ? "limit" : "request", problem)});
  }

  bool check_valid(const Doc& entry, const Doc& side, std::optional<Resource> which) {
    const auto problem = why_invalid(entry, which.value_or(Resource::kMemory));
    if (problem) add_quantity(Flaw::Kind::kInvalid, entry, side, which, *problem);
    return !problem;
  }

  void check_amount(const Doc& entry, const Doc& side, const Doc& block) {
    const Resource which = entry.key() == "cpu" ? Resource::kCpu : Resource::kMemory;
    if (!check_valid(entry, side, which)) return;
    const std::string_view text = trim(entry.text());
    const std::int64_t amount = parse_amount(which, text).value_or(0);
    const auto problem = which == Resource::kCpu ? why_odd_cpu(text, amount, block)
                                                 : why_too_little_memory(text, amount);
    if (problem) add_quantity(Flaw::Kind::kSuspicious, entry, side, which, *problem);
  }
};

}  // namespace

std::vector<Flaw> find_flaws(const Doc& holder, const ObjectContext& context) {
  std::vector<Flaw> flaws;
  FlawFinder{context, flaws}.check_holder(holder);
  return flaws;
}

void find_stray_resources(const Doc& map, std::string_view place, const ObjectContext& context,
                          std::vector<Flaw>& flaws) {
  FlawFinder{context, flaws}.check_stray(map, place);
}

std::optional<std::string> why_invalid(const Doc& value, Resource which) {
  const std::string_view text = trim(value.text());
  const Amount amount = parse_amount(which, text);
  if (amount >= 0) return std::nullopt;
  if (amount) {
    return fmt::format("`{}` is negative, so the API server refuses it. Write `{}`.", excerpt(text),
                       excerpt(text.substr(1)));
  }
  const auto meant = likely_quantity(text, which);
  const std::string next_step =
      meant ? fmt::format("Write `{}`", excerpt(*meant))
      : contains(text, "$") || contains(text, "{{")
          ? "Fill in the variable before snug reads the file"
          : fmt::format("Write it like {}",
                        which == Resource::kCpu ? "`250m` or `2`" : "`512Mi` or `2Gi`");
  return fmt::format("{}is not a quantity, so the API server refuses it. {}.",
                     text.empty() ? "" : "`" + excerpt(text) + "` ", next_step);
}

}  // namespace snug
