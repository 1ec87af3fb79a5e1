#pragma once

#include "catalog/catalog.h"

namespace faro::sql {

// Each change of a table's files. A reader sees all of one or none of it, whenever the process
// dies.

/// Values for some of a table's partition columns, by their place among those, as faro prints them.
using PartitionFilter = std::map<std::size_t, PartitionValue>;

std::vector<std::string> matching_partitions(SessionState& session, const TableEntry& table,
                                             const std::vector<std::string>& folders,
                                             const PartitionFilter& filter);
/// The folder of the partition, if the filter has all its values.
std::optional<std::string> only_partition(const TableEntry& table, const PartitionFilter& filter);

WriteRequest write_request(const Warehouse& warehouse, const TableEntry& table);

/// Which of a table's rows give way to the new ones.
struct Replacing {
  enum class Kind : std::uint8_t {
    nothing,
    matching,  ///< Those of all partitions that fit the filter.
    written,   ///< Those of the partitions that get rows.
  };
  Kind kind = Kind::nothing;
  PartitionFilter filter{};
};

/// `rows` has the table's columns, by name and type. If it is null, nothing is added.
void write_table(Warehouse& warehouse, LockedTable& table, const Query* rows,
                 const Replacing& replacing);

/// Makes a table, whose location is set, with these rows or with none. If it `replaces`, it takes
/// the place of a table of its name, and of the files at its location.
void create_table(Warehouse& warehouse, const TableEntry& table, const Query* rows, bool replaces);
void drop_table(Warehouse& warehouse, LockedTable& table);
void rename_table(Warehouse& warehouse, LockedTable& table, const TableName& name);
void drop_partitions(Warehouse& warehouse, LockedTable& table,
                     const std::vector<std::string>& folders);

}  // namespace faro::sql
