#include "cli/own_results.h"

#include <algorithm>
#include <cstdio>
#include <string_view>

#include "base/os/files.h"
#include "base/text.h"

namespace snug {
namespace {

constexpr std::size_t kHeadBytes = 1024;

// JSON, YAML, a baseline, and the objects of `defaults`.
constexpr std::string_view kStarts[] = {"{\n  \"schema\": 1,\n", "schema: 1\n",
                                        "{\"snug_baseline\"",
                                        "# Admission objects for the defaults in "};
// A page, and SARIF.
constexpr std::string_view kMarks[] = {" · snug</title>", "sarif-2.1.0.json\""};

}  // namespace

bool is_own_result(const std::string& path) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) return false;
  std::string head(kHeadBytes, '\0');
  head.resize(std::fread(head.data(), 1, head.size(), file.get()));
  return head.empty() ||
         std::ranges::any_of(kStarts, [&](auto start) { return head.starts_with(start); }) ||
         std::ranges::any_of(kMarks, [&](auto mark) { return contains(head, mark); });
}

}  // namespace snug
