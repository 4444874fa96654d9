#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "history/prometheus/export_reply.h"
#include "history/prometheus/matrix_reply.h"
#include "history/prometheus/remote_read.h"
#include "support/error_of.h"

namespace snug::history_reply_limits_test {

using testing::HasSubstr;

struct NoSeries : SeriesSink {
  bool begin_series(std::size_t /*selector*/, const Labels& /*labels*/) override { return false; }
  void add(std::span<const Sample> /*samples*/) override {}
};

TEST(ReplyLimits, SnappyIsRefusedByTheSizeThatItClaims) {
  NoSeries sink;
  SamplesReply reply(sink, 1);
  reply.receive("\xFF\xFF\xFF\xFF\x07");
  EXPECT_THAT(error_of([&] { reply.finish(); }), HasSubstr("over 128 MiB"));
}

TEST(ReplyLimits, AnExportedLineMustEnd) {
  NoSeries sink;
  EXPECT_THROW(ExportReply(sink, 0, {}).receive(std::string(65 << 20, '1')), DamagedReply);
}

TEST(ExportReply, AStrayBraceIsDamageAndAStaleMarkerIsNoSample) {
  NoSeries sink;
  ExportReply reply(sink, 0, {0, kDay});
  reply.receive(R"({"metric":{"a":"b"},"values":[1,null,NaN,2e3],"timestamps":[1,2,3,4]})"
                "\n");
  EXPECT_EQ(reply.count(), 2);
  EXPECT_THROW(reply.receive("{\"metric\":{},\"values\":[},0]}\n"), DamagedReply);
}

TEST(ReplyLimits, AQuerysPairMustEnd) {
  MatrixReply reply;
  reply.receive(R"({"data":{"result":[{"values":[[)");
  EXPECT_THROW(reply.receive(std::string(2000, '1')), DamagedReply);
}

}  // namespace snug::history_reply_limits_test
