#pragma once

#include <vector>

#include "base/doc.h"
#include "sources/text/page.h"

// The edits of single places in a page. None loses a comment.
namespace snug {

// Where a value stands.
struct ValuePlace {
  bool in_block = false;   // Its parent is in block style.
  std::size_t column = 0;  // Of its key or dash.
  std::size_t lead = 0;    // Just after its colon or dash.
};

// One entry of a collection as it is written.
struct WrittenEntry {
  Span span;  // From its key or dash.
  const Syntax* key = nullptr;
  const Syntax* value = nullptr;
  ValuePlace place;
  bool is_removed = false;
};

std::vector<WrittenEntry> slots_of(const Page& page, const Syntax& collection);

// Takes out the slots so marked, and adds entries before `slots[before]`, or at the end if there is
// no such slot. A flow collection must keep one of its slots.
void change_entries(Page& page, const Syntax& collection, const std::vector<WrittenEntry>& slots,
                    const std::vector<const Doc*>& added, std::size_t before);

// Writes another value in a node's place, under the same anchor.
void replace_value(Page& page, const Syntax& node, const ValuePlace& place, const Doc& old,
                   const Doc& wanted);

}  // namespace snug
