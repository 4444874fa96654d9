#pragma once

#include <stdexcept>
#include <string_view>

// Each target takes any bytes, and throws if snug breaks a promise about them.
namespace snug::fuzz {

void hcl_syntax(std::string_view input);
void quantity(std::string_view input);
void remote_read(std::string_view input);
void usage_csv(std::string_view input);
void snapshot_file(std::string_view input);
void yaml_edit(std::string_view input);

struct Target {
  std::string_view name;  // Of its folder in seeds/.
  void (*run)(std::string_view input);
};

constexpr Target kTargets[] = {{"hcl", hcl_syntax},          {"quantity", quantity},
                               {"remote_read", remote_read}, {"usage_csv", usage_csv},
                               {"snapshot", snapshot_file},  {"yaml_edit", yaml_edit}};

inline void promise(bool kept, const char* what) {
  if (!kept) throw std::logic_error(what);
}

}  // namespace snug::fuzz
