#pragma once

#include "formats/text/csv_records.h"

namespace faro::sql {

/// Which fields are null, and which rows are skipped.
class CsvBlanks {
 public:
  explicit CsvBlanks(const TextFile& text);

  /// In quotes, even nothing is a string. For other types, blanks around a value do not count.
  std::optional<std::string_view> value_of(const CsvField& field, bool as_string) const;
  /// An empty line is no row, so writers spell the null of a table of one column as "".
  bool is_lone_null(const CsvRecords& records) const {
    return records.fields().size() == 1 && records.fields()[0].text.empty() && null_.empty();
  }
  bool skips(const CsvRecords& records) const { return skips_empty_ && records.is_empty_row(); }

 private:
  std::string null_;
  bool skips_empty_;
};

std::unique_ptr<ChunkSource> open_csv_rows(const SplitRequest& request,
                                           const FormatContext& context);

}  // namespace faro::sql
