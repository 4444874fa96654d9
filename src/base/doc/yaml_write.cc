#include <yaml.h>

#include <stdexcept>

#include "base/text.h"
#include "base/time.h"
#include "base/yaml.h"

namespace snug {
namespace {

// Whether some YAML reader would take the bare text for anything but a string.
bool needs_quotes(const std::string& text) {
  const bool base_60 = text.find_first_not_of("0123456789:._") == std::string::npos;
  return resolve_plain_scalar(text).type() != Doc::Type::kString || base_60 || parse_time(text) ||
         is_one_of(lower(text), {"<<", "=", ".inf", "-.inf", "+.inf", ".nan"});
}

class YamlWriter {
 public:
  YamlWriter() {
    yaml_emitter_initialize(&emitter_);
    yaml_emitter_set_output(&emitter_, append, &output_);
    yaml_emitter_set_unicode(&emitter_, 1);
    yaml_emitter_set_width(&emitter_, -1);
  }
  ~YamlWriter() { yaml_emitter_delete(&emitter_); }
  YamlWriter(const YamlWriter&) = delete;
  YamlWriter& operator=(const YamlWriter&) = delete;

  std::string write(const Doc& doc) {
    emit(yaml_stream_start_event_initialize(&event_, YAML_UTF8_ENCODING));
    emit(yaml_document_start_event_initialize(&event_, nullptr, nullptr, nullptr, 1));
    write_value(doc);
    emit(yaml_document_end_event_initialize(&event_, 1));
    emit(yaml_stream_end_event_initialize(&event_));
    return output_;
  }

 private:
  static int append(void* output, unsigned char* bytes, std::size_t size) {
    static_cast<std::string*>(output)->append(reinterpret_cast<char*>(bytes), size);
    return 1;
  }

  void emit(int initialized) {
    if (initialized == 0 || yaml_emitter_emit(&emitter_, &event_) == 0) {
      throw std::runtime_error("cannot write YAML");
    }
  }

  int prepare_scalar(std::string text, yaml_scalar_style_t style) {
    return yaml_scalar_event_initialize(&event_, nullptr, nullptr,
                                        reinterpret_cast<yaml_char_t*>(text.data()),
                                        static_cast<int>(text.size()), 1, 1, style);
  }

  void write_string(const std::string& text) {
    const auto style = contains(text, "\n") ? YAML_LITERAL_SCALAR_STYLE
                       : needs_quotes(text) ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                            : YAML_ANY_SCALAR_STYLE;
    // libyaml refuses broken UTF-8.
    emit(prepare_scalar(text, style) != 0 ? 1 : prepare_scalar(printable(text), style));
  }

  void write_value(const Doc& doc) {
    if (doc.is_map()) {
      emit(yaml_mapping_start_event_initialize(&event_, nullptr, nullptr, 1,
                                               YAML_BLOCK_MAPPING_STYLE));
      for (const Doc& entry : doc) {
        write_string(entry.key());
        write_value(entry);
      }
      emit(yaml_mapping_end_event_initialize(&event_));
    } else if (doc.is_list()) {
      emit(yaml_sequence_start_event_initialize(&event_, nullptr, nullptr, 1,
                                                YAML_BLOCK_SEQUENCE_STYLE));
      for (const Doc& item : doc) write_value(item);
      emit(yaml_sequence_end_event_initialize(&event_));
    } else if (doc.type() == Doc::Type::kString) {
      write_string(doc.text());
    } else {
      emit(prepare_scalar(doc.is_null() ? "null" : doc.text(), YAML_PLAIN_SCALAR_STYLE));
    }
  }

  yaml_emitter_t emitter_{};
  yaml_event_t event_{};
  std::string output_;
};

}  // namespace

std::string to_yaml(const Doc& doc) { return YamlWriter().write(doc); }

}  // namespace snug
