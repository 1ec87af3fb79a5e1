#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/format.h"

namespace faro::sql {

/// A part of one file of a table.
struct TableSplit {
  DataFile file;
  ByteRange range;
  /// For each partition column, its value as DuckDB reads it from text, or nothing for a null.
  std::vector<std::optional<std::string>> partition_values;
};

/// What a process lends to the file tables that it reads. All of it outlives them.
struct FileEnvironment {
  const Conf& conf;
  const Registry& registry;
  const FileSystems& file_systems;
  Database& database;  ///< See FormatContext.
  const std::string& time_zone;
  const std::string& scratch_folder;

  FormatContext with(const ScanScope& scope) const {
    return {conf, registry, file_systems, database, time_zone, scratch_folder, scope};
  }
};

/// Files of one format. Its last columns are those that `key=value` folders give.
class FileTable final : public Table {
 public:
  struct Spec {
    std::string format;
    Options options;
    Schema schema;
    std::size_t partition_columns = 0;
    std::vector<TableSplit> splits;
  };

  /// It cuts large files into splits of `spark.sql.files.maxPartitionBytes`.
  FileTable(Spec spec, const FileEnvironment& environment);
  /// From `encode`, in any process of the application.
  static std::shared_ptr<FileTable> decode(ByteView bytes, const FileEnvironment& environment);

  const Spec& spec() const { return spec_; }
  std::uint64_t bytes() const;
  /// The same table with only these of its splits.
  std::shared_ptr<FileTable> with_splits(std::vector<TableSplit> splits) const;
  /// The share `index` of `count`: consecutive splits of about equal bytes, which may be none.
  /// Files are cut further where that evens the shares out.
  std::vector<TableSplit> share(std::size_t index, std::size_t count) const;
  /// The table with only these splits, for a task.
  Bytes encode(std::span<const TableSplit> splits) const;

  const Columns& columns() const override { return columns_; }
  std::uint64_t estimated_rows() const override;
  std::size_t splits() const override { return spec_.splits.size(); }
  std::unique_ptr<ChunkSource> open(std::size_t split, std::span<const std::size_t> columns,
                                    const ScanScope& scope) const override;

 private:
  class Reader;

  Spec spec_;
  FileEnvironment environment_;
  Columns columns_;
  Schema data_schema_;  // These two lack the partition columns.
  Columns data_columns_;
};

}  // namespace faro::sql
