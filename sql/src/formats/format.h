#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>

#include "duck/database.h"
#include "faro/io/file_systems.h"
#include "faro/io/listed_file.h"
#include "faro/registry/registry.h"
#include "faro/sql/types.h"

namespace faro::sql {

/// A reader's or writer's options. Keys are in lower case, as Spark ignores their case.
using Options = std::map<std::string, std::string>;

/// What a format may use, in the driver or in a task. All of it outlives the readers and writers.
struct FormatContext {
  const Conf& conf;
  const Registry& registry;
  const FileSystems& file_systems;
  /// Has one thread and the session's time zone, for casts and for DuckDB's own readers and
  /// writers.
  Database& database;
  const std::string& time_zone;  ///< The session's.
  const std::string& scratch_folder;
  const ScanScope& scope;
};

struct DataFile {
  std::string path;
  FileVersion version;  ///< To open it as a ListedFile.
};

/// A split owns the rows, or the groups of rows, that start inside its range.
struct SplitRequest {
  const DataFile& file;
  ByteRange range;
  const Schema& schema;    ///< Of the table without its partition columns, inferred or given.
  const Columns& columns;  ///< The same as DuckDB's types.
  std::span<const std::size_t> wanted;  ///< Indexes into those two. There is at least one.
  const Options& options;
};

/// A kind of file. It has no state. Its errors name the file, and the place in it.
class Format {
 public:
  virtual ~Format() = default;

  /// Spark's names for the options that it takes. Any other is refused before the format is called.
  virtual std::vector<std::string_view> read_options() const = 0;
  virtual std::vector<std::string_view> write_options() const = 0;

  /// In the driver, once for a table of at least one file. Returns `given` if that is not empty and
  /// can be read, and otherwise infers the schema. It checks the options, and adds to them what it
  /// has found out and tasks need, such as the separator.
  virtual Schema prepare(std::span<const DataFile> files, const Schema& given, Options& options,
                         const FormatContext& context) const = 0;
  /// Whether several tasks can share the file.
  virtual bool splittable(const DataFile& file, const Options& options) const = 0;
  /// The split's rows, with the wanted columns in that order and in exactly those types. What the
  /// request refers to outlives the source.
  virtual std::unique_ptr<ChunkSource> open(const SplitRequest& request,
                                            const FormatContext& context) const = 0;

  /// In the driver: throws unless it can write this schema with these options. Returns the end of
  /// its files' names, such as ".snappy.parquet".
  virtual std::string prepare_write(const Schema& schema, const Options& options) const = 0;
  /// Writes one whole file, but does not close it. No column has DataType::Kind::other.
  virtual void write(ChunkSource& rows, const Columns& columns, const Options& options,
                     WritableFile& file, const FormatContext& context) const = 0;
};

/// By Spark's name, in any case. Throws for an unknown one, and lists those that there are.
const Format& format_named(std::string_view name);

/// Throws for an option that is not among `known`. Returns them with their keys in lower case.
Options checked_options(const Options& given, std::string_view format,
                        std::vector<std::string_view> known);

const Format& avro_format();
const Format& csv_format();
const Format& json_format();
const Format& orc_format();
const Format& parquet_format();
const Format& text_format();

}  // namespace faro::sql
