#include "cluster/snapshot/snapshot.h"

#include <fmt/format.h>
#include <zstd.h>

#include "base/error.h"
#include "base/limits.h"
#include "cluster/snapshot/reader.h"
#include "cluster/snapshot/writer.h"

namespace snug {
namespace {

using snapshot::require;

// The header is a frame that zstd skips, so `zstd -dc` shows what a snapshot holds: the frame's
// mark, its length, "snug", and then the version in four bytes, the lowest first.
constexpr std::string_view kMagic{"\x50\x2a\x4d\x18\x08\0\0\0snug", 12};
constexpr std::size_t kVersionSize = 4;
// Decompressed. Protobuf's lengths have 32 bits.
constexpr std::size_t kMostBytes = 4'000'000'000;
// Blocks then hold 1 KiB and take at least 4 bytes, which is within the limit on expansion.
constexpr int kSmallestWindowLog = 10;

std::string compressed(std::string_view content, int window_log = 0) {
  const std::unique_ptr<ZSTD_CCtx, std::size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                        ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_windowLog, window_log);
  const std::size_t room = ZSTD_compressBound(content.size());
  const auto frame = std::make_unique_for_overwrite<char[]>(room);
  const std::size_t size =
      ZSTD_compress2(context.get(), frame.get(), room, content.data(), content.size());
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  if (expands_too_far(size, content.size())) return compressed(content, kSmallestWindowLog);
  return {frame.get(), size};
}

Snapshot decode_frame(std::string_view frame) {
  const std::size_t frame_size = ZSTD_findFrameCompressedSize(frame.data(), frame.size());
  require(ZSTD_isError(frame_size) == 0, "its end is missing");
  require(frame_size == frame.size(), "other bytes follow its end");
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  require(size <= kMostBytes && !expands_too_far(frame.size(), size),
          "it claims a size that it cannot have");
  const auto content = std::make_unique_for_overwrite<char[]>(size);
  require(ZSTD_decompress(content.get(), size, frame.data(), frame.size()) == size,
          "its checksum does not match");
  try {
    return snapshot::Reader::read<Snapshot>({content.get(), size});
  } catch (const protozero::exception&) {
    throw snapshot::Damage("its fields cannot be read");
  }
}

}  // namespace

std::string encode_snapshot(const Snapshot& snapshot) {
  const std::string content = snapshot::Writer::write(snapshot);
  if (content.size() > kMostBytes) {
    throw Error("the snapshot would hold over 4 GB",
                "Take one for each group of namespaces with -n, or shorten --history");
  }
  std::string file(kMagic);
  for (std::size_t i = 0; i < kVersionSize; ++i) {
    file += static_cast<char>(kSnapshotVersion >> (8 * i));
  }
  return file + compressed(content);
}

Snapshot decode_snapshot(std::string_view bytes, const std::string& path) {
  if (bytes.empty() || !kMagic.starts_with(bytes.substr(0, kMagic.size()))) {
    throw Error(path + (bytes.empty() ? " is empty, not a snapshot" : " is not a snug snapshot"),
                "Make one with 'snug snapshot --out FILE'. Unpack one that was compressed, and "
                "never copy one as text");
  }
  try {
    require(bytes.size() > kMagic.size() + kVersionSize, "its end is missing");
    std::uint32_t version = 0;
    for (std::size_t i = 0; i < kVersionSize; ++i) {
      version |= std::uint32_t{static_cast<std::uint8_t>(bytes[kMagic.size() + i])} << (8 * i);
    }
    require(version > 0, "it has no version");
    if (version > kSnapshotVersion) {
      throw Error(fmt::format("{} is from a newer snug: it has format version {}, and this release "
                              "reads up to version {}",
                              path, version, kSnapshotVersion),
                  "Upgrade snug");
    }
    return decode_frame(bytes.substr(kMagic.size() + kVersionSize));
  } catch (const snapshot::Damage& damage) {
    throw Error(fmt::format("the snapshot {} is damaged or cut: {}", path, damage.what()),
                "Copy it again, or take a new one");
  }
}

}  // namespace snug
