#pragma once

#include <functional>
#include <map>

#include "base/doc.h"
#include "base/pieces.h"

namespace snug {

// A long list whose items are made only as they are written.
struct LazyList {
  std::size_t size = 0;
  std::function<Doc(std::size_t)> item;  // Called from several threads.

  Doc whole() const;
};

// The entries of these maps as one indented object. A value that is a key of `lazy` is written as
// that list. No piece ends within a character.
void stream_json(std::initializer_list<const Doc*> maps,
                 const std::map<const Doc*, const LazyList*>& lazy, const OnPiece& on_piece);

}  // namespace snug
