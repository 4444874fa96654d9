#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/json.h"
#include "base/json_stream.h"
#include "base/parallel.h"
#include "base/text.h"

namespace snug {
namespace {

constexpr std::size_t kLongList = 1000;
constexpr std::size_t kLargeItem = 4096;
constexpr std::size_t kItemsAtOnce = 256;
constexpr std::size_t kJsonPieceBytes = 64 << 10;

using LazyLists = std::map<const Doc*, const LazyList*>;

// Walks a Doc straight into text: a second tree would double the time and memory of a large
// report.
class JsonWriter {
 public:
  explicit JsonWriter(JsonStyle style) : indented_(style == JsonStyle::kIndented) {}
  JsonWriter(const LazyLists& lazy, const OnPiece& on_piece)
      : indented_(true), lazy_(&lazy), on_piece_(&on_piece) {}

  void write(const Doc& doc, int depth) {
    if (doc.is_list() && lazy_ != nullptr && lazy_->contains(&doc)) {
      write_lazy(*lazy_->at(&doc), depth);
    } else if (doc.is_map() || doc.is_list()) {
      write_children(doc.children(), doc.is_map(), depth);
    } else if (doc.is_null()) {
      text_ += "null";
    } else if (doc.type() == Doc::Type::kBool) {
      text_ += doc.is_true() ? "true" : "false";
    } else if (doc.type() == Doc::Type::kString || !write_number(doc)) {
      write_string(doc.text());
    }
  }

  template <typename Children>
  void write_children(const Children& children, bool is_map, int depth) {
    text_ += is_map ? '{' : '[';
    bool first = true;
    for (const Doc& child : children) {
      const std::size_t start = text_.size();
      if (!first) text_ += ',';
      break_line(depth + 1);
      if (is_map) {
        write_string(child.key());
        text_ += indented_ ? ": " : ":";
      }
      write(child, depth + 1);
      hand_over();
      // The items of a long list are alike, so the first tells how much room all need.
      if (std::exchange(first, false) && !is_map && on_piece_ == nullptr &&
          children.size() > kLongList) {
        text_.reserve(start + std::min(text_.size() - start, kLargeItem) * children.size() * 3 / 2);
      }
    }
    if (!first) break_line(depth);
    text_ += is_map ? '}' : ']';
  }

  std::string finish() {
    break_line(0);
    return std::move(text_);
  }

 private:
  void write_lazy(const LazyList& list, int depth) {
    text_ += '[';
    for (std::size_t first = 0; first < list.size; first += kItemsAtOnce) {
      std::vector<std::string> items(std::min(kItemsAtOnce, list.size - first));
      parallel_for(items.size(), core_count(), [&](std::size_t i) {
        JsonWriter own(JsonStyle::kIndented);
        if (first + i > 0) own.text_ += ',';
        own.break_line(depth + 1);
        own.write(list.item(first + i), depth + 1);
        items[i] = std::move(own.text_);
      });
      for (const std::string& item : items) {
        text_ += item;
        hand_over();
      }
    }
    if (list.size > 0) break_line(depth);
    text_ += ']';
  }

  void hand_over() {
    if (on_piece_ == nullptr || text_.size() < kJsonPieceBytes) return;
    (*on_piece_)(text_);
    text_.clear();
  }

  void break_line(int depth) {
    if (!indented_) return;
    text_ += '\n';
    text_.append(2 * static_cast<std::size_t>(depth), ' ');
  }

  bool write_number(const Doc& doc) {
    if (const auto integer = doc.integer()) {
      text_ += std::to_string(*integer);
      return true;
    }
    const auto number = doc.number();
    if (!number) return false;
    const std::string digits = fmt::format("{}", *number);
    text_ += digits;
    if (digits.find_first_of(".e") == std::string::npos) text_ += ".0";
    return true;
  }

  void write_string(std::string_view value) {
    static constexpr std::array<bool, 256> kNeedsCare = [] {
      std::array<bool, 256> table{};
      for (int c = 0; c < 256; ++c) table[c] = c < ' ' || c > '~' || c == '"' || c == '\\';
      return table;
    }();
    const auto needs_care = [](unsigned char c) { return kNeedsCare[c]; };
    text_ += '"';
    while (!value.empty()) {
      const std::size_t plain = std::ranges::find_if(value, needs_care) - value.begin();
      text_ += value.substr(0, plain);
      value.remove_prefix(plain);
      if (!value.empty()) write_character(take_character(value));
    }
    text_ += '"';
  }

  void write_character(const Character& character) {
    constexpr std::string_view kEscaped = "\"\\\b\f\n\r\t";
    constexpr std::string_view kLetters = "\"\\bfnrt";
    if (const auto at = kEscaped.find(character.bytes); at != std::string_view::npos) {
      text_ += {'\\', kLetters[at]};
    } else if (character.code < 0) {
      text_ += "\uFFFD";
    } else if (character.code < ' ') {
      text_ += fmt::format("\\u{:04x}", character.code);
    } else {
      text_ += character.bytes;
    }
  }

  bool indented_;
  const LazyLists* lazy_ = nullptr;
  const OnPiece* on_piece_ = nullptr;
  std::string text_;
};

}  // namespace

std::string to_json(const Doc& doc, JsonStyle style) {
  JsonWriter writer(style);
  writer.write(doc, 0);
  return writer.finish();
}

Doc LazyList::whole() const {
  Doc list = Doc::list();
  for (std::size_t i = 0; i < size; ++i) list.push(item(i));
  return list;
}

void stream_json(std::initializer_list<const Doc*> maps, const LazyLists& lazy,
                 const OnPiece& on_piece) {
  std::vector<std::reference_wrapper<const Doc>> entries;
  for (const Doc* map : maps) entries.insert(entries.end(), map->begin(), map->end());
  JsonWriter writer(lazy, on_piece);
  writer.write_children(entries, true, 0);
  on_piece(writer.finish());
}

}  // namespace snug
