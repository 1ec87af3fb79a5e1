#pragma once

#include <exception>
#include <map>
#include <mutex>
#include <thread>

#include "duck/table.h"

namespace faro::sql {

class Connection;

/// An embedded DuckDB in memory, which never loads or installs an extension. It is shared between
/// threads, and outlives its connections.
class Database {
 public:
  struct Options {
    /// With 1 it starts no thread, and each query runs on the thread that asked for it.
    std::size_t threads = 1;
    std::size_t memory = 0;    ///< It spills what goes beyond this.
    std::string spill_folder;  ///< It exists, and is the database's alone.
    std::string time_zone;     ///< If empty, the machine's.
    /// For fragments. Their joins were ordered by statistics that a shuffle's rows do not have.
    bool keeps_join_order = false;
  };

  explicit Database(const Options& options);
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;
  ~Database();

  /// Makes a table readable by all connections, for as long as somebody holds it.
  TableId add_table(const std::shared_ptr<Table>& table);
  /// Throws if it is gone.
  std::shared_ptr<Table> table(TableId id) const;
  /// All that are not gone.
  std::vector<std::shared_ptr<Table>> tables() const;

 private:
  friend class Connection;
  friend class TableScan;

  void interrupt_cancelled(const std::stop_token& stop);

  Owned<duckdb_database, duckdb_close> database_;
  mutable std::mutex mutex_;
  std::map<TableId, std::weak_ptr<Table>> tables_;
  TableId last_table_ = 0;
  std::map<idx_t, Connection*> connections_;  // By DuckDB's id.
  std::jthread watchdog_;
};

/// The rows of a running query. It must end before its connection starts another.
class Result final : public ChunkSource {
 public:
  Result(const Result&) = delete;
  Result& operator=(const Result&) = delete;
  ~Result() override;

  const Columns& columns() const { return columns_; }
  /// Throws if the query fails on the way.
  const Chunk* next() override;

 private:
  friend class Connection;
  Result(Connection& connection, duckdb_prepared_statement statement);

  Connection* connection_;
  duckdb_result result_{};
  Columns columns_;
  std::optional<Chunk> chunk_;
  bool ended_ = false;
};

/// It runs one statement at a time. DuckDB's errors become faro's, and one that a Table or a
/// function of faro's threw comes back as it was.
class Connection {
 public:
  explicit Connection(Database& database);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  duckdb_connection get() const { return connection_.get(); }
  Database& database() const { return *database_; }

  /// From now on, scans use this scope, and its flag interrupts the running statement. Without one,
  /// their memory has no limit.
  void set_scope(const ScanScope* scope);
  /// From now on, the id stands for this table here, whatever it means to the database. Null ends
  /// that.
  void bind_table(TableId id, std::shared_ptr<Table> table);

  /// Runs statements to their end.
  void run(const std::string& sql);
  /// Starts one statement, whose rows are computed as they are asked for.
  std::unique_ptr<Result> query(const std::string& sql);
  /// All rows of a query whose columns are VARCHAR. A null is empty.
  std::vector<std::vector<std::string>> texts(const std::string& sql);
  /// What an expression of `$1::VARCHAR` gives for this text. It is parsed only the first time.
  std::string apply(const std::string& expression, std::string_view text);
  /// DUCKDB_STATEMENT_TYPE_MULTI if DuckDB makes several statements of it.
  duckdb_statement_type statement_type(const std::string& sql);
  /// The columns of a query, which does not run.
  Columns describe(const std::string& sql);
  /// The tables that a query names, also through views. It does not run.
  std::map<TableId, std::shared_ptr<Table>> tables_of(const std::string& sql);

  /// For a callback from DuckDB, in a catch block: keeps the exception for the statement's caller,
  /// and returns the message to give to DuckDB.
  std::string keep_failure();

 private:
  friend class Database;
  friend class Result;
  friend class TableScan;
  using Prepared = Owned<duckdb_prepared_statement, duckdb_destroy_prepare>;

  Prepared prepare(const std::string& sql);
  [[noreturn]] void fail(const char* message);

  Database* database_;
  Owned<duckdb_connection, duckdb_disconnect> connection_;
  idx_t id_ = 0;
  std::map<std::string, Prepared> expressions_;
  // The database's mutex guards these.
  const ScanScope* scope_ = nullptr;
  std::map<TableId, std::shared_ptr<Table>> tables_;
  std::exception_ptr failure_;
  std::optional<std::map<TableId, std::shared_ptr<Table>>> named_tables_;  // During tables_of.
};

}  // namespace faro::sql
