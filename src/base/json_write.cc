#include <nlohmann/json.hpp>

#include "base/json.h"

namespace snug {
namespace {

using Json = nlohmann::ordered_json;

Json convert(const Doc& doc) {
  switch (doc.type()) {
    case Doc::Type::kNull:
      return nullptr;
    case Doc::Type::kBool:
      return doc.is_true();
    case Doc::Type::kNumber:
      if (const auto integer = doc.integer()) return *integer;
      if (const auto number = doc.number()) return *number;
      return doc.text();
    case Doc::Type::kString:
      return doc.text();
    case Doc::Type::kList: {
      Json list = Json::array();
      for (const Doc& item : doc) list.push_back(convert(item));
      return list;
    }
    case Doc::Type::kMap: {
      Json map = Json::object();
      for (const Doc& entry : doc) map[entry.key()] = convert(entry);
      return map;
    }
  }
  return nullptr;
}

}  // namespace

std::string to_json(const Doc& doc, JsonStyle style) {
  const bool indented = style == JsonStyle::kIndented;
  return convert(doc).dump(indented ? 2 : -1, ' ', false, Json::error_handler_t::replace) +
         (indented ? "\n" : "");
}

}  // namespace snug
