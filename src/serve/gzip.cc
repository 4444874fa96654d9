#include "serve/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include <new>

namespace snug {
namespace {

constexpr int kGzipWindow = MAX_WBITS + 16;
constexpr int kUsualMemoryLevel = 8;
constexpr int kGzipLevel = 3;

}  // namespace

std::string gzipped(const Pieces& text) {
  z_stream stream{};
  if (deflateInit2(&stream, kGzipLevel, Z_DEFLATED, kGzipWindow, kUsualMemoryLevel,
                   Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, deflateEnd);
  std::string bytes;
  const auto add = [&](std::string_view piece, int flush) {
    stream.next_in = reinterpret_cast<const Bytef*>(piece.data());
    stream.avail_in = static_cast<uInt>(piece.size());
    do {
      char room[16 << 10];
      stream.next_out = reinterpret_cast<Bytef*>(room);
      stream.avail_out = sizeof room;
      deflate(&stream, flush);
      bytes.append(room, sizeof room - stream.avail_out);
    } while (stream.avail_out == 0);
  };
  text([&](std::string_view piece) { add(piece, Z_NO_FLUSH); });
  add("", Z_FINISH);
  bytes.shrink_to_fit();
  return bytes;
}

Gunzipper::Gunzipper(std::string bytes)
    : bytes_(std::move(bytes)), stream_(std::make_unique<z_stream>()) {
  if (inflateInit2(stream_.get(), kGzipWindow) != Z_OK) throw std::bad_alloc();
  stream_->next_in = reinterpret_cast<const Bytef*>(bytes_.data());
  stream_->avail_in = static_cast<uInt>(bytes_.size());
}

Gunzipper::~Gunzipper() { inflateEnd(stream_.get()); }

std::size_t Gunzipper::read(std::span<char> room) {
  stream_->next_out = reinterpret_cast<Bytef*>(room.data());
  stream_->avail_out = static_cast<uInt>(room.size());
  inflate(stream_.get(), Z_NO_FLUSH);
  return room.size() - stream_->avail_out;
}

}  // namespace snug
