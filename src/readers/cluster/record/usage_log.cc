#include "cluster/record/usage_log.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>

#include "base/error.h"
#include "base/os/staged_file.h"
#include "base/text.h"
#include "history/csv/header.h"
#include "history/csv/rows.h"

namespace snug {
namespace {

constexpr off_t kLongestCutRow = 1 << 20;
// The metrics API repeats a sample only until its next scrape.
constexpr Seconds kLongestRepeat = 15 * kMinute;
constexpr std::int64_t kRowsBetweenSweeps = 1'000'000;

std::string header() { return join(kColumnNames, ","); }

std::string key_of(std::string_view ns, std::string_view pod, std::string_view container) {
  return fmt::format("{}/{}/{}", ns, pod, container);
}

Error not_appendable(const std::string& path, const std::string& reason) {
  return {fmt::format("cannot add rows to {}: {}", path, reason),
          "Name a new file with --out. --usage reads several files together"};
}

Error system_error(const char* action, const std::string& path, int code) {
  return {fmt::format("cannot {} {}: {}", action, path, std::strerror(code)),
          "Check the folder, its permissions and the free space. The same command then goes on "
          "from the last whole row"};
}

}  // namespace

bool is_plain_name(std::string_view name) {
  constexpr std::size_t kLongest = 253;
  const auto is_alnum = [](unsigned char c) { return std::isalnum(c) != 0; };
  return !name.empty() && name.size() <= kLongest && is_alnum(name.front()) &&
         std::ranges::all_of(name, [&](char c) {
           return is_alnum(c) || contains("-._:", {&c, 1});
         });
}

UsageLog::UsageLog(std::string path) : path_(std::move(path)) {
  if (lower(path_).ends_with(".gz")) throw not_appendable(path_, "snug records plain CSV");
  struct stat status {};
  const bool exists = stat(path_.c_str(), &status) == 0;
  if (exists && !S_ISREG(status.st_mode)) throw not_appendable(path_, "it is not a file");
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (descriptor_ < 0) throw system_error("write", path_, errno);
  try {
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) throw system_error("lock", path_, errno);
      throw Error("another snug record is writing " + path_,
                  "Stop that one, or name another file with --out");
    }
    resume();
  } catch (...) {
    close(descriptor_);
    throw;
  }
  is_new_ = !exists;
}

UsageLog::~UsageLog() {
  if (is_new_ && rows_added_ == 0) unlink(path_.c_str());
  close(descriptor_);
}

off_t UsageLog::size() const {
  struct stat status {};
  if (fstat(descriptor_, &status) != 0) throw system_error("read", path_, errno);
  if (status.st_nlink == 0) {
    throw Error(path_ + " was removed or replaced during the recording",
                "Run the same command to go on");
  }
  return status.st_size;
}

std::string UsageLog::read_at(off_t offset, std::size_t length) const {
  std::string text(length, '\0');
  const ssize_t count = pread(descriptor_, text.data(), length, offset);
  if (count < 0) throw system_error("read", path_, errno);
  text.resize(count);
  return text;
}

void UsageLog::resume() {
  std::string start = read_at(0, 2 * header().size());
  if (header().starts_with(start)) {
    if (ftruncate(descriptor_, 0) != 0) throw system_error("write", path_, errno);
    return;
  }
  const std::size_t header_end = start.find('\n');
  if (start.starts_with("\uFEFF")) start.erase(0, 3);  // A byte-order mark.
  if (!start.starts_with(header() + "\n") && !start.starts_with(header() + "\r\n")) {
    throw not_appendable(path_, "its first line is not " + header());
  }
  drop_cut_row();
  if (size() > static_cast<off_t>(header_end) + 1) read_old_rows();
}

// A row that lacks its line break may lack digits too, and nothing tells.
void UsageLog::drop_cut_row() {
  const off_t end = size();
  const off_t from = std::max<off_t>(end - kLongestCutRow, 0);
  const std::string tail = read_at(from, end - from);
  const std::size_t last_break = tail.rfind('\n');
  if (last_break == tail.size() - 1) return;
  cut_row_ = tail.substr(last_break + 1);
  // A power cut can leave zeros in place of the last write.
  const bool is_row = is_digits(cut_row_.substr(0, 1)) || cut_row_.front() == '\0';
  if (last_break == std::string::npos || !is_row || contains(trim(cut_row_), "\r")) {
    throw not_appendable(path_, "its last line is not a row");
  }
  if (ftruncate(descriptor_, end - std::ssize(cut_row_)) != 0) {
    throw system_error("write", path_, errno);
  }
}

// All are read, since a file that --usage would refuse is better found now than in a week.
void UsageLog::read_old_rows() {
  Warnings warnings;
  stream_rows(path_, warnings, [&](const UsageRow& row) {
    last_written_[key_of(row.ns, row.pod, row.container)] = row.ms / 1000;
    if (++rows_before_ % kRowsBetweenSweeps == 0) forget_before(row.ms / 1000 - kLongestRepeat);
  });
  if (!warnings.messages.empty()) throw not_appendable(path_, "it ends in a footer");
}

void UsageLog::forget_before(Timestamp time) {
  std::erase_if(last_written_, [&](const auto& entry) { return entry.second < time; });
}

void UsageLog::append(const std::vector<PodReading>& readings) {
  if (readings.empty()) return;
  std::string text;
  std::map<std::string, Timestamp> current;
  for (const PodReading& pod : readings) {
    for (const ContainerReading& one : pod.containers) {
      std::string key = key_of(pod.ns, pod.pod, one.container);
      const auto last = last_written_.find(key);
      const bool is_repeat = last != last_written_.end() && last->second == pod.at;
      if (!current.emplace(std::move(key), pod.at).second || is_repeat) continue;
      for (const std::string& workload : pod.workloads) {
        text += fmt::format("{},{},{},{},{},{},{}\n", pod.at, pod.ns, workload, pod.pod,
                            one.container, one.cores ? fmt::format("{:.6f}", *one.cores) : "",
                            one.bytes ? std::to_string(*one.bytes) : "");
      }
    }
  }
  if (!text.empty()) write_whole(size() == 0 ? header() + "\n" + text : text);
  rows_added_ += std::ranges::count(text, '\n');

  forget_before(std::ranges::max(readings, {}, &PodReading::at).at - kLongestRepeat);
  current.merge(last_written_);
  last_written_ = std::move(current);
}

void UsageLog::write_whole(const std::string& text) {
  const off_t before = size();
  if (write_all(descriptor_, text) && fsync(descriptor_) == 0) return;
  const int code = errno;
  throw system_error(ftruncate(descriptor_, before) == 0 ? "write" : "mend", path_, code);
}

}  // namespace snug
