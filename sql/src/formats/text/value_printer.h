#pragma once

#include <functional>

#include "formats/text/value_parser.h"

namespace faro::sql {

/// A column's vector, and those inside it.
struct ColumnView {
  /// The field outlives it.
  ColumnView(const Field& column, duckdb_vector vector);

  bool is_null(std::size_t row) const {
    return field->type.kind == DataType::Kind::null || !is_valid(validity, row);
  }
  template <class T>
  const T& at(std::size_t row) const {
    return static_cast<const T*>(data)[row];
  }
  std::string_view text(std::size_t row) const { return string_of(at<duckdb_string_t>(row)); }

  const Field* field;
  const void* data = nullptr;
  const std::uint64_t* validity;
  /// A struct's fields, an array's element, or a map's key and value.
  std::vector<ColumnView> children;
};

DecimalDigits decimal_at(const ColumnView& column, std::size_t row);

/// Prints values as Spark does, but keeps microseconds.
class ValuePrinter {
 public:
  ValuePrinter(const Options& options, const FormatContext& context) : times_(options, context) {}

  /// A value that is neither null nor nested. It is valid until the next call.
  std::string_view text(const ColumnView& column, std::size_t row);

 private:
  void append_time(const ColumnView& column, std::size_t row);

  TimeOptions times_;
  Buffer text_;
};

/// Checks the options that all text formats share. Returns `name` and the compression's suffix.
std::string prepare_text_output(std::string_view name, const Options& options);

using LinePrinter = std::function<void(std::span<const ColumnView>, std::size_t row, Buffer& out)>;
/// Writes `header` unless it is empty, and a line for each row.
void write_lines(ChunkSource& rows, const Columns& columns, const Options& options,
                 WritableFile& file, std::string_view header, const LinePrinter& print);

}  // namespace faro::sql
