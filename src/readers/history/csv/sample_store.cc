#include "history/csv/sample_store.h"

#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/os/spool_file.h"

namespace snug {
namespace {

constexpr std::size_t kSamplesPerRead = 8192;

Error disk_error() {
  const std::string cause = std::strerror(errno);
  return {"cannot keep a large usage file's rows in " + temporary_folder() + ": " + cause,
          "Set TMPDIR to a writable folder with 32 bytes free for each row"};
}

File open_row_file() {
  const int descriptor = open_nameless_file();
  if (descriptor < 0) throw disk_error();
  File file(fdopen(descriptor, "w+b"));
  if (!file) throw disk_error();
  return file;
}

void sort_and_merge(std::vector<RowSample>& samples) {
  const auto key = [](const RowSample& sample) { return std::pair(sample.pod, sample.ms); };
  if (!std::ranges::is_sorted(samples, {}, key)) std::ranges::sort(samples, {}, key);
  std::size_t kept = 0;
  for (const RowSample& sample : samples) {
    if (kept > 0 && key(samples[kept - 1]) == key(sample)) {
      RowSample& twin = samples[kept - 1];
      twin.millicores = std::max(twin.millicores, sample.millicores);
      twin.bytes = std::max(twin.bytes, sample.bytes);
    } else {
      samples[kept++] = sample;
    }
  }
  samples.resize(kept);
}

}  // namespace

void SampleStore::add(std::size_t container, const RowSample& sample) {
  if (container >= shelves_.size()) shelves_.resize(container + 1);
  shelves_[container].held.push_back(sample);
  ++shelves_[container].count;
  if (++held_ >= budget_) spill();
}

void SampleStore::spill() {
  if (!file_) file_ = open_row_file();
  for (Shelf& shelf : shelves_) {
    const std::size_t count = shelf.held.size();
    if (count == 0) continue;
    if (std::fwrite(shelf.held.data(), sizeof(RowSample), count, file_.get()) != count) {
      throw disk_error();
    }
    shelf.spilled.push_back({spilled_, count});
    spilled_ += count;
    shelf.held = std::vector<RowSample>();
  }
  if (std::fflush(file_.get()) != 0) throw disk_error();
  held_ = 0;
}

void SampleStore::scan(const Shelf& shelf,
                       const std::function<void(std::span<const RowSample>)>& on_samples) const {
  std::vector<RowSample> buffer;
  for (const Extent& extent : shelf.spilled) {
    for (std::size_t done = 0; done < extent.count; done += buffer.size()) {
      buffer.resize(std::min(kSamplesPerRead, extent.count - done));
      const auto size = static_cast<ssize_t>(buffer.size() * sizeof(RowSample));
      const auto offset = static_cast<off_t>((extent.first + done) * sizeof(RowSample));
      if (pread(fileno(file_.get()), buffer.data(), size, offset) != size) throw disk_error();
      on_samples(buffer);
    }
  }
  on_samples(shelf.held);
}

void SampleStore::for_each_pod(
    std::size_t container, std::int64_t first_ms, std::int64_t last_ms,
    const std::function<void(std::span<const RowSample>)>& on_pod) const {
  const Shelf& shelf = shelves_[container];
  // A container that outgrows the budget is read in passes, each for a share of its pods.
  const std::size_t passes = shelf.count / budget_ + 1;
  const std::uint64_t share = UINT64_MAX / passes;
  std::vector<RowSample> samples;
  samples.reserve(shelf.count / passes);
  for (std::size_t pass = 0; pass < passes; ++pass) {
    const std::uint64_t first_pod = pass * share;
    const std::uint64_t last_pod = pass + 1 == passes ? UINT64_MAX : first_pod + share - 1;
    samples.clear();
    scan(shelf, [&](std::span<const RowSample> some) {
      std::ranges::copy_if(some, std::back_inserter(samples), [&](const RowSample& sample) {
        return sample.pod >= first_pod && sample.pod <= last_pod && sample.ms >= first_ms &&
               sample.ms <= last_ms;
      });
    });
    sort_and_merge(samples);
    for (auto from = samples.begin(), to = from; from != samples.end(); from = to) {
      to = std::ranges::upper_bound(from, samples.end(), from->pod, {}, &RowSample::pod);
      on_pod({from, to});
    }
  }
}

}  // namespace snug
