#include "cluster/store/database.h"

#include <fmt/format.h>
#include <sqlite3.h>

#include "base/error.h"

namespace snug {
namespace {

constexpr int kLongestWaitForWriterMs = 60'000;

int bind_value(sqlite3_stmt* statement, int place, const Database::Value& value) {
  if (const auto* number = std::get_if<0>(&value)) {
    return *number ? sqlite3_bind_int64(statement, place, **number)
                   : sqlite3_bind_null(statement, place);
  }
  if (const auto* text = std::get_if<std::string_view>(&value)) {
    return sqlite3_bind_text64(statement, place, text->empty() ? "" : text->data(), text->size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }
  const std::string_view bytes = std::get<Database::Blob>(value).bytes;
  return sqlite3_bind_blob64(statement, place, bytes.data(), bytes.size(), SQLITE_STATIC);
}

}  // namespace

std::optional<std::int64_t> Database::Row::integer(int column) const {
  if (sqlite3_column_type(statement_, column) == SQLITE_NULL) return std::nullopt;
  return sqlite3_column_int64(statement_, column);
}

std::string Database::Row::bytes(int column) const {
  const auto* start = static_cast<const char*>(sqlite3_column_blob(statement_, column));
  return start == nullptr ? "" : std::string(start, sqlite3_column_bytes(statement_, column));
}

void Database::Closer::operator()(sqlite3* connection) const { sqlite3_close(connection); }
void Database::Closer::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Database::Database(std::string path) : path_(std::move(path)) {
  sqlite3* opened = nullptr;
  const int code =
      sqlite3_open_v2(path_.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  connection_.reset(opened);
  check(code);
  sqlite3_busy_timeout(opened, kLongestWaitForWriterMs);
}

void Database::check(int code) const {
  if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE) return;
  const char* message = sqlite3_errmsg(connection_.get());
  // The statements are fixed, so the last two mean that a table is not as it was made.
  if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB || code == SQLITE_ERROR ||
      code == SQLITE_CONSTRAINT) {
    throw DamagedStore(message);
  }
  if (path_.empty()) {
    throw Error(fmt::format("cannot keep history in a temporary file: {}", message),
                "Add --store FOLDER, or set TMPDIR to a folder with room");
  }
  throw Error(fmt::format("cannot use the store {}: {}", path_, message),
              code == SQLITE_BUSY
                  ? "Another program holds its lock. Close that one"
                  : "What it holds is safe. Check the free space and the permissions there");
}

void Database::run(std::string_view sql, std::initializer_list<Value> values,
                   const std::function<void(const Row&)>& on_row) {
  auto known = statements_.find(sql);
  if (known == statements_.end()) {
    sqlite3_stmt* made = nullptr;
    check(sqlite3_prepare_v2(connection_.get(), sql.data(), static_cast<int>(sql.size()), &made,
                             nullptr));
    known = statements_.emplace(sql, made).first;
  }
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement(known->second.get(),
                                                                        sqlite3_reset);
  int place = 0;
  for (const Value& value : values) check(bind_value(statement.get(), ++place, value));
  int code = SQLITE_OK;
  while ((code = sqlite3_step(statement.get())) == SQLITE_ROW) {
    if (on_row) on_row(Row(statement.get()));
  }
  check(code);
}

std::int64_t Database::integer(std::string_view sql, std::initializer_list<Value> values) {
  std::int64_t found = 0;
  run(sql, values, [&](const Row& row) { found = row.integer(0).value_or(0); });
  return found;
}

void Database::transact(std::string_view begin, const std::function<void()>& work) {
  run(begin);
  try {
    work();
    run("COMMIT");
  } catch (...) {
    sqlite3_exec(connection_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

bool Database::has_moved() const {
  int moved = 0;
  if (!path_.empty())
    sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
  return moved != 0;
}

void Database::abandon() {
  sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

}  // namespace snug
