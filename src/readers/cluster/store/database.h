#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace snug {

// The store's file is not what was written. It is no Error, so that nothing takes it for a failed
// read and goes on.
struct DamagedStore : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// One connection to SQLite, for one thread at a time. Everything throws DamagedStore, or else an
// Error that names the file.
class Database {
 public:
  struct Blob {
    std::string_view bytes;
  };
  using Value = std::variant<std::optional<std::int64_t>, std::string_view, Blob>;

  class Row {
   public:
    explicit Row(sqlite3_stmt* statement) : statement_(statement) {}
    std::optional<std::int64_t> integer(int column) const;
    std::string bytes(int column) const;

   private:
    sqlite3_stmt* statement_;
  };

  // An empty path gives a temporary file with no name.
  explicit Database(std::string path);

  // One statement, with a value for each `?`.
  void run(std::string_view sql, std::initializer_list<Value> values = {},
           const std::function<void(const Row&)>& on_row = {});
  // The first column of its last row, or 0.
  std::int64_t integer(std::string_view sql, std::initializer_list<Value> values = {});
  // All of `work` or none. `write` waits for any other writer, and `read` sees one moment.
  void write(const std::function<void()>& work) { transact("BEGIN IMMEDIATE", work); }
  void read(const std::function<void()>& work) { transact("BEGIN", work); }

  // Whether the path now names another file, or none.
  bool has_moved() const;
  // Closing then leaves the files as they are.
  void abandon();

 private:
  struct Closer {
    void operator()(sqlite3* connection) const;
    void operator()(sqlite3_stmt* statement) const;
  };

  void transact(std::string_view begin, const std::function<void()>& work);
  void check(int code) const;

  std::string path_;
  std::unique_ptr<sqlite3, Closer> connection_;
  std::map<std::string, std::unique_ptr<sqlite3_stmt, Closer>, std::less<>> statements_;
};

}  // namespace snug
