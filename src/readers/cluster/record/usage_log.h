#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/time.h"

namespace snug {

struct ContainerReading {
  std::string container;
  std::optional<double> cores;
  std::optional<std::int64_t> bytes;
};

// What the metrics API says of one pod at one time.
struct PodReading {
  std::string ns;
  std::string pod;
  Timestamp at = 0;
  std::vector<ContainerReading> containers;
  std::vector<std::string> workloads;  // More than one only for a deleted pod with a cut name.
};

// A usage file that grows by whole rows, and that no other recorder writes while this lives.
// Everything throws Error.
class UsageLog {
 public:
  // Makes the file, or checks that rows can be added to it and drops a last row that was cut.
  explicit UsageLog(std::string path);
  // Removes a file that it made and never wrote.
  ~UsageLog();
  UsageLog(const UsageLog&) = delete;
  UsageLog& operator=(const UsageLog&) = delete;

  // Adds the readings that the file does not have yet: all of them, or none.
  void append(const std::vector<PodReading>& readings);

  const std::string& cut_row() const { return cut_row_; }  // Empty if there was none.
  std::int64_t rows_before() const { return rows_before_; }
  std::int64_t rows_added() const { return rows_added_; }

 private:
  void resume();
  void drop_cut_row();
  void read_old_rows();
  void forget_before(Timestamp time);
  void write_whole(const std::string& text);
  std::string read_at(off_t offset, std::size_t length) const;
  off_t size() const;

  std::string path_;
  int descriptor_ = -1;
  bool is_new_ = false;
  std::string cut_row_;
  std::int64_t rows_before_ = 0;
  std::int64_t rows_added_ = 0;
  std::map<std::string, Timestamp> last_written_;  // By "namespace/pod/container".
};

// Whether the name can stand in a cell as it is, and reads back the same, also in a spreadsheet.
bool is_plain_name(std::string_view name);

}  // namespace snug
