#pragma once

#include "catalog/table_writes.h"

namespace faro::sql {

// The parts that several statements have. Each `take` starts at its clause's parenthesis.

/// Such as "(key 'value', a.b = 1)".
Properties take_properties(dialect::Tokens& tokens);
/// The same, with the keys in lower case.
Options take_options(dialect::Tokens& tokens);
/// A key of those, which is a string or has dots.
std::string take_property_key(dialect::Tokens& tokens);
/// Such as "(a, b)".
std::vector<std::string> take_names(dialect::Tokens& tokens);

/// Such as "a VARCHAR(3) NOT NULL DEFAULT 'x' COMMENT 'y'", without a parenthesis.
ColumnEntry take_column(dialect::Tokens& tokens);
std::vector<ColumnEntry> take_columns(dialect::Tokens& tokens);
/// Throws if two have the same name.
void check_distinct(const std::vector<ColumnEntry>& columns);
/// Its place. Throws if there is none.
std::size_t find_column(std::span<const ColumnEntry> columns, const std::string& name);

struct PartitionItem {
  std::string column;
  bool has_value = false;
  PartitionValue value{};
};
using PartitionSpec = std::vector<PartitionItem>;

/// Takes "PARTITION (day = 'mon', hour)", if it comes next.
PartitionSpec take_partition(dialect::Tokens& tokens);
/// The values that it has, cast to their columns' types. With `needs_values`, each item must have
/// one.
PartitionFilter partition_filter(SessionState& session, const TableEntry& table,
                                 const PartitionSpec& spec, bool needs_values = true);

/// The rest of the statement, without its semicolons. It takes nothing.
std::string_view remaining_text(const dialect::Tokens& tokens);

}  // namespace faro::sql
