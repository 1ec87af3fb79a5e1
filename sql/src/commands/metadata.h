#pragma once

#include <string>
#include <vector>

#include "session/state.h"

namespace faro::sql {

// What a session sees in Spark's dialect, for SHOW and for tools. Each takes the session's lock.
// SessionState has the current database, and makes further sessions.

struct ListedColumn {
  std::string name;
  DataType type;
  std::string comment{};
};

struct ListedTable {
  std::string database;  ///< Empty for a temporary view, and "global_temp" for a global one.
  std::string name;
  bool is_view = false;
  bool is_temporary = false;
  std::string comment{};
  std::vector<ListedColumn> columns{};
};

/// In order, without "global_temp".
std::vector<std::string> list_databases(SessionState& session);
/// A database's tables and views in order, or none if it is not there. With "" they are the
/// session's temporary views, and with "global_temp" the global ones.
std::vector<ListedTable> list_tables(SessionState& session, const std::string& database);

}  // namespace faro::sql
