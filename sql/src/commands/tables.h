#pragma once

#include "commands/clauses.h"

namespace faro::sql {

// Making and filling tables, for statements and for a DataFrame's writer.

struct NewTable {
  Name name;
  /// Its columns are in the user's order, or missing. Its location is the user's path, or empty.
  TableEntry entry{};
  std::vector<std::string> partition_by{};
};

/// `rows` has its schema, and may be null. See create_table for `replaces`.
void make_table(Catalog& catalog, NewTable table, const Query* rows, bool replaces = false);
/// Returns false if the name is taken, even by another process at the same time.
bool make_table_unless_there(Catalog& catalog, NewTable table, const Query* rows);
/// Throws for columns, options or defaults that the table could not be written or read with.
void check_table(Catalog& catalog, const TableEntry& table);

struct Insertion {
  bool overwrite = false;
  bool dynamic = false;  ///< Whether an overwrite leaves the partitions that get no rows.
  PartitionSpec partition{};
  std::vector<std::string> columns{};  ///< Those that the rows give. By default, all in order.
};

bool overwrites_dynamically(const SessionState& session, const Options& options);
/// `rows` has its schema.
void insert_rows(Catalog& catalog, LockedTable& table, const Query& rows,
                 const Insertion& insertion);
/// The rows with the table's columns and types. `places` says which of those each of theirs is.
Query fit_to_table(Catalog& catalog, const TableEntry& table, const Query& rows,
                   const std::vector<std::size_t>& places, const PartitionFilter& fixed);
dialect::Term default_value(Catalog& catalog, const ColumnEntry& column);

}  // namespace faro::sql
