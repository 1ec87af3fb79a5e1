#pragma once

#include "catalog/folder_locks.h"
#include "catalog/warehouse.h"
#include "files/partitions.h"

namespace faro::sql {

// The files in a table's folder. Paths are relative to that folder.

/// The files of one partition, or those at the top, whose `folder` is empty.
struct DataFolder {
  std::string folder;  ///< Such as "day=1/hour=2".
  std::vector<std::string> paths;
};

/// The folder itself and all `key=value` folders below it, without hidden files. It is for a
/// writer, and throws at a link, through which it could remove what is not the table's.
std::vector<DataFolder> walk_folders(Warehouse& warehouse, const std::string& location);

/// The table's rows, in the files that it has now. `locks` are those of its location, and keep the
/// files for a while. Nothing if its entry has changed otherwise than by a write.
std::optional<Query> read_table(Warehouse& warehouse, TableEntry& table, FolderLocks& locks);

/// Those of a table's options that the format takes for reading, or for writing.
Options options_among(const Options& options, const std::vector<std::string_view>& known);

/// Throws if the table would read the files of a write otherwise than they are written, by its
/// options or by the spelling of the files that stay.
void check_reads_its_writes(Warehouse& warehouse, const TableEntry& table,
                            std::span<const DataFolder> staying);

/// Whether the folder has the keys of the table's partitions.
bool is_partition_of(const TableEntry& table, const std::string& folder);
/// For each folder of a partition, its values as faro prints them, so that `k=07` and `k=7` are
/// equal for a number. Throws for a value that its column cannot have.
std::vector<std::vector<PartitionValue>> partition_values(SessionState& session,
                                                          const TableEntry& table,
                                                          const std::vector<std::string>& folders);

}  // namespace faro::sql
