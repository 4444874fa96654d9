#include "base/http/json_body.h"

#include <algorithm>
#include <cstdint>
#include "base/text.h"

namespace snug {
namespace {

constexpr std::size_t kMaxJsonBytes = std::size_t{1} << 30;

// A cut may fall just after an inner object, so the last byte alone does not tell.
bool is_cut_short(std::string_view json) {
  if (!json.ends_with('}')) return true;
  // Counting is much faster than following the strings, and settles nearly every reply.
  if (std::ranges::count(json, '{') == std::ranges::count(json, '}')) return false;
  std::int64_t depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < json.size(); ++i) {
    if (json[i] == '\\') {
      ++i;
    } else if (json[i] == '"') {
      in_string = !in_string;
    } else if (!in_string && (json[i] == '{' || json[i] == '}')) {
      depth += json[i] == '{' ? 1 : -1;
    }
  }
  return depth > 0;
}

}  // namespace

void JsonBody::receive(std::string_view bytes) {
  if (text.size() + bytes.size() > kMaxJsonBytes) {
    throw Error("a server sent a reply of over 1 GiB", "Read fewer namespaces at a time with -n");
  }
  text += bytes;
}

void JsonBody::finish() {
  const std::string_view body = trim(text);
  if (body.empty()) throw DamagedReply("it is empty");
  if (body.starts_with('{') && is_cut_short(body)) throw DamagedReply("the JSON is cut short");
}

}  // namespace snug
