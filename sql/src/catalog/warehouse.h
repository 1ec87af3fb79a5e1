#pragma once

#include "catalog/metastore.h"

namespace faro::sql {

/// Whether a database, a table or a lasting view may be called so. Such a name is safe in a path.
bool is_storable_name(std::string_view name);
void check_storable_name(const std::string& name);

/// A session's way to `spark.sql.warehouse.dir` and its metastore. Making one touches no file.
class Warehouse {
 public:
  explicit Warehouse(SessionState& session);

  SessionState& session() const { return *session_; }
  Metastore& metastore() { return metastore_; }

  std::string path_of(const std::string& location) const;
  FileSystem& files_at(const std::string& location) const;
  /// The location of a user's path. If that is relative, it starts at the location `base`.
  std::string location_of(const std::string& path, const std::string& base) const;
  /// The same for a table, whose path starts at its database's folder, as in Spark. One that is
  /// missing there, and is found from the working directory, means that.
  std::string unmanaged_location(const std::string& path, const std::string& database);
  std::string managed_location(const TableName& name);
  /// Throws if a link has taken the place of the location, or of a folder above it.
  void check_unlinked(const std::string& location) const;
  /// Removes a folder only if nothing is in it.
  void remove_if_empty(const std::string& location) const;

 private:
  SessionState* session_;
  std::string root_;
  Metastore metastore_;
};

bool is_local_path(std::string_view path);

}  // namespace faro::sql
