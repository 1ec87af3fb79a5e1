#pragma once

#include <optional>
#include <string>

#include "faro/base/scratch.h"
#include "formats/format.h"

namespace faro::sql {

/// A Parquet file, as DuckDB's reader sees it. Its errors name the file.
class ParquetFile {
 public:
  /// DuckDB reads only local files. One on another file system gets a sparse copy in the scratch
  /// folder, which has its footer and later the chunks of the selected columns.
  ParquetFile(const DataFile& file, const FormatContext& context);

  /// DuckDB's call that reads these local files, and takes nothing from their paths.
  static std::string reader_sql(std::span<const std::string> paths);

  /// Spark's types for its columns.
  const Schema& schema() const { return schema_; }
  /// Whether DuckDB's reader gives those types by itself.
  bool reads_as_it_is() const { return reads_as_it_is_; }
  /// Whether Spark wrote its dates in the Julian calendar where they are before 1582.
  bool has_hybrid_calendar();
  /// Starts a query for the items, which use only these columns, over the row groups that start
  /// inside the range.
  void select(const std::string& items, std::span<const std::string> columns, ByteRange range);
  const Chunk* next();

 private:
  std::vector<std::vector<std::string>> ask(std::string_view items, std::string_view function,
                                            std::string_view rest = {});
  /// The row groups of a split.
  struct Share {
    std::string condition = "true";
    std::uint64_t first_group = 0;
    std::uint64_t end_group = UINT64_MAX;
  };

  Share share_of(ByteRange range);
  void fetch_footer();
  void fetch_columns(std::span<const std::string> columns, const Share& share);
  void fetch(std::vector<ByteRange> ranges);
  template <class Step>
  auto naming_the_file(Step step);

  FileVersion version_;
  const CancelFlag* cancel_;
  ListedFile file_;
  std::optional<OwnedFolder> copy_;
  std::string local_path_;
  std::uint64_t fetched_from_ = 0;  // The copy has all bytes from here on.
  Connection connection_;
  Schema schema_;
  bool reads_as_it_is_ = true;
  std::unique_ptr<Result> rows_;
};

/// DuckDB's call that reads these files with exactly this schema, if it can. It then skips the row
/// groups that a filter rules out. Throws if the files disagree.
std::optional<std::string> native_parquet_reader(std::span<const DataFile> files,
                                                 const Schema& schema, const Options& options,
                                                 const FormatContext& context);

}  // namespace faro::sql
