#include "history/prometheus/remote_read.h"

#include <gtest/gtest.h>
#include <snappy.h>

#include "history/prometheus/read_path.h"

namespace snug::history_samples_reply_test {

struct NoSeriesWanted : SeriesSink {
  bool begin_series(std::size_t /*selector*/, const Labels& /*labels*/) override { return false; }
  void add(std::span<const Sample> /*samples*/) override {}
};

// A ReadResponse with this many empty results.
std::string results(int count) {
  std::string message;
  for (int i = 0; i < count; ++i) message += {1 << 3 | 2, 0};
  std::string block;
  snappy::Compress(message.data(), message.size(), &block);
  return block;
}

void read_two_queries(std::string_view body, std::string_view type = "application/x-protobuf") {
  NoSeriesWanted sink;
  SamplesReply reply(sink, 2);
  reply.begin(type);
  reply.receive(body);
  reply.finish();
}

TEST(SamplesReply, NeedsOneWholeAnswerForEachQuery) {
  const std::string whole = results(2);
  EXPECT_NO_THROW(read_two_queries(whole));
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(read_two_queries(whole.substr(0, size)), DamagedReply) << size;
  }
  EXPECT_THROW(read_two_queries(results(1)), DamagedReply);
  EXPECT_THROW(read_two_queries(results(3)), DamagedReply);
  EXPECT_THROW(read_two_queries("<html>", "text/html"), PathUnavailable);
}

TEST(SamplesReply, RefusesABlockThatClaimsGigabytes) {
  EXPECT_THROW(read_two_queries("\xff\xff\xff\xff\x0f"), HttpError);
}

}  // namespace snug::history_samples_reply_test
