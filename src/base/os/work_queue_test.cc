#include "base/os/work_queue.h"

#include <gmock/gmock.h>

#include <atomic>
#include <latch>
#include <stdexcept>

namespace snug::base_work_queue_test {

TEST(WorkQueue, AddedTasksGoAheadOfThoseThatWait) {
  WorkQueue queue;
  std::vector<int> order;
  const auto step = [&](int number) { return [&order, number] { order.push_back(number); }; };
  queue.put_first({[&] { queue.put_first({step(1), step(2)}); }, step(3)});
  queue.run(1);
  EXPECT_THAT(order, testing::ElementsAre(1, 2, 3));
}

TEST(WorkQueue, IdleThreadsStayForTasksThatComeLater) {
  WorkQueue queue;
  std::latch all_running(3);
  std::atomic<int> met = 0;
  const auto meet = [&] {
    all_running.arrive_and_wait();
    ++met;
  };
  queue.put_first({[&] { queue.put_first({meet, meet, meet}); }});
  queue.run(3);
  EXPECT_EQ(met, 3);
}

TEST(WorkQueue, NothingStartsAfterAFailureWhichIsThrownOn) {
  WorkQueue queue;
  bool ran = false;
  queue.put_first({[] { throw std::range_error("failed"); }, [&] { ran = true; }});
  EXPECT_THROW(queue.run(1), std::range_error);
  EXPECT_FALSE(ran);
}

}  // namespace snug::base_work_queue_test
