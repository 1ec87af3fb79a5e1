#pragma once

#include "formats/text/csv_records.h"

namespace faro::sql {

/// Whether it is named as Spark and faro name their CSV. Nothing is guessed about such a file.
bool is_spark_csv(std::string_view path);

/// Sets `sep` and `escape` from the files, unless they are given. `columns` is 0 if not known.
void guess_csv_dialect(std::span<const DataFile> files, std::size_t columns, Options& options,
                       const FormatContext& context);

/// The top of one file.
struct CsvHead {
  CsvHead(const TextFile& text, const CsvDialect& dialect);

  /// The header's names, or the first row if there is no header. An empty file has none.
  std::vector<std::string> first_row;
  std::uint64_t data_start = 0;
  std::size_t title_rows = 0;  ///< That were found above the header.
};

/// Notes the header that all files need to have, unless `enforceSchema` is set.
void note_csv_header(const CsvHead& head, const DataFile& file, Options& options);
void check_csv_header(const CsvHead& head, const TextFile& text);

/// Names for the columns, which are Spark's where the header has none or repeats one.
std::vector<std::string> csv_column_names(const CsvHead& head, const Options& options);

}  // namespace faro::sql
