#include <fmt/format.h>
#include <yaml.h>

#include <map>
#include <utility>

#include "base/doc/json_size.h"
#include "base/doc/map_builder.h"
#include "base/error.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"
#include "base/yaml.h"

namespace snug {
namespace {

// Past this many values in a document, all are counted before more are built.
constexpr std::size_t kManyValues = 250'000;

// It grows with the text, so that many small documents cost no more than one large one.
std::size_t alias_budget(std::string_view text) {
  return std::min<std::size_t>((256 << 10) + 500 * text.size(), 128 << 20);
}

std::string_view view(const yaml_char_t* text) {
  return text == nullptr ? "" : reinterpret_cast<const char*>(text);
}

struct Extent {
  std::size_t bytes = 0;
  int depth = 0;
};

Extent measure(const Doc& doc) {
  Extent extent{.bytes = sizeof(Doc) + doc.text().size() + doc.key().size()};
  for (const Doc& child : doc) {
    const Extent inner = measure(child);
    extent.bytes += inner.bytes;
    extent.depth = std::max(extent.depth, inner.depth + 1);
  }
  return extent;
}

class YamlReader {
 public:
  YamlReader(std::string_view text, std::string source, int first_line = 1)
      : text_(text), source_(std::move(source)), first_line_(first_line) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const yaml_char_t*>(text.data()),
                                 text.size());
  }
  ~YamlReader() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }
  YamlReader(const YamlReader&) = delete;
  YamlReader& operator=(const YamlReader&) = delete;

  void read(const std::function<void(Doc)>& on_document) {
    refuse_many_tag_directives();
    while (advance() != YAML_STREAM_END_EVENT) {
      if (event_.type != YAML_DOCUMENT_START_EVENT) continue;
      anchors_.clear();
      values_ = 0;
      advance();
      Doc document = read_value(0);
      advance();
      on_document(std::move(document));
    }
  }

  void refuse_duplicate_keys() { refuses_duplicates_ = true; }

 private:
  int line() const { return static_cast<int>(event_.start_mark.line) + first_line_; }

  // libyaml compares each with all those before it.
  void refuse_many_tag_directives() const {
    std::size_t at = 0;
    for (int count = 0; count <= 1000; ++count, ++at) {
      at = text_.find("%TAG", at);
      if (at == std::string_view::npos) return;
    }
    throw Error(source_ + " has over 1,000 %TAG directives", "Check that this is the right file");
  }

  // Stops at a fault, which the reading proper then reports.
  void count_values() {
    int depth = 0;
    for (; depth <= kMaxDocDepth + 1; yaml_event_delete(&event_)) {
      if (yaml_parser_parse(&parser_, &event_) == 0) return;
      const yaml_event_type_t type = event_.type;
      if (type == YAML_STREAM_END_EVENT) return;
      if (type == YAML_DOCUMENT_START_EVENT) limits_.start_document();
      if (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT) --depth;
      const bool opens = type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
      if (opens) ++depth;
      if (opens || type == YAML_SCALAR_EVENT || type == YAML_ALIAS_EVENT) {
        limits_.count_value(line());
      }
    }
  }

  Error failure(std::size_t at_line, std::string_view problem) const {
    return {fmt::format("{}:{}: not valid YAML: {}", source_, at_line, problem),
            next_step_at(at_line)};
  }

  // The usual causes cannot be seen in an editor, and libyaml does not name them.
  std::string next_step_at(std::size_t at_line) const {
    std::string_view before;
    std::string_view line;
    std::string_view rest = text_;
    for (std::size_t number = first_line_; number <= at_line && !rest.empty(); ++number) {
      before = std::exchange(line, rest.substr(0, rest.find('\n')));
      rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    }
    if (line.starts_with("```")) return "Remove the lines of Markdown's ``` fence";
    if (contains(line.substr(0, line.find_first_not_of(" \t")), "\t")) {
      return "Indent with spaces: YAML allows no tab there";
    }
    if (contains(line, "\u00A0") || contains(before, "\u00A0")) {
      return "Replace the no-break space (U+00A0) at or just before that line with a plain one";
    }
    return "Check the indentation and quotes at or just before that line";
  }

  yaml_event_type_t advance() {
    yaml_event_delete(&event_);
    if (yaml_parser_parse(&parser_, &event_) != 0) return event_.type;
    const char* problem = parser_.problem != nullptr ? parser_.problem : "out of memory";
    const std::size_t at_line = parser_.problem_mark.line + first_line_;
    if (parser_.context != nullptr && contains(parser_.context, "scanning an alias")) {
      throw Error(failure(at_line, problem).cause(),
                  "Put quotes around a key or value that starts with *");
    }
    if (parser_.error != YAML_READER_ERROR) throw failure(at_line, problem);
    const auto before = text_.substr(0, parser_.problem_offset);
    throw Error(fmt::format("{}:{}: not valid text: {}", source_,
                            std::count(before.begin(), before.end(), '\n') + first_line_, problem),
                "Save the file as UTF-8");
  }

  Doc read_value(int depth) {
    if (depth > kMaxDocDepth) throw too_deep();
    const int start_line = line();
    if (++values_ == kManyValues && !std::exchange(counted_ahead_, true)) {
      YamlReader(text_, source_, first_line_).count_values();
    }
    std::string anchor;
    Doc value;
    if (event_.type == YAML_ALIAS_EVENT) {
      value = read_alias(depth);
    } else if (event_.type == YAML_SCALAR_EVENT) {
      anchor = view(event_.data.scalar.anchor);
      value = read_scalar();
    } else if (event_.type == YAML_SEQUENCE_START_EVENT) {
      anchor = view(event_.data.sequence_start.anchor);
      value = Doc::list();
      while (advance() != YAML_SEQUENCE_END_EVENT) value.push(read_value(depth + 1));
    } else {
      anchor = view(event_.data.mapping_start.anchor);
      value = read_map(depth);
    }
    value.set_line(start_line);
    if (!anchor.empty()) {
      charge_copy(value);
      anchors_[anchor] = value;
    }
    return value;
  }

  Error too_deep() const {
    return {fmt::format("{}:{}: nested over {} levels deep", source_, line(), kMaxDocDepth),
            "Check that this is the right file"};
  }

  Extent charge_copy(const Doc& value) {
    const Extent extent = measure(value);
    alias_bytes_ += extent.bytes;
    if (alias_bytes_ > alias_budget(text_)) {
      throw Error(fmt::format("{}:{}: aliases expand to over {} KiB, from {} bytes", source_,
                              line(), alias_budget(text_) >> 10, text_.size()),
                  "Check for anchors that repeat each other");
    }
    return extent;
  }

  Doc read_alias(int depth) {
    const std::string name(view(event_.data.alias.anchor));
    const auto found = anchors_.find(name);
    if (found == anchors_.end()) {
      // Its name is left out: it may be a password that starts with *.
      throw Error(fmt::format("{}:{}: unknown anchor", source_, line()),
                  "Define it earlier in the same document, or quote a value that starts with *");
    }
    if (depth + charge_copy(found->second).depth > kMaxDocDepth) throw too_deep();
    return found->second;
  }

  Doc read_scalar() const {
    const auto& scalar = event_.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const std::string_view tag = view(scalar.tag);
    const bool typed =
        tag.empty() ? scalar.style == YAML_PLAIN_SCALAR_STYLE
                    : is_one_of(tag, {YAML_INT_TAG, YAML_FLOAT_TAG, YAML_BOOL_TAG, YAML_NULL_TAG});
    return typed ? resolve_plain_scalar(text) : Doc(text);
  }

  Doc read_map(int depth) {
    Doc map = Doc::map();
    MapBuilder entries(map);
    std::map<std::string, int> key_lines;
    while (advance() != YAML_MAPPING_END_EVENT) {
      const bool plain =
          event_.type == YAML_SCALAR_EVENT && event_.data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
      const Doc key = read_value(depth + 1);
      if (key.is_map() || key.is_list()) {
        throw Error(fmt::format("{}:{}: this looks like a template, not YAML", source_, key.line()),
                    "Render it first, or quote the value");
      }
      if (refuses_duplicates_ && !key_lines.emplace(key.text(), key.line()).second) {
        throw Error(fmt::format("{}:{}: the key '{}' is already on line {}", source_, key.line(),
                                excerpt(key.text()), key_lines[key.text()]),
                    "Join the two, or remove one");
      }
      advance();
      Doc value = read_value(depth + 1);
      if (plain && key.text() == "<<") {
        if (!entries.merge(value)) throw failure(value.line(), "<< needs a map or a list of maps");
      } else {
        value.set_line(key.line());
        entries.set(key.text(), std::move(value));
      }
      limits_.check_keys(map, key.line());
    }
    return map;
  }

  std::string_view text_;
  std::string source_;
  DocLimits limits_{source_};
  int first_line_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
  std::map<std::string, Doc> anchors_;
  std::size_t alias_bytes_ = 0;
  std::size_t values_ = 0;
  bool counted_ahead_ = false;
  bool refuses_duplicates_ = false;
};

