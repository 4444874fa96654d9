#include "serve/http.h"

#include "serve/gzip.h"

namespace snug {

WebReply packed_reply(std::string content_type, const Pieces& body) {
  std::size_t size = 0;
  std::string packed = gzipped([&](const OnPiece& on_piece) {
    body([&](std::string_view piece) {
      size += piece.size();
      on_piece(piece);
    });
  });
  return {
      .content_type = std::move(content_type), .body = std::move(packed), .unpacked_size = size};
}

}  // namespace snug
