// `snug serve` over HTTP, on the sample and on files.

#include <gmock/gmock.h>

#include <csignal>

#include "service_fixture.h"

namespace snug::service_test {

using testing::HasSubstr;

TEST(Service, TheDemoServesEachPathAndEndsCleanlyOnASignal) {
  Service service({"demo", "serve"});
  service.wait_until_ready();
  EXPECT_THAT(service.get("/").body, HasSubstr("generated data"));
  EXPECT_TRUE(service.get("/api/v1/report").json()["generated"].is_true());
  EXPECT_EQ(service.metric("snug_refreshes_total"), 1);
  EXPECT_EQ(service.get("/nothing").status, 404);
  EXPECT_EQ(service.stop(SIGTERM), 0);
}

}  // namespace snug::service_test
