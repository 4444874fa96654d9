// The layouts are those of index.md and chunks.md in Prometheus's tsdb/docs/format.

#include "block.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/json.h"
#include "history/prometheus/remote_read.h"

namespace snug::testbed {
namespace {

constexpr std::size_t kSeriesAlignment = 16;
// A chunk's offset in its file has 32 bits, so a large block has several files.
constexpr std::size_t kSegmentBytes = 512 << 20;

void put_text(std::string& out, const std::string& text) {
  put_varint(out, text.size());
  out += text;
}

void put_checked(std::string& out, const std::string& bytes) {
  out += bytes;
  put_big_endian(out, crc32c(bytes), 4);
}

// Gives its offset.
std::size_t put_table(std::string& out, std::size_t count, const std::string& entries) {
  const std::size_t offset = out.size();
  std::string table;
  put_big_endian(table, count, 4);
  put_big_endian(out, table.size() + entries.size(), 4);
  put_checked(out, table + entries);
  return offset;
}

void align(std::string& out, std::size_t to) { out.resize((out.size() + to - 1) / to * to); }

class Segments {
 public:
  // Gives the reference by which the index knows the chunk.
  std::int64_t add(const Chunk& chunk) {
    if (files.empty() || files.back().size() > kSegmentBytes) {
      put_big_endian(files.emplace_back(), 0x85BD40DD'01000000, 8);
    }
    std::string& file = files.back();
    const std::int64_t reference = (std::ssize(files) - 1) << 32 | std::ssize(file);
    put_varint(file, chunk.bytes.size());
    put_checked(file, kXorEncoding + chunk.bytes);
    return reference;
  }

  std::vector<std::string> files;
};

void put_chunks(std::string& entry, const std::vector<Chunk>& chunks, Segments& segments) {
  put_varint(entry, chunks.size());
  std::int64_t last_reference = 0;
  for (std::size_t i = 0; i < chunks.size(); ++i) {
    const std::int64_t reference = segments.add(chunks[i]);
    if (i == 0) put_signed_varint(entry, chunks[i].first_ms);
    if (i > 0) put_varint(entry, chunks[i].first_ms - chunks[i - 1].last_ms);
    put_varint(entry, chunks[i].last_ms - chunks[i].first_ms);
    if (i == 0) put_varint(entry, reference);
    if (i > 0) put_signed_varint(entry, reference - last_reference);
    last_reference = reference;
  }
}

std::string index_of(const std::map<Labels, std::vector<Chunk>>& series, Segments& segments) {
  std::string index;
  put_big_endian(index, 0xBAAAD700'02, 5);

  std::map<std::string, std::size_t> symbols = {{"", 0}};
  for (const auto& one : series) {
    for (const auto& [name, value] : one.first) symbols.insert({{name, 0}, {value, 0}});
  }
  std::string texts;
  for (std::size_t next = 0; auto& [text, number] : symbols) {
    number = next++;
    put_text(texts, text);
  }
  const std::size_t symbols_at = put_table(index, symbols.size(), texts);

  const std::size_t series_at = index.size();
  std::map<std::pair<std::string, std::string>, std::string> postings;
  for (const auto& [labels, chunks] : series) {
    align(index, kSeriesAlignment);
    const std::size_t id = index.size() / kSeriesAlignment;
    put_big_endian(postings[{"", ""}], id, 4);
    std::string entry;
    put_varint(entry, labels.size());
    for (const auto& label : labels) {
      put_varint(entry, symbols.at(label.first));
      put_varint(entry, symbols.at(label.second));
      put_big_endian(postings[label], id, 4);
    }
    put_chunks(entry, chunks, segments);
    put_varint(index, entry.size());
    put_checked(index, entry);
  }

  align(index, 4);
  const std::size_t postings_at = index.size();
  std::string offsets;
  for (const auto& [label, ids] : postings) {
    put_varint(offsets, 2);
    put_text(offsets, label.first);
    put_text(offsets, label.second);
    put_varint(offsets, put_table(index, ids.size() / 4, ids));
  }
  // Prometheus no longer reads the label indices, so there are none.
  const std::size_t label_offsets_at = put_table(index, 0, "");
  const std::size_t offsets_at = put_table(index, postings.size(), offsets);

  std::string contents;
  for (const std::size_t offset :
       {symbols_at, series_at, postings_at, label_offsets_at, postings_at, offsets_at}) {
    put_big_endian(contents, offset, 8);
  }
  put_checked(index, contents);
  return index;
}

}  // namespace

void Block::add(const History& history) {
  const auto stretch_of = [](const Sample& sample) { return sample.time_ms / 1000 / kChunkSpan; };
  for (const Series& series : history) {
    std::vector<Chunk>& chunks = series_[series.labels];
    for (auto first = series.samples.begin(); first != series.samples.end();) {
      const auto last =
          std::ranges::upper_bound(first, series.samples.end(), stretch_of(*first), {}, stretch_of);
      chunks.push_back(encode_chunk({first, last}));
      first = last;
    }
  }
}

void Block::write(const TempFolder& storage) const {
  const std::string id = fmt::format("{:026}", span_.start);  // Any 26 digits are a ULID.
  Segments segments;
  storage.write(id + "/index", index_of(series_, segments));
  for (std::size_t i = 0; i < segments.files.size(); ++i) {
    storage.write(fmt::format("{}/chunks/{:06}", id, i + 1), segments.files[i]);
  }
  storage.write(id + "/meta.json", to_json(Doc::map({{"version", 1},
                                                     {"ulid", id},
                                                     {"minTime", span_.start * 1000},
                                                     {"maxTime", span_.end * 1000},
                                                     {"compaction", Doc::map({{"level", 1}})}})));
}

}  // namespace snug::testbed
