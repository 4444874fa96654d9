#include "sources/helm/side_effects.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace snug {
namespace {

// Without each number and its unit.
std::string without_numbers(std::string_view text) {
  std::string rest;
  bool is_in_number = false;
  for (const unsigned char letter : text) {
    is_in_number =
        std::isdigit(letter) != 0 || (is_in_number && (std::isalpha(letter) != 0 || letter == '.'));
    if (!is_in_number) rest += static_cast<char>(letter);
  }
  return rest;
}

bool runs_through(const Path& path, std::initializer_list<std::string_view> keys) {
  return std::ranges::any_of(path, [&](const Step& step) { return is_one_of(step.key, keys); });
}

bool is_checksum(const Path& field) {
  if (!runs_through(field, {"annotations", "labels"})) return false;
  const std::string key = lower(field.back().key);
  return contains(key, "checksum") || contains(key, "hash") || contains(key, "sha");
}

bool is_derived(const Doc& object, const Path& field, const Doc& before, const Doc& after) {
  if (runs_through(field, {"env"})) return true;
  if (!before.is_scalar() || !after.is_scalar()) return false;
  if (is_checksum(field)) return true;
  const bool is_text = runs_through(field, {"args", "command", "annotations"}) ||
                       is_one_of(object["kind"].text(), {"ConfigMap", "Secret"});
  const auto plain = [&](const Doc& value) {
    const bool is_encoded = object["kind"].text() == "Secret" && field.front().key == "data";
    return without_numbers(is_encoded ? decode_base64(value.text()).value_or("") : value.text());
  };
  return is_text && plain(before) == plain(after);
}

bool is_same_rest(const Doc& one, const Doc& other) {
  const std::vector<Edit> rest = rest_of_block(one);
  return rest.size() == rest_of_block(other).size() &&
         std::ranges::all_of(rest, [&](const Edit& entry) {
           return value_at(one, entry.path).text() == value_at(other, entry.path).text();
         });
}

// "env[name=GOMEMLIMIT] of app in Deployment web".
std::string title_of_field(const Doc& object, Path field) {
  if (field.empty()) return title_of(object);
  if (field.size() > 1 && field.back().key == "value") field.pop_back();
  std::string container;
  for (std::size_t at = 1; at + 1 < field.size() && container.empty(); ++at) {
    if (!is_one_of(field[at - 1].key, {"containers", "initContainers"})) continue;
    container = field[at].item.value_or("a container") + " in ";
    field.erase(field.begin(), field.begin() + static_cast<std::ptrdiff_t>(at) + 1);
  }
  return printable(fmt::format("{} of {}{}", text_of(field), container, title_of(object)));
}

}  // namespace

std::vector<SideEffect> find_side_effects(const std::vector<ContainerSite>& sites,
                                          const RenderedObjects& expected,
                                          const RenderedObjects& actual) {
  std::multimap<std::string_view, const Path*> blocks;
  for (const ContainerSite& site : sites) blocks.emplace(site.object, &site.block);
  std::vector<SideEffect> effects;
  for (const auto& [id, object] : actual) {
    if (!expected.contains(id)) effects.push_back({.object = id, .title = title_of(*object)});
  }
  for (const auto& entry : expected) {
    const std::string& id = entry.first;
    const Doc& before = *entry.second;
    const Doc& after = object_in(actual, id);
    if (&before == &after) continue;
    const auto [first, last] = blocks.equal_range(id);
    for (const Path& field : differences(before, after)) {
      const auto is_only_in_slots = [&](const auto& block) {
        return starts_with(field, *block.second) &&
               is_same_rest(value_at(before, *block.second), value_at(after, *block.second));
      };
      const Doc& was = value_at(before, field);
      const Doc& is = value_at(after, field);
      if (std::any_of(first, last, is_only_in_slots)) continue;
      // Such as the `maxAllowed: {}` that is left when its values are removed.
      if (was.is_null() && is.is_map() && is_blank(is)) continue;
      effects.push_back({id, field, title_of_field(before, field),
                         is_derived(before, field, was, is), is_checksum(field)});
    }
  }
  return effects;
}

bool has_slot(const RenderedObjects& objects, const ContainerSite& site, const ValueName& slot,
              Amount amount) {
  const Doc& block = value_at(object_in(objects, site.object), site.block);
  if (amount) return read_resources(block)[slot] == amount;
  const Doc* left = find_at(block, path_of(slot));
  const Doc* was = find_at(site.written, path_of(slot));
  return left == nullptr || (was != nullptr && !site.today[slot] && same_value(*was, *left));
}

}  // namespace snug
