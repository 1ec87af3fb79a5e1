#pragma once

#include "duck/database.h"

namespace faro::sql {

/// The table function faro_table.
class TableScan {
 public:
  static void add_to(Connection& connection);

 private:
  struct Bound;
  struct Shared;
  struct Local;

  static void bind(duckdb_bind_info info);
  static void start(duckdb_init_info info);
  static void scan(duckdb_function_info info, duckdb_data_chunk out);
};

}  // namespace faro::sql
