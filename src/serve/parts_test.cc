// The service's small parts.

#include <gmock/gmock.h>

#include <future>

#include "base/json.h"
#include "serve/address.h"
#include "serve/http.h"
#include "serve/log_lines.h"
#include "serve/throttles.h"

namespace snug::serve_parts_test {

using namespace std::chrono_literals;

TEST(Address, IsReadInEachSpelling) {
  const auto read = [](std::string_view text) {
    const auto address = parse_listen_address(text);
    return address ? address->text() + (address->ip.is_loopback() ? " loopback" : "") : "refused";
  };
  EXPECT_EQ(read("localhost:80"), "127.0.0.1:80 loopback");
  EXPECT_EQ(read("127.8.0.1:0"), "127.8.0.1:0 loopback");
  EXPECT_EQ(read("[::1]:80"), "[::1]:80 loopback");
  EXPECT_EQ(read("[::ffff:127.0.0.1]:80"), "127.0.0.1:80 loopback");
  EXPECT_EQ(read(":80"), "[::]:80");
  EXPECT_EQ(read("0.0.0.0:80"), "0.0.0.0:80");
  EXPECT_EQ(read("[::127.0.0.1]:80"), "[::127.0.0.1]:80");
  for (const char* text : {"", "80", "127.0.0.1", "127.0.0.1:", "127.0.0.1:65536", "127.0.0.1:-1",
                           "::1:80", "[::1", "[::1]80", "127.0.0.1.example:80", "127.1:80"}) {
    EXPECT_EQ(read(text), "refused") << text;
  }
}

TEST(Address, ASubnetEndsAtItsBit) {
  const auto has = [](const char* subnet, const char* ip) {
    return parse_subnet(subnet).value().contains(parse_ip(ip).value());
  };
  EXPECT_TRUE(has("192.0.2.0/25", "192.0.2.127"));
  EXPECT_FALSE(has("192.0.2.0/25", "192.0.2.128"));
  EXPECT_TRUE(has("192.0.2.7", "::ffff:192.0.2.7"));
  EXPECT_FALSE(has("192.0.2.7", "192.0.2.6"));
  EXPECT_TRUE(has("2001:db8::/33", "2001:db8:7fff::1"));
  EXPECT_FALSE(has("2001:db8::/33", "2001:db8:8000::1"));
  for (const char* text : {"192.0.2.0/33", "192.0.2.0/", "::/129", "proxy", "/8"}) {
    EXPECT_FALSE(parse_subnet(text)) << text;
  }
}

TEST(LogLine, IsOneLineWhateverItQuotes) {
  const Doc facts = Doc::map({{"cause", "a \"b\"\nc=d"}, {"count", 2}, {"level", "forged"}});
  const std::string text = log_line(LogFormat::kText, 0, LogLevel::kError, "refresh failed", facts);
  EXPECT_THAT(text,
              testing::StartsWith(R"(1970-01-01T00:00:00Z error refresh failed cause="a \"b\")"));
  EXPECT_THAT(text, testing::EndsWith("c=d\" count=2 level=forged\n"));
  const std::string json = log_line(LogFormat::kJson, 0, LogLevel::kError, "refresh failed", facts);
  EXPECT_EQ(parse_json(json, "")["cause"].text(), facts["cause"].text());
  EXPECT_EQ(parse_json(json, "")["level"].text(), "error");
  for (const std::string& line : {text, json}) EXPECT_EQ(std::ranges::count(line, '\n'), 1);
}

TEST(Throttles, ALaneTurnsAwayWhatItHasNoSeatFor) {
  Lane full(1, 0);
  std::optional<Lane::Turn> turn(std::in_place, full);
  EXPECT_THROW(Lane::Turn{full}, WebError);

  Lane seated(1, 1);
  turn.emplace(seated);
  EXPECT_NO_THROW(Lane::Turn{full});
  auto waiter = std::async(std::launch::async, [&] { const Lane::Turn next(seated); });
  EXPECT_EQ(waiter.wait_for(50ms), std::future_status::timeout);
  turn.reset();
  EXPECT_NO_THROW(waiter.get());
}

TEST(Throttles, ABucketGivesABurstAndThenItsRate) {
  TokenBucket bucket(3, 10s);
  const auto taken_at = [&](std::chrono::seconds time) {
    int count = 0;
    for (const ServiceClock::time_point now(time); bucket.has_one(now); ++count) bucket.take(now);
    return count;
  };
  EXPECT_EQ(taken_at(0s), 3);
  EXPECT_EQ(taken_at(9s), 0);
  EXPECT_EQ(taken_at(25s), 2);
  EXPECT_EQ(taken_at(1000s), 3);
}

TEST(Throttles, ACacheForgetsWhatWasUsedLongestAgo) {
  LruCache<int> cache(2);
  cache.find_or_add("a", 1);
  cache.find_or_add("b", 2);
  EXPECT_EQ(cache.find_or_add("a", 9), 1);
  cache.find_or_add("c", 3);
  EXPECT_EQ(cache.find("b"), nullptr);
  EXPECT_EQ(*cache.find("a"), 1);
}

}  // namespace snug::serve_parts_test
