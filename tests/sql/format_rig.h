#pragma once

#include <numeric>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "formats/format.h"
#include "support/temp_dir.h"

namespace faro::sql {

/// Calls a Format as a table and a save do, without a session.
struct FormatRig {
  using Lines = std::vector<std::string>;

  explicit FormatRig(std::size_t memory_limit = 256 * kMiB) : memory(memory_limit, memory_limit) {}

  /// Returns the file's path.
  std::string write(std::string_view format_name, const std::string& query,
                    const Options& options = {}) {
    const Format& format = format_named(format_name);
    const auto rows = connection.query(query);
    std::string path = folder / ("part-" + std::to_string(written++) +
                                 format.prepare_write(schema_of(rows->columns()), options));
    const auto file = files.of(path).create(path, WriteMode::plain);
    format.write(*rows, rows->columns(), options, *file, context);
    file->close();
    return path;
  }

  struct Reading {
    std::string schema{};
    Options options{};
    std::vector<std::size_t> wanted{};  ///< All, if it is empty.
    std::uint64_t split_size = kGiB;
  };

  /// Each row as a text. It sets `table` and `filled_splits`.
  Lines read(std::string_view format_name, const Lines& paths, Reading how) {
    const Format& format = format_named(format_name);
    std::vector<DataFile> listed;
    for (const std::string& path : paths)
      listed.push_back({path, version_of(files.of(path), path)});
    table = format.prepare(listed, how.schema.empty() ? Schema() : parse_schema(how.schema),
                           how.options, context);
    const Columns columns = connection.describe(empty_query(table));
    if (how.wanted.empty()) {
      how.wanted.resize(table.size());
      std::iota(how.wanted.begin(), how.wanted.end(), 0);
    }
    Columns picked;
    for (const std::size_t column : how.wanted) {
      picked.names.push_back("c" + std::to_string(column));
      picked.types.push_back(columns.types[column]);
    }
    Lines all;
    filled_splits = 0;
    for (const DataFile& file : listed) {
      for (std::uint64_t start = 0; start < file.version.size; start += how.split_size) {
        const ByteRange range{start, std::min(start + how.split_size, file.version.size)};
        const SplitRequest request{file, range, table, columns, how.wanted, how.options};
        const auto source = format.open(request, context);
        connection.bind_table(1, table_of(*source, picked));
        const Lines part = lines("FROM faro_table(1)");
        all.insert(all.end(), part.begin(), part.end());
        if (!part.empty()) ++filled_splits;
      }
    }
    return all;
  }

  /// Such as "(1, a)".
  Lines lines(const std::string& query) {
    Lines all;
    for (auto& row : connection.texts("SELECT row(*COLUMNS(*))::VARCHAR FROM (" + query + ")"))
      all.push_back(std::move(row[0]));
    return all;
  }

  test::TempDir folder;
  Conf conf;
  Registry registry;
  FileSystems files{conf};
  std::string zone = "UTC";
  Database database{{.memory = 256 * kMiB, .spill_folder = folder.path(), .time_zone = zone}};
  Connection connection{database};
  FixedBudget memory;
  CancelFlag cancel;
  ScanScope scope{memory, cancel};
  FormatContext context{conf, registry, files, database, zone, folder.path(), scope};
  std::size_t written = 0;
  Schema table;
  std::size_t filled_splits = 0;
};

}  // namespace faro::sql
