#pragma once

#include <atomic>

#include "duck/database.h"

namespace faro::sql {

/// The table function faro_table.
class TableScan {
 public:
  static void add_to(Connection& connection);

  /// The splits of this process's scans, and those read to their end. The shell shows them.
  static inline std::atomic<std::size_t> splits_planned = 0;
  static inline std::atomic<std::size_t> splits_read = 0;

 private:
  struct Bound;
  struct Shared;
  struct Local;

  static void bind(duckdb_bind_info info);
  static void start(duckdb_init_info info);
  static void scan(duckdb_function_info info, duckdb_data_chunk out);
};

}  // namespace faro::sql