bool may_have_surrogates(std::string_view text) {
  return contains(text, "\\ud") || contains(text, "\\uD");
}

// libyaml refuses JSON's surrogate escapes. Flow-style YAML starts alike, and is not JSON.
std::optional<Doc> parse_if_json(std::string_view text, const std::string& source, int first_line) {
  const bool is_string = trim(text).starts_with('"') && may_have_surrogates(text);
  if (!is_string && !trim(text).starts_with('{')) return std::nullopt;
  refuse_huge_json(text, source, first_line);
  try {
    if (!is_string) return parse_json(std::string(text), source, first_line);
    return parse_json("{\"\": " + std::string(text) + "}", source, first_line)[""];
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

bool merge_into(Doc& map, const Doc& source) { return MapBuilder(map).merge(source); }

void parse_yaml_documents(std::string_view text, const std::string& source,
                          const std::function<void(Doc)>& on_document, int first_line) {
  if (auto json = parse_if_json(text, source, first_line)) return on_document(std::move(*json));
  if (!text.empty()) YamlReader(text, source, first_line).read(on_document);
}

Doc parse_yaml(std::string_view text, const std::string& source, int first_line) {
  Doc first;
  const auto keep_first = [&](Doc document) {
    if (first.is_null()) first = std::move(document);
  };
  parse_yaml_documents(text, source, keep_first, first_line);
  return first;
}

Doc parse_strict_yaml(std::string_view text, const std::string& source) {
  Doc only;
  if (text.empty()) return only;
  if (may_have_surrogates(text)) {
    if (auto json = parse_if_json(text, source, 1)) return std::move(*json);
  }
  YamlReader reader(text, source);
  reader.refuse_duplicate_keys();
  reader.read([&](Doc document) {
    if (document.is_null()) return;
    if (!only.is_null()) {
      throw Error(fmt::format("{}:{}: a second document starts here", source, document.line()),
                  "Remove the --- before it");
    }
    only = std::move(document);
  });
  return only;
}

}  // namespace snug
