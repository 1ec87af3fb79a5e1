#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

struct sqlite3;

namespace faro::sql {

/// A connection to SQLite, in which all values are texts. It belongs to one thread at a time, and
/// waits while another process writes.
class Sqlite {
 public:
  using Row = std::vector<std::string>;

  /// It creates a missing file, and only reads one that may not be written.
  explicit Sqlite(std::string path);

  bool read_only() const;
  /// Runs statements without parameters.
  void run_script(const std::string& sql);
  /// Runs one statement, whose `?`s stand for the values.
  std::vector<Row> run(const std::string& sql, const Row& values = {});

  // One of these inside another is a part of that.

  /// What `body` reads is of one moment.
  void read(const std::function<void()>& body) { transact("BEGIN", body); }
  /// What `body` changes is kept whole, or not at all if it throws.
  void write(const std::function<void()>& body) { transact("BEGIN IMMEDIATE", body); }

 private:
  void transact(const char* begin, const std::function<void()>& body);
  void check(int status) const;

  std::string path_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

}  // namespace faro::sql
