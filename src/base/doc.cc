#include "base/doc.h"

#include <fmt/format.h>

#include <cmath>

#include "base/text.h"

namespace snug {

Doc::Doc(double value) {
  if (std::isfinite(value)) *this = Doc(Type::kNumber, fmt::format("{}", value));
}

Doc Doc::map(std::initializer_list<Entry> entries) {
  Doc made = map();
  made.children_.reserve(entries.size());
  for (const Entry& entry : entries) {
    std::string& key = made.children_.emplace_back(std::move(entry.value)).key_;
    key.clear();
    key.append(entry.key);
  }
  return made;
}

Doc Doc::list(std::initializer_list<Doc> items) {
  Doc made(Type::kList, "");
  made.children_ = items;
  return made;
}

std::optional<std::int64_t> Doc::integer() const { return parse_integer(text_); }

std::optional<double> Doc::number() const { return parse_number(text_); }

std::vector<std::string> Doc::texts() const {
  std::vector<std::string> all;
  all.reserve(children_.size());
  for (const Doc& child : children_) all.push_back(child.text_);
  return all;
}

const Doc* Doc::find(std::string_view key) const {
  if (!is_map()) return nullptr;
  for (const Doc& child : children_) {
    if (child.key_ == key) return &child;
  }
  return nullptr;
}

const Doc& Doc::operator[](std::string_view key) const {
  static const Doc null;
  const Doc* found = find(key);
  return found != nullptr ? *found : null;
}

const Doc& Doc::at_path(std::string_view path) const {
  const auto dot = path.find('.');
  const Doc& child = (*this)[path.substr(0, dot)];
  return dot == std::string_view::npos ? child : child.at_path(path.substr(dot + 1));
}

void Doc::set(std::string_view key, Doc value) {
  value.key_ = std::string(key);
  for (Doc& child : children_) {
    if (child.key_ == key) {
      child = std::move(value);
      return;
    }
  }
  if (children_.empty()) children_.reserve(4);
  children_.push_back(std::move(value));
}

}  // namespace snug
