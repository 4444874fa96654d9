#pragma once

#include <string>
#include <string_view>
#include "base/http/http.h"

namespace snug {

// Holds a whole reply, and has it repeated if it is empty or is a JSON object that was cut short.
class JsonBody : public Receiver {
 public:
  void begin(std::string_view /*content_type*/) override { text.clear(); }
  void receive(std::string_view bytes) override;
  void finish() override;

  std::string text;
};

}  // namespace snug
