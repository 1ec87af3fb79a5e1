#include "formats/text/value_printer.h"

#include <algorithm>
#include <charconv>

#include "duck/sql_text.h"
#include "faro/base/error.h"
#include "faro/base/text.h"
#include "faro/io/compressed_output.h"
#include "faro/io/text_output.h"
#include "faro/serde/detail/java_real.h"
#include "formats/text/text_options.h"

namespace faro::sql {
namespace {

Compression compression_of(const Options& options) {
  const std::size_t choice =
      TextOptions(options).choice("compression", {"none", "uncompressed", "gzip", "bzip2"});
  if (choice < 2) return Compression::none;
  return choice == 2 ? Compression::gzip : Compression::bzip2;
}

}  // namespace

DecimalDigits decimal_at(const ColumnView& column, std::size_t row) {
  const int precision = column.field->type.precision;
  if (precision <= 4) return column.at<std::int16_t>(row);
  if (precision <= 9) return column.at<std::int32_t>(row);
  if (precision <= 18) return column.at<std::int64_t>(row);
  const auto& wide = column.at<duckdb_hugeint>(row);
  return DecimalDigits{wide.upper} << 64 | wide.lower;
}

ColumnView::ColumnView(const Field& column, duckdb_vector vector)
    : field(&column), validity(duckdb_vector_get_validity(vector)) {
  using enum DataType::Kind;
  const DataType& type = column.type;
  if (type.kind != record) data = duckdb_vector_get_data(vector);
  if (type.kind == array || type.kind == map) vector = duckdb_list_vector_get_child(vector);
  for (std::size_t i = 0; i < type.children.size(); ++i) {
    children.emplace_back(type.children[i],
                          type.kind == array ? vector : duckdb_struct_vector_get_child(vector, i));
  }
}

void ValuePrinter::append_time(const ColumnView& column, std::size_t row) {
  static const TimePattern kDate("yyyy-MM-dd", "");
  static const std::array kLocal{TimePattern("yyyy-MM-dd'T'HH:mm:ss.SSS", ""),
                                 TimePattern("yyyy-MM-dd'T'HH:mm:ss.SSSSSS", "")};
  static const std::array kZoned{TimePattern("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", ""),
                                 TimePattern("yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXX", "")};
  // No pattern prints a time beyond this, and up to it no sum overflows.
  constexpr std::int64_t kFarDays = 20'000'000;
  const DataType::Kind kind = column.field->type.kind;
  if (kind == DataType::Kind::date) {
    const auto days = std::clamp<std::int64_t>(column.at<std::int32_t>(row), -kFarDays, kFarDays);
    return (times_.date ? *times_.date : kDate).append(text_, days * kMicrosPerDay, 0);
  }
  const std::int64_t micros =
      std::clamp(column.at<std::int64_t>(row), -kFarDays * kMicrosPerDay, kFarDays * kMicrosPerDay);
  const std::size_t fine = micros % 1000 != 0 ? 1 : 0;
  if (kind == DataType::Kind::timestamp_ntz)
    return (times_.timestamp_ntz ? *times_.timestamp_ntz : kLocal[fine]).append(text_, micros, 0);
  const int offset = times_.zone.offset_at(divide_down(micros, kMicrosPerSecond));
  (times_.timestamp ? *times_.timestamp : kZoned[fine])
      .append(text_, micros + offset * kMicrosPerSecond, offset);
}

std::string_view ValuePrinter::text(const ColumnView& column, std::size_t row) {
  using enum DataType::Kind;
  text_.clear();
  char* const room = reinterpret_cast<char*>(text_.room(detail::kLongestReal));
  const auto integer = [&](std::int64_t number) {
    return std::string_view(room, std::to_chars(room, room + detail::kLongestReal, number).ptr);
  };
  switch (column.field->type.kind) {
    case boolean: return column.at<bool>(row) ? "true" : "false";
    case int8: return integer(column.at<std::int8_t>(row));
    case int16: return integer(column.at<std::int16_t>(row));
    case int32: return integer(column.at<std::int32_t>(row));
    case int64: return integer(column.at<std::int64_t>(row));
    case float32: return {room, detail::write_java_real(room, column.at<float>(row))};
    case float64: return {room, detail::write_java_real(room, column.at<double>(row))};
    case decimal: append_decimal(text_, decimal_at(column, row), column.field->type.scale); break;
    case string:
    case binary: return column.text(row);
    default: try { append_time(column, row);
      } catch (const Error& error) {
        throw error.within("writing the column " + quote(column.field->name));
      }
  }
  return as_text(text_.view());
}

std::string prepare_text_output(std::string_view name, const Options& options) {
  using enum DataType::Kind;
  const TextOptions given(options);
  given.choice("encoding", {"UTF-8", "UTF8"});
  if (given.text("lineSep") == "") given.refuse("lineSep", "some text");
  for (const auto kind : {date, timestamp, timestamp_ntz}) TimeOptions::pattern(options, kind);
  return std::string(name).append(suffix_of(compression_of(options)));
}

void write_lines(ChunkSource& rows, const Columns& columns, const Options& options,
                 WritableFile& file, std::string_view header, const LinePrinter& print) {
  const Schema schema = schema_of(columns);
  const std::string line_end = TextOptions(options).text("lineSep").value_or("\n");
  CompressedOutput output(file, compression_of(options));
  TextBuffer text([&](ByteView piece) { output.write(piece, false); });
  if (!header.empty()) text.append(as_bytes(std::string(header) + line_end));
  while (const Chunk* chunk = rows.next()) {
    std::vector<ColumnView> views;
    views.reserve(schema.size());
    for (std::size_t i = 0; i < schema.size(); ++i) views.emplace_back(schema[i], chunk->vector(i));
    for (std::size_t row = 0, size = chunk->size(); row < size; ++row) {
      print(views, row, text);
      text.append(as_bytes(line_end));
    }
  }
  text.write_pieces();
  output.write(text.view(), true);
}

}  // namespace faro::sql
