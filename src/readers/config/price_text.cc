#include "config/price_text.h"

#include "base/text.h"

namespace snug {

std::optional<double> parse_price(std::string_view text) {
  // A spreadsheet sets the sign off with a no-break space.
  for (const std::string_view mark : {"USD", "US$", "$", "\u00a0"}) {
    text = trim(text);
    if (text.starts_with(mark)) text.remove_prefix(mark.size());
    if (text.ends_with(mark)) text.remove_suffix(mark.size());
  }
  return parse_number(trim(text));
}

}  // namespace snug
