#include "catalog/sqlite.h"

#include <fmt/core.h>
#include <sqlite3.h>

#include "faro/base/error.h"
#include "faro/base/text.h"

namespace faro::sql {

Sqlite::Sqlite(std::string path) : path_(std::move(path)), handle_(nullptr, sqlite3_close) {
  constexpr int kLongestWaitMillis = 60'000;
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(path_.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
  handle_.reset(opened);
  check(status);
  sqlite3_busy_timeout(opened, kLongestWaitMillis);
  run_script("PRAGMA foreign_keys = ON");
}

bool Sqlite::read_only() const { return sqlite3_db_readonly(handle_.get(), "main") == 1; }

void Sqlite::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_DONE) return;
  const bool damaged = status == SQLITE_CORRUPT || status == SQLITE_NOTADB;
  throw Error(damaged ? ErrorCode::bad_data : ErrorCode::io,
              fmt::format("cannot use the catalog {}: {}", quote_if_needed(path_),
                          sqlite3_errmsg(handle_.get())));
}

void Sqlite::run_script(const std::string& sql) {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

std::vector<Sqlite::Row> Sqlite::run(const std::string& sql, const Row& values) {
  sqlite3_stmt* statement = nullptr;
  check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &statement, nullptr));
  const std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> owned(statement, sqlite3_finalize);
  int index = 0;
  for (const std::string& value : values)
    check(
        sqlite3_bind_text64(statement, ++index, value.data(), value.size(), nullptr, SQLITE_UTF8));
  std::vector<Row> rows;
  int status = 0;
  while ((status = sqlite3_step(statement)) == SQLITE_ROW) {
    Row& row = rows.emplace_back();
    for (int column = 0; column < sqlite3_column_count(statement); ++column) {
      const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement, column));
      row.emplace_back(text != nullptr ? text : "", sqlite3_column_bytes(statement, column));
    }
  }
  check(status);
  return rows;
}

void Sqlite::transact(const char* begin, const std::function<void()>& body) {
  if (sqlite3_get_autocommit(handle_.get()) == 0) return body();
  run_script(begin);
  try {
    body();
    run_script("COMMIT");
  } catch (...) {
    sqlite3_exec(handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
    throw;
  }
}

}  // namespace faro::sql
