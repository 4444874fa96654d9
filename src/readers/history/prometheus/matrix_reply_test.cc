#include "history/prometheus/matrix_reply.h"

#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <cmath>

namespace snug::history_matrix_reply_test {

std::string reply_with(const std::string& pairs) {
  return R"({"status":"success","data":{"result":[{"metric":{},"values":[)" + pairs + "]}]}}";
}

// "LABEL: TIME=VALUE ...;" for each series, from a reply that arrives in pieces of this size.
std::string decoded(std::string_view text, std::size_t piece) {
  MatrixReply reply;
  reply.begin("");
  reply.receive(R"({"data":{"result":[{"values":[[1,"1"],[2,)");
  reply.begin("");
  for (std::size_t at = 0; at < text.size(); at += piece) reply.receive(text.substr(at, piece));
  reply.finish();
  std::string all;
  for (const Doc& series : reply.envelope()["data"]["result"]) {
    all += series["metric"]["values"].text() + ":";
    for (const Sample& one : reply.samples_of(series))
      all += fmt::format(" {}={}", one.ms, one.value);
    all += ";";
  }
  return all;
}

TEST(MatrixReply, ReadsAnyLayoutCutAnywhere) {
  const std::string text = R"( {"data": {"resultType": "matrix", "result": [
    {"metric":{"values":"a \"values\":[ \\"},"values":[[1700000000.001,"1.5"],[1.7e9,"NaN"]]},
    {"values": [ [ 3 , "+Inf" ] ,
       [4,"-2e3"] ], "metric": {"values": "b"}},
    {"metric":{},"values":[]}]}, "status": "success"} )";
  for (std::size_t piece = 1; piece <= text.size(); ++piece) {
    ASSERT_EQ(decoded(text, piece),
              R"(a "values":[ \: 1700000000001=1.5 1700000000000=nan;b: 3000=inf 4000=-2000;:;)");
  }
}

RC_GTEST_PROP(MatrixReply, GivesEachValueExactly, (std::uint32_t digits, std::uint8_t scale)) {
  const double value = digits * 1000.0 / std::pow(10, scale % 12);
  RC_ASSERT(decoded(reply_with(fmt::format(R"([1,"{}"])", value)), 99) ==
            fmt::format(": 1000={};", value));
}

// About one in 4,000 of these would come out wrong if it were rounded twice.
TEST(MatrixReply, GivesValuesOfSeventeenDigitsExactly) {
  double value = 1;
  for (int i = 0; i < 30'000; ++i, value *= 1.0011) {
    ASSERT_EQ(decoded(reply_with(fmt::format(R"([1,"{}"])", value)), 999),
              fmt::format(": 1000={};", value));
  }
}

TEST(MatrixReply, RefusesWhatIsCutOrIsNoSample) {
  const std::string whole = reply_with(R"([1,"2"],[3,"4"])");
  for (std::size_t size = 0; size < whole.size(); ++size) {
    EXPECT_THROW(decoded(whole.substr(0, size), 7), DamagedReply) << size;
  }
  for (const char* pairs : {"[1]", R"([1,""])", R"([1,"x"])", R"([-1,"1"])", R"([1,"2",3])", "7"}) {
    EXPECT_THROW(decoded(reply_with(pairs), 99), DamagedReply) << pairs;
  }
  EXPECT_THROW(decoded("<html>", 99), DamagedReply);
  EXPECT_THROW(decoded(whole + "late error", 99), DamagedReply);
}

}  // namespace snug::history_matrix_reply_test
