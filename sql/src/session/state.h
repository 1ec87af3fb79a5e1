#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "faro/core/context.h"
#include "faro/sql/types.h"
#include "session/runtime.h"

namespace faro::sql {

/// One SELECT in DuckDB's dialect.
struct Query {
  std::string text;
  std::vector<std::shared_ptr<Table>> tables;  ///< Keeps alive those that the text names.
  /// Its columns as Spark names and types them. If it is empty, DuckDB's are right.
  Schema schema{};
};

/// A function of the program's that SQL can call. It is shipped to the tasks whose SQL has its
/// name.
struct Udf {
  std::string name;  ///< No other has it in the session, and none of DuckDB's.
  /// An AddUdf, which registers it in a database.
  Code code;
};
using AddUdf = void (*)(Connection& connection, const Udf& udf, Plans& plans);

/// What is behind a Session. It has the driver's database, which holds the views and plans each
/// query.
class SessionState {
 public:
  explicit SessionState(Context& context);

  Context& context() const { return *context_; }
  Runtime& runtime() const { return *runtime_; }
  /// Held to use the connection or the functions, so the queries of several threads take turns.
  std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }
  Connection& connection() { return connection_; }

  /// A query for all of the table.
  Query add_table(std::shared_ptr<Table> table);
  /// Creates or replaces a temporary view.
  void set_view(const std::string& name, const Query& query);
  Columns describe(const Query& query);

  /// Registers it in the driver's database too.
  void add_udf(Udf udf);
  const std::vector<Udf>& udfs() const { return udfs_; }

 private:
  Context* context_;
  std::shared_ptr<Runtime> runtime_;
  std::recursive_mutex mutex_;
  Database database_;
  Connection connection_;
  std::map<std::string, Query> views_;
  std::vector<Udf> udfs_;
};

}  // namespace faro::sql
