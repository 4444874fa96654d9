#include <fmt/format.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "kube/quantity.h"

namespace snug::kube_quantity_test {

TEST(Quantity, ReadsEveryFormOfTheGrammar) {
  const std::pair<const char*, Bytes> cases[] = {{"0", 0},
                                                 {"1.", 1},
                                                 {"+1k", 1000},
                                                 {".5Ki", 512},
                                                 {"1.5Gi", 1536 * kMi},
                                                 {"129M", 129'000'000},
                                                 {"1Ti", 1024 * kGi},
                                                 {"1E3", 1000},
                                                 {"12e+2", 1200},
                                                 {"1200e-2", 12},
                                                 {"007Mi", 7 * kMi},
                                                 {"-1Ki", -1024}};
  for (const auto& [text, bytes] : cases) EXPECT_EQ(parse_units(text), bytes) << text;
  EXPECT_EQ(parse_thousandths("250m"), 250);
  EXPECT_EQ(parse_thousandths("1.1"), 1100);
  EXPECT_EQ(parse_thousandths("2000u"), 2);
}

TEST(Quantity, RoundsAwayFromZero) {
  EXPECT_EQ(parse_thousandths("0.1m"), 1);
  EXPECT_EQ(parse_thousandths("1n"), 1);
  EXPECT_EQ(parse_thousandths("-1.0001"), -1001);
  EXPECT_EQ(parse_units("128m"), 1);
  EXPECT_EQ(parse_units("1.1Gi"), 1'181'116'007);
  EXPECT_EQ(parse_units("1e-999999"), 1);
}

TEST(Quantity, CapsHugeAmounts) {
  for (const char* text : {"1E", "8Ei", "1e999999", "99999999999999999999999999"}) {
    EXPECT_EQ(parse_units(text), kMaxAmount) << text;
  }
  EXPECT_EQ(parse_units("0e999999"), 0);
}

TEST(Quantity, RefusesWhatKubernetesRefuses) {
  for (const char* text : {"", "1K", "1MB", "1mi", "1ki", "1 Mi", "1,5", "1.2.3", "1e", "1e1.5",
                           "--1", "0x10", "1i", "1Mii", "NaN"}) {
    EXPECT_EQ(parse_units(text), std::nullopt) << text;
  }
}

TEST(Quantity, WritesTheShortForm) {
  EXPECT_EQ(cpu_quantity(2000), "2");
  EXPECT_EQ(cpu_quantity(1500), "1500m");
  EXPECT_EQ(memory_quantity(1536 * kMi), "1536Mi");
  EXPECT_EQ(memory_quantity(2 * kGi), "2Gi");
  EXPECT_EQ(memory_quantity(500'000'000), "500M");
  EXPECT_EQ(memory_quantity(0), "0");
}

RC_GTEST_PROP(Quantity, WhatIsWrittenReadsBackTheSame, ()) {
  const auto amount = *rc::gen::inRange<std::int64_t>(0, 1 << 17) *
                      *rc::gen::element<std::int64_t>(1, 1000, kKi, 1'000'000, kMi, kGi);
  RC_ASSERT(parse_units(memory_quantity(amount)) == amount);
  RC_ASSERT(parse_thousandths(cpu_quantity(amount)) == amount);
}

RC_GTEST_PROP(Quantity, DecimalsAgreeWithIntegerArithmetic, ()) {
  const auto thousandths = *rc::gen::inRange<std::int64_t>(0, 100'000'000);
  const std::string text = fmt::format("{}.{:03}", thousandths / 1000, thousandths % 1000);
  RC_ASSERT(parse_thousandths(text) == thousandths);
  RC_ASSERT(parse_units(text + "Mi") == (thousandths * kMi + 999) / 1000);
}

}  // namespace snug::kube_quantity_test
