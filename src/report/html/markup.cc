#include "report/html/markup.h"

#include <fmt/format.h>
#include <zlib.h>

#include <new>

#include "base/json.h"
#include "base/text.h"

namespace snug::html {
namespace {

std::string deflated(std::string_view text) {
  uLongf size = compressBound(text.size());
  std::string bytes(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(bytes.data()), &size,
               reinterpret_cast<const Bytef*>(text.data()), text.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  bytes.resize(size);
  return bytes;
}

// A script element ends at "</script", and "<!--" can keep it open.
std::string safe_in_script(std::string_view json) {
  std::string safe;
  for (const char c : json) {
    if (c == '/' && safe.ends_with('<')) safe += '\\';
    if (c == '!' && safe.ends_with('<')) {
      safe += "\\u0021";
    } else {
      safe += c;
    }
  }
  return safe;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string clean = printable(text);
  constexpr std::string_view kSpecial = "&<>\"'";
  if (clean.find_first_of(kSpecial) == std::string::npos) return clean;
  std::string markup;
  for (const char c : clean) {
    constexpr std::string_view kEntities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    const std::size_t at = kSpecial.find(c);
    markup += at == std::string_view::npos ? std::string_view(&c, 1) : kEntities[at];
  }
  return markup;
}

std::string_view class_of(Tone tone) {
  constexpr std::string_view kClasses[] = {"", "dim", "strong", "good", "caution", "danger"};
  return kClasses[static_cast<int>(tone)];
}

std::string element(std::string_view tag, std::string_view classes, std::string_view inner) {
  classes = trim(classes);
  if (classes.empty()) return fmt::format("<{0}>{1}</{0}>", tag, inner);
  return fmt::format("<{0} class='{1}'>{2}</{0}>", tag, classes, inner);
}

std::string text_element(std::string_view tag, std::string_view classes, std::string_view text) {
  return element(tag, classes, escaped(text));
}

std::string part(std::string_view name, std::string_view inner) {
  return fmt::format("<div data-part='{}'>{}</div>", name, inner);
}

std::string value_of(const Cell& cell) {
  if (!cell.before.empty()) {
    return element("span", "was", escaped(cell.before) + " →") + " " +
           text_element("b", class_of(cell.tone), cell.words(true));
  }
  if (cell.tone == Tone::kPlain || cell.text.empty()) return escaped(cell.words(true));
  return text_element("span", class_of(cell.tone), cell.words(true));
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

std::string data_element(std::string_view name, const Doc& data, std::size_t plain_bytes) {
  const std::string json = to_json(data, JsonStyle::kCompact);
  const bool is_plain = json.size() <= plain_bytes;
  return fmt::format("<script type='application/{}' class='{}'>{}</script>\n",
                     is_plain ? "json" : "zlib", name,
                     is_plain ? safe_in_script(json) : encode_base64(deflated(json)));
}

}  // namespace snug::html
