#include "history/csv/sample_store.h"

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include <map>

#include "support/error_of.h"
#include "support/scoped_variable.h"
#include "support/temp_folder.h"

namespace snug::history_sample_store_test {

RC_GTEST_PROP(SampleStore, GivesEachPodOnceAndInOrderWhateverTheBudget, ()) {
  using Values = std::vector<std::pair<std::int64_t, double>>;
  SampleStore store(*rc::gen::inRange<std::size_t>(1, 40));
  std::map<std::uint64_t, std::map<std::int64_t, double>> highest;
  for (int left = *rc::gen::inRange(1, 100); left > 0; --left) {
    const RowSample sample{.pod = *rc::gen::element<std::uint64_t>(0, UINT64_MAX / 2, UINT64_MAX),
                           .ms = *rc::gen::inRange(0, 12),
                           .bytes = static_cast<double>(*rc::gen::inRange(0, 100))};
    store.add(1, sample);
    store.add(0, {.pod = sample.pod, .ms = sample.ms, .bytes = 1000});
    if (sample.ms < 1 || sample.ms > 10) continue;
    double& held = highest[sample.pod][sample.ms];
    held = std::max(held, sample.bytes);
  }
  store.for_each_pod(1, 1, 10, [&](std::span<const RowSample> samples) {
    Values given;
    for (const RowSample& sample : samples) given.emplace_back(sample.ms, sample.bytes);
    const auto& expected = highest.at(samples[0].pod);
    RC_ASSERT(given == Values(expected.begin(), expected.end()));
    highest.erase(samples[0].pod);
  });
  RC_ASSERT(highest.empty());
}

TEST(SampleStore, NamesTheFolderThatItCannotSpillTo) {
  const TempFolder folder;
  const ScopedVariable variable("TMPDIR", folder.path("gone"));
  SampleStore store(2);
  store.add(0, {});
  EXPECT_EQ(error_of([&] { store.add(0, {}); }),
            "cannot keep a large usage file's rows in " + folder.path("gone") +
                ": No such file or directory. Set TMPDIR to a writable folder with 32 bytes free "
                "for each row.");
}

}  // namespace snug::history_sample_store_test
