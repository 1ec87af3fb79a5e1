#pragma once

#include <optional>
#include <set>

#include "catalog/entries.h"
#include "catalog/sqlite.h"

namespace faro::sql {

/// What is in a location's folder but is no part of its table.
struct Litter {
  std::string job;  ///< A write that has not committed, whose files have this in their names.
  /// What a commit has outdated, relative to the folder. An empty path is the folder itself.
  std::set<std::string> paths;
  bool whole_if_failed = false;  ///< Whether the folder was made for that write.
};

/// The databases, tables and views of one warehouse, in SQLite. Until the first change there is no
/// file, and only the database `default`. It belongs to one thread at a time.
class Metastore {
 public:
  /// The folder is absolute. Without one, it refuses to change.
  explicit Metastore(std::string folder) : folder_(std::move(folder)) {}

  /// Whether there is a file that may be changed.
  bool is_writable();
  /// Makes the file if it is not there, and returns its folder.
  const std::string& create();
  const std::string& folder() const { return folder_; }
  /// Makes one transaction of several calls. Each of the calls below is one by itself too.
  void change(const std::function<void()>& body);

  std::vector<std::string> databases();
  std::optional<DatabaseEntry> find_database(const std::string& name);
  /// Throws if there is none.
  DatabaseEntry database(const std::string& name);
  void put(const DatabaseEntry& database);
  /// Throws if it has tables or views.
  void remove_database(const std::string& name);

  std::vector<std::string> tables(const std::string& database);
  std::optional<TableEntry> find(const TableName& name);
  /// Adds or replaces it, with a new revision. It keeps its partitions.
  void put(const TableEntry& table);
  /// Throws if the name is taken.
  void add(const TableEntry& table);
  void remove(const TableName& name);
  /// A table other than `except` whose location is this one or lies inside it.
  std::optional<TableName> table_within(const std::string& location, const TableName& except);

  /// Their folders in order, such as "day=1/hour=2".
  std::vector<std::string> partitions(const TableName& name);
  void change_partitions(const TableName& name, const std::vector<std::string>& removed,
                         const std::vector<std::string>& added);

  std::vector<std::string> littered_locations();
  Litter litter(const std::string& location);
  void put(const std::string& location, const Litter& litter);

 private:
  Sqlite& store();
  bool has_schema(Sqlite& file) const;

  std::string folder_;
  std::optional<Sqlite> file_;
  std::optional<Sqlite> empty_;  // Stands in for a missing file.
};

[[noreturn]] void refuse_existing(const TableName& name);

}  // namespace faro::sql
