#pragma once

#include "catalog/table_files.h"

namespace faro::sql {

/// One writer's turn at a table's folder.
///
/// A file system cannot change many files at once, so the metastore says which of a folder's files
/// are litter, and readers skip those. New files are litter until the commit, and the old ones are
/// from then on. Whoever next finds the turn free removes what a dead writer has left.
class TableChange {
 public:
  /// Waits for the turn.
  TableChange(Warehouse& warehouse, std::string location);
  TableChange(const TableChange&) = delete;
  TableChange& operator=(const TableChange&) = delete;
  /// Removes the litter, whether or not it has committed.
  ~TableChange();

  const std::string& location() const { return location_; }
  /// It comes before any file is added. Returns what each new file must have in its name. With
  /// `whole`, a failure removes all of the folder instead.
  std::string begin(bool whole);
  /// Runs `change` in the transaction that makes the new files count, and these no longer. An
  /// empty path is the whole folder.
  void commit(std::set<std::string> outdated, const std::function<void()>& change);

 private:
  Warehouse* warehouse_;
  std::string location_;
  FolderLocks locks_;
};

/// A table as it is, and as it stays while the change lives. A view has no change.
struct LockedTable {
  TableEntry entry;
  std::unique_ptr<TableChange> change;
};
std::optional<LockedTable> lock_table(Warehouse& warehouse, const TableName& name);

/// Removes the litter of all writers that have died.
void sweep_litter(Warehouse& warehouse);

}  // namespace faro::sql
