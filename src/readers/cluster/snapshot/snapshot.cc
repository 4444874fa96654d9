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
// mark, its length, four letters, and then the version in four bytes, the lowest first.
struct FileKind {
  std::string_view magic;
  const char* noun;
  const char* if_foreign;
  const char* if_damaged;
};
constexpr FileKind kSnapshotFile{{"\x50\x2a\x4d\x18\x08\0\0\0snug", 12},
                                 "snapshot",
                                 "Make one with 'snug snapshot --out FILE'. Unpack one that was "
                                 "compressed, and never copy one as text",
                                 "Copy it again, or take a new one"};
constexpr FileKind kCheckpointFile{{"\x50\x2a\x4d\x18\x08\0\0\0snck", 12},
                                   "checkpoint",
                                   "Read the history again",
                                   "Read the history again"};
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

template <typename Content>
Content decode_frame(std::string_view frame, std::uint32_t version) {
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
    return snapshot::Reader::read<Content>({content.get(), size}, version);
  } catch (const protozero::exception&) {
    throw snapshot::Damage("its fields cannot be read");
  }
}

std::string encode_as(const FileKind& kind, std::string_view content) {
  std::string file(kind.magic);
  for (std::size_t i = 0; i < kVersionSize; ++i) {
    file += static_cast<char>(kSnapshotVersion >> (8 * i));
  }
  return file + compressed(content);
}

template <typename Content>
Content decode_as(const FileKind& kind, std::string_view bytes, const std::string& path) {
  const std::string_view magic = kind.magic;
  if (bytes.empty() || !magic.starts_with(bytes.substr(0, magic.size()))) {
    throw Error(path + (bytes.empty() ? " is empty, not a " : " is not a snug ") + kind.noun,
                kind.if_foreign);
  }
  try {
    require(bytes.size() > magic.size() + kVersionSize, "its end is missing");
    std::uint32_t version = 0;
    for (std::size_t i = 0; i < kVersionSize; ++i) {
      version |= std::uint32_t{static_cast<std::uint8_t>(bytes[magic.size() + i])} << (8 * i);
    }
    require(version > 0, "it has no version");
    if (version > kSnapshotVersion) {
      throw Error(fmt::format("{} is from a newer snug: it has format version {}, and this release "
                              "reads up to version {}",
                              path, version, kSnapshotVersion),
                  "Upgrade snug");
    }
    return decode_frame<Content>(bytes.substr(magic.size() + kVersionSize), version);
  } catch (const snapshot::Damage& damage) {
    throw Error(fmt::format("the {} {} is damaged or cut: {}", kind.noun, path, damage.what()),
                kind.if_damaged);
  }
}

}  // namespace

std::string encode_snapshot(const Snapshot& snapshot) {
  const std::string content = snapshot::Writer::write(snapshot);
  if (content.size() > kMostBytes) {
    throw Error("the snapshot would hold over 4 GB",
                "Take one for each group of namespaces with -n, or shorten --history");
  }
  return encode_as(kSnapshotFile, content);
}

Snapshot decode_snapshot(std::string_view bytes, const std::string& path) {
  return decode_as<Snapshot>(kSnapshotFile, bytes, path);
}

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  return encode_as(kCheckpointFile, snapshot::Writer::write(checkpoint));
}

Checkpoint decode_checkpoint(std::string_view bytes, const std::string& name) {
  return decode_as<Checkpoint>(kCheckpointFile, bytes, name);
}

std::string encode_closed_days(const Summary& closed) {
  return encode_as(kCheckpointFile, snapshot::Writer::write(closed));
}

Summary decode_closed_days(std::string_view bytes, const std::string& name) {
  return decode_as<Summary>(kCheckpointFile, bytes, name);
}

std::string encode_ledger_page(const LedgerPage& page) {
  return encode_as(kCheckpointFile, snapshot::Writer::write(page));
}

LedgerPage decode_ledger_page(std::string_view bytes, const std::string& name) {
  return decode_as<LedgerPage>(kCheckpointFile, bytes, name);
}

std::string encode_inventory(const Inventory& inventory) {
  return encode_as(kCheckpointFile, snapshot::Writer::write(inventory));
}

Inventory decode_inventory(std::string_view bytes, const std::string& name) {
  return decode_as<Inventory>(kCheckpointFile, bytes, name);
}

}  // namespace snug
