#include "history/prometheus/remote_read.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "history/prometheus/read_path.h"
#include "history/prometheus/xor_chunk.h"

namespace snug::history_frames_test {

using testing::ElementsAre;
using testing::Pair;

constexpr std::string_view kStream = "application/x-streamed-protobuf";

// As Prometheus 2.42 encodes the six samples below.
std::string real_chunk() {
  const std::string hex =
      "000680a0abfef9623ff00000000000009875309bffd800280077ff8e1e84ac3f7fb199999999999a";
  std::string bytes;
  for (std::size_t i = 0; i < hex.size(); i += 2) {
    bytes += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
  }
  return bytes;
}

std::string field(int tag, const std::string& bytes) {
  return std::string{static_cast<char>(tag << 3 | 2), static_cast<char>(bytes.size())} + bytes;
}

std::string frame(char chunk_type = 1) {
  const std::string chunk = std::string{3 << 3, chunk_type} + field(4, real_chunk());
  const std::string message = field(1, field(1, field(1, "pod") + field(2, "p")) + field(2, chunk));
  std::string bytes(1, static_cast<char>(message.size()));
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(crc32c(message) >> shift);
  return bytes + message;
}

struct Collector : SeriesSink {
  bool begin_series(std::size_t /*selector*/, const Labels& labels) override {
    return labels["pod"] == "p";
  }
  void add(std::span<const Sample> more) override {
    for (const Sample& sample : more)
      samples.emplace_back(sample.ms - 1'700'000'000'000, sample.value);
  }
  std::vector<std::pair<std::int64_t, double>> samples;
};

Collector received(std::string_view bytes, std::size_t piece = 1000) {
  Collector sink;
  FrameReceiver receiver(sink, 1);
  receiver.begin(kStream);
  for (std::size_t at = 0; at < bytes.size(); at += piece)
    receiver.receive(bytes.substr(at, piece));
  receiver.finish();
  return sink;
}

TEST(Frames, DecodesARealChunkHoweverItArrives) {
  EXPECT_THAT(received(frame()).samples,
              ElementsAre(Pair(0, 1), Pair(15000, 1), Pair(30000, 2.5), Pair(45002, 3),
                          Pair(60000, 3), Pair(200000, 0.1)));
  for (std::size_t piece = 1; piece < 80; ++piece) {
    EXPECT_EQ(received(frame() + frame(), piece).samples.size(), 12) << piece;
  }
}

TEST(Frames, EveryCutAndEveryFlippedBitIsDamage) {
  const std::string whole = frame();
  for (std::size_t at = 1; at < whole.size(); ++at) {
    EXPECT_THROW(received(whole.substr(0, at)), DamagedReply) << at;
    std::string flipped = whole;
    flipped[at] ^= 0x10;
    EXPECT_THROW(received(flipped), DamagedReply) << at;
  }
  EXPECT_THROW(received(whole + "context deadline exceeded\n"), DamagedReply);
}

TEST(Frames, AnOversizedOneIsRefusedAtItsFirstBytes) {
  Collector sink;
  EXPECT_THROW(FrameReceiver(sink, 1).receive("\x81\x80\x80\x20"), DamagedReply);
}

TEST(Frames, AnUnknownChunkTypeAsksForAnotherPath) {
  EXPECT_THROW(received(frame(4)), PathUnavailable);
}

TEST(XorChunk, OneThatPromisesMoreSamplesThanItHoldsIsDamaged) {
  std::string chunk = real_chunk();
  chunk[1] = 60;
  std::vector<Sample> samples;
  EXPECT_FALSE(decode_xor_chunk(chunk, samples));
}

TEST(Crc32c, GivesTheStandardCheckValue) { EXPECT_EQ(crc32c("123456789"), 0xE3069283); }

TEST(SeriesSelector, KeepsNamesAsText) {
  const SeriesSelector selector{"m", {{"a", {"x\"} or y{"}}, {"b", {"p.1", "q|r"}}}};
  EXPECT_EQ(selector.promql(), R"(m{a="x\"} or y{",b=~"p\\.1|q\\|r"})");
}

}  // namespace snug::history_frames_test
