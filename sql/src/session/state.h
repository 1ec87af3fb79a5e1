#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "faro/core/context.h"
#include "session/runtime.h"
#include "session/views.h"

namespace faro::sql {

enum class Dialect : std::uint8_t { spark, duckdb };

/// A function of the program's that SQL can call. It is shipped to the tasks whose SQL has its
/// name.
struct Udf {
  std::string name;  ///< No other has it in the session, and none of DuckDB's.
  /// An AddUdf, which registers it in a database.
  Code code;
  Schema signature{};  ///< In the driver, what that returned.
};
/// Returns the function's result, and then its parameters.
using AddUdf = Schema (*)(Connection& connection, const Udf& udf, Plans& plans);

/// What is behind a Session. It has a connection to the driver's database, which plans each query.
class SessionState {
 public:
  explicit SessionState(Context& context);

  /// A further session, with its own temporary views, settings and current database. It shares the
  /// global temporary views, the cached tables, the functions, and the driver's database with its
  /// memory limit. Either may end first, and any thread may call this at any time.
  std::shared_ptr<SessionState> new_session() const;

  Context& context() const;
  /// That of the session's time zone.
  Runtime& runtime() const { return *runtime_; }
  /// Held to use the connection or the settings, so the queries of several threads take turns.
  std::unique_lock<std::recursive_mutex> lock() { return std::unique_lock(mutex_); }
  Connection& connection() { return connection_; }

  /// The context's settings, with what SET has changed.
  const Conf& conf() const { return conf_; }
  /// Throws, and changes nothing, if faro cannot follow one of them.
  void configure(Conf conf);
  Dialect dialect() const;
  const std::string& current_database() const { return current_database_; }
  void use_database(std::string name) { current_database_ = std::move(name); }

  /// A query for all of the table.
  Query add_table(std::shared_ptr<Table> table);
  Columns describe(const Query& query);

  /// Creates or replaces a temporary view, for both dialects.
  void set_view(const std::string& name, Query query);
  TempViews& views() { return views_; }
  TempViews& global_views() const;
  /// Those of lasting tables and views, by "database.name".
  ByName<CachedRows>& cached_tables() const;

  /// Registers it in the driver's database too.
  void add_udf(Udf udf);
  std::vector<Udf> udfs() const;

  /// While a transaction in DuckDB's dialect is open, the views that a ROLLBACK brings back.
  std::optional<TempViews::Entries> views_before_transaction;
  /// Ends the lease of the last statement's query, for which the next statement must not wait.
  std::function<void()> end_lease;

 private:
  struct Shared;
  explicit SessionState(std::shared_ptr<Shared> shared);

  std::shared_ptr<Shared> shared_;
  std::recursive_mutex mutex_;
  Conf conf_;
  Runtime* runtime_;
  Connection connection_;
  std::string current_database_ = "default";
  TempViews views_;
};

}  // namespace faro::sql
