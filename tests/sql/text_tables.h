#pragma once

#include <numeric>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "formats/format.h"
#include "support/temp_dir.h"

namespace faro::sql {

/// Reads and writes through a format alone, in New York's time zone.
class TextTables {
 public:
  /// Such as "1|a", with "~" for a null.
  using Rows = std::vector<std::string>;

  struct Reading {
    std::string schema{};
    std::uint64_t split_size = UINT64_MAX;
    std::vector<std::size_t> wanted{};  ///< All, if it is empty.
    bool as_json = false;               ///< It gives lines of JSON, which takes no query.
  };

  TextTables() { conf_.set("spark.log.level", "OFF"); }

  Rows read_files(std::string_view format_name, const std::vector<std::string>& paths,
                  const Options& given, Reading reading) {
    const Format& format = format_named(format_name);
    Options options = checked_options(given, format_name, format.read_options());
    std::vector<DataFile> files;
    files.reserve(paths.size());
    for (const std::string& path : paths)
      files.push_back({path, version_of(systems_.of(path), path)});
    const Schema schema = format.prepare(
        files, reading.schema.empty() ? Schema() : parse_schema(reading.schema), options, context_);
    last_schema = schema_text(schema);
    const Columns& columns = columns_of(schema);
    if (reading.wanted.empty()) {
      reading.wanted.resize(schema.size());
      std::iota(reading.wanted.begin(), reading.wanted.end(), 0);
    }
    Columns wanted;
    for (const std::size_t column : reading.wanted) {
      wanted.names.push_back("c" + std::to_string(column));
      wanted.types.push_back(columns.types[column]);
    }
    Rows rows;
    for (const DataFile& file : files) {
      const std::uint64_t size = file.version.size;
      const std::uint64_t step = format.splittable(file, options) ? reading.split_size : size;
      for (ByteRange range; range.end < size; range.start = range.end) {
        range.end += std::min(step, size - range.start);
        const auto source =
            format.open({file, range, schema, columns, reading.wanted, options}, context_);
        reading.as_json ? append_json(*source, wanted, rows) : append_rows(*source, wanted, rows);
      }
    }
    return rows;
  }

  Rows read(std::string_view format, std::string_view text, const Options& options,
            Reading reading) {
    return read_files(format, {folder.write("data." + std::string(format), text)}, options,
                      std::move(reading));
  }
  Rows read(std::string_view format, std::string_view text, const Options& options = {}) {
    return read(format, text, options, {});
  }

  /// Returns the path, which is named as a part of Spark's.
  std::string write(std::string_view format_name, const std::string& query,
                    const Options& given = {}) {
    const Format& format = format_named(format_name);
    const Options options = checked_options(given, format_name, format.write_options());
    Connection connection(database_);
    const auto rows = connection.query(query);
    last_schema = schema_text(schema_of(rows->columns()));
    const std::string path = folder / ("part-00000-" + std::to_string(++written_) +
                                       format.prepare_write(schema_of(rows->columns()), options));
    const auto file = systems_.of(path).create(path, WriteMode::plain);
    format.write(*rows, rows->columns(), options, *file, context_);
    file->close();
    return path;
  }

  Rows rows_of(const std::string& query) {
    Connection connection(database_);
    const auto source = connection.query(query);
    Rows rows;
    append_rows(*source, source->columns(), rows);
    return rows;
  }

  test::TempDir folder;
  std::string last_schema;

 private:
  struct Lines final : WritableFile {
    void append(ByteView bytes) override { text += as_text(bytes); }
    void close() override {}
    std::string text;
  };

  const Columns& columns_of(const Schema& schema) {
    if (known_columns_.size() > 1000) known_columns_.clear();
    Columns& columns = known_columns_[schema_text(schema)];
    if (columns.size() == 0) columns = Connection(database_).describe(empty_query(schema));
    return columns;
  }

  void append_json(ChunkSource& source, const Columns& columns, Rows& rows) {
    Lines lines;
    json_format().write(source, columns, {{"timezone", "UTC"}}, lines, context_);
    for (std::string& line : split_list(lines.text, '\n')) rows.push_back(std::move(line));
  }

  void append_rows(ChunkSource& source, const Columns& columns, Rows& rows) {
    Connection connection(database_);
    connection.bind_table(1, table_of(source, columns));
    for (const auto& row :
         connection.texts("SELECT coalesce(COLUMNS(*)::VARCHAR, '~') FROM faro_table(1)"))
      rows.push_back(join(row, "|"));
  }

  Conf conf_;
  Registry registry_;
  FileSystems systems_{conf_};
  std::string zone_ = "America/New_York";
  Database database_{{.memory = 256 * kMiB, .spill_folder = folder.path(), .time_zone = zone_}};
  FixedBudget memory_{64 * kMiB, 64 * kMiB};
  CancelFlag cancel_;
  ScanScope scope_{memory_, cancel_};
  FormatContext context_{conf_, registry_, systems_, database_, zone_, folder.path(), scope_};
  std::map<std::string, Columns> known_columns_;
  int written_ = 0;
};

}  // namespace faro::sql
