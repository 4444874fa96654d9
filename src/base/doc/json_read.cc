#include <fmt/format.h>
#include <simdjson.h>

#include "base/doc/json_size.h"
#include "base/doc/map_builder.h"
#include "base/error.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"

namespace snug {
namespace {

namespace ondemand = simdjson::ondemand;

class JsonReader {
 public:
  JsonReader(std::string text, std::string source, int first_line)
      : text_(std::move(text)), source_(std::move(source)), line_(first_line) {
    text_.reserve(text_.size() + simdjson::SIMDJSON_PADDING);
    counted_to_ = text_.data();
  }

  Doc read(std::string_view streamed_key, const std::function<void(const Doc&)>& on_item) {
    refuse_huge_json(text_, source_, line_, streamed_key);
    try {
      ondemand::parser parser;
      ondemand::document document = parser.iterate(text_.data(), text_.size(), text_.capacity());
      ondemand::value root = document.get_value();
      Doc doc = on_item ? read_streamed(root, streamed_key, on_item) : read_value(root, 0);
      const bool more_follows = document.current_location().error() == simdjson::SUCCESS;
      if (more_follows) throw failure("text follows the end of the document");
      return doc;
    } catch (const simdjson::simdjson_error& error) {
      if (error.error() == simdjson::UTF8_ERROR) {
        throw Error(failure("the text is not UTF-8").cause(), "Save the file as UTF-8");
      }
      if (error.error() == simdjson::SCALAR_DOCUMENT_AS_VALUE) {
        throw Error(failure("it does not start with { or [").cause(),
                    "Remove any comment, or Markdown's ``` fence, around it");
      }
      std::string_view reason = error.what();
      throw failure(reason.substr(0, reason.find('.')));
    }
  }

 private:
  Error failure(std::string_view reason) const {
    return {fmt::format("{}:{}: not valid JSON: {}", source_, line_, reason),
            "Check it at or after that line"};
  }

  Doc read_streamed(ondemand::value root, std::string_view streamed_key,
                    const std::function<void(const Doc&)>& on_item) {
    Doc rest = Doc::map();
    MapBuilder entries(rest);
    for (ondemand::field field : root.get_object()) {
      const std::string_view key = field.unescaped_key();
      ondemand::value value = field.value();
      if (key == streamed_key && value.type() == ondemand::json_type::array) {
        for (ondemand::value item : value.get_array()) {
          on_item(read_value(item, 1));
          limits_.start_document();
        }
        entries.set(key, Doc::list());
      } else {
        entries.set(key, read_value(value, 1));
      }
      limits_.check_keys(rest, line_);
    }
    return rest;
  }

  Doc read_value(ondemand::value value, int depth) {
    if (depth > kMaxDocDepth) throw failure(fmt::format("over {} levels deep", kMaxDocDepth));
    const std::string_view token = value.raw_json_token();
    line_ += static_cast<int>(std::count(counted_to_, token.data(), '\n'));
    counted_to_ = token.data();
    const int line = line_;
    limits_.count_value(line);
    Doc doc = read_content(value, trim(token), depth);
    doc.set_line(line);
    return doc;
  }

  Doc read_content(ondemand::value value, std::string_view token, int depth) {
    switch (ondemand::json_type(value.type())) {
      case ondemand::json_type::object: {
        Doc map = Doc::map();
        MapBuilder entries(map);
        for (ondemand::field field : value.get_object()) {
          const std::string_view key = field.unescaped_key();
          // Kubernetes's record of who set each field is half of a typical object, and unused.
          if (key != "fieldsV1") entries.set(key, read_value(field.value(), depth + 1));
          limits_.check_keys(map, line_);
        }
        return map;
      }
      case ondemand::json_type::array: {
        Doc list = Doc::list();
        for (ondemand::value item : value.get_array()) list.push(read_value(item, depth + 1));
        return list;
      }
      case ondemand::json_type::string:
        return std::string_view(value.get_string());
      case ondemand::json_type::boolean:
        return static_cast<bool>(value.get_bool());
      case ondemand::json_type::number:
        if (!parse_number(token)) throw failure("a number is malformed");
        return {Doc::Type::kNumber, std::string(token)};
      default:
        if (token != "null") throw failure("a value is malformed");
        return {};
    }
  }

  std::string text_;
  std::string source_;
  DocLimits limits_{source_};
  const char* counted_to_;
  int line_;
};

}  // namespace

// Here because this file alone pays for simdjson's header.
bool is_utf8(std::string_view bytes) { return simdjson::validate_utf8(bytes); }

Doc parse_json(std::string text, const std::string& source, int first_line) {
  return JsonReader(std::move(text), source, first_line).read("", nullptr);
}

Doc parse_json_items(std::string text, const std::string& source, std::string_view key,
                     const std::function<void(const Doc&)>& on_item, int first_line) {
  return JsonReader(std::move(text), source, first_line).read(key, on_item);
}

}  // namespace snug
