#include <array>
#include <charconv>
#include <cmath>

#include "faro/serde/detail/java_real.h"
#include "formats/cells.h"
#include "formats/text/json_cursor.h"
#include "formats/text/time_zone.h"
#include "functions/nested/json_text.h"
#include "functions/nested/json_values.h"
#include "functions/scalar/values.h"
#include "functions/text/interval_text.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect {
namespace {

class JsonOfValues {
 public:
  void run(NativeRow& row) {
    if (row.is_null(2)) row.fail("the options of to_json are null");
    const bool changed = settings_.update(row, "to_json");
    if (changed) cells_.emplace(settings_.type, "of to_json");
    if (changed || row.row() == 0) cells_->start(row.vector(0));
    if (row.is_null(0)) return row.give_null();
    out_.clear();
    write(*cells_, row.row());
    row.give_text(as_text(out_.view()));
  }

 private:
  void write(const CellReader& cells, std::size_t row) {
    const Kind kind = cells.type().kind;
    if (cells.is_null(row)) return out_.append(as_bytes("null"));
    if (kind == Kind::record) return write_object(cells, row);
    if (kind == Kind::array || kind == Kind::map) return write_entries(cells, row);
    if (kind == Kind::string) return append_json_string(out_, cells.bytes(row));
    text_.clear();
    if (is_datetime(cells.type())) {
      append_time(cells, row);
    } else {
      append_plain(cells, row);
    }
    const std::string_view text = as_text(text_.view());
    const bool is_bare = kind <= Kind::decimal && text != "NaN" && !text.ends_with("Infinity");
    is_bare ? out_.append(text_.view()) : append_json_string(out_, text);
  }

  void write_object(const CellReader& cells, std::size_t row) {
    out_.append_le('{');
    for (std::size_t i = 0; i < cells.children().size(); ++i) {
      if (settings_.skips_nulls && cells.children()[i].is_null(row)) continue;
      append_json_string(out_, cells.type().children[i].name);
      out_.append_le(':');
      write(cells.children()[i], row);
      out_.append_le(',');
    }
    close_json(out_, '}');
  }

  void write_entries(const CellReader& cells, std::size_t row) {
    const bool is_map = cells.type().kind == Kind::map;
    const auto [first, count] = cells.at<duckdb_list_entry>(row);
    out_.append_le(is_map ? '{' : '[');
    for (std::size_t entry = first; entry < first + count; ++entry) {
      if (is_map) {
        text_.clear();
        append_key(cells.children()[0], entry);
        append_json_string(out_, as_text(text_.view()));
        out_.append_le(':');
      }
      write(cells.children().back(), entry);
      out_.append_le(',');
    }
    close_json(out_, is_map ? '}' : ']');
  }

  // A key is printed as Spark holds it, so a date is its number.
  void append_key(const CellReader& cells, std::size_t row) {
    if (cells.is_null(row)) return text_.append(as_bytes("null"));
    if (cells.type().kind == Kind::string) return text_.append(as_bytes(cells.bytes(row)));
    if (!is_nested(cells.type())) return append_plain(cells, row);
    text_.append_le('[');
    const auto append_part = [&](const CellReader& part, std::size_t at) {
      append_key(part, at);
      text_.append_le(',');
    };
    if (cells.type().kind == Kind::record) {
      for (const CellReader& field : cells.children()) append_part(field, row);
    } else {
      const auto [first, count] = cells.at<duckdb_list_entry>(row);
      for (std::size_t i = 0; i < count; ++i) append_part(cells.children()[0], first + i);
    }
    close_json(text_, ']');
  }

  void append_plain(const CellReader& cells, std::size_t row) {
    std::array<char, detail::kLongestReal> room;
    const auto append_up_to = [&](const char* end) { text_.append(as_bytes({room.data(), end})); };
    switch (cells.type().kind) {
      case Kind::boolean: return text_.append(as_bytes(cells.at<bool>(row) ? "true" : "false"));
      case Kind::float32:
        return append_up_to(detail::write_java_real(room.data(), cells.at<float>(row)));
      case Kind::float64:
        return append_up_to(detail::write_java_real(room.data(), cells.at<double>(row)));
      case Kind::decimal: return append_big_decimal(cells.unscaled(row), cells.type().scale);
      case Kind::binary: return append_base64(text_, cells.bytes(row));
      case Kind::other: return append_interval_of(cells, row);
      default: return append_up_to(std::to_chars(room.begin(), room.end(), cells.integer(row)).ptr);
    }
  }

  // Java gives a decimal an exponent if its first digit is more than six places after the point.
  void append_big_decimal(Int128 unscaled, int scale) {
    int digits = 1;
    for (Int128 rest = unscaled / 10; rest != 0; rest /= 10) ++digits;
    const int exponent = digits - 1 - scale;
    append_decimal(text_, unscaled, exponent >= -6 ? scale : digits - 1);
    if (exponent < -6) text_.append(as_bytes("E" + std::to_string(exponent)));
  }

  void append_interval_of(const CellReader& cells, std::size_t row) {
    const DataType& type = cells.type();
    const auto value = cells.at<duckdb_interval>(row);
    scratch_.clear();
    if (type.first_unit == Unit::none) {
      append_calendar_interval(scratch_, value.months, value.days, value.micros);
    } else {
      append_interval(scratch_, type.is_year_month() ? value.months : micros_of(value), type);
    }
    text_.append(as_bytes(scratch_));
  }

  void append_time(const CellReader& cells, std::size_t row) {
    static const TimePattern kDate("yyyy-MM-dd", "");
    static const TimePattern kLocal("yyyy-MM-dd'T'HH:mm:ss.SSS", "");
    static const TimePattern kZoned("yyyy-MM-dd'T'HH:mm:ss.SSSXXX", "");
    const std::int64_t value = cells.integer(row);
    if (cells.type().kind == Kind::date)
      return (settings_.date ? *settings_.date : kDate).append(text_, checked_micros(value, 0), 0);
    if (cells.type().kind == Kind::timestamp_ntz)
      return (settings_.timestamp_ntz ? *settings_.timestamp_ntz : kLocal).append(text_, value, 0);
    const int offset = settings_.zone->offset_at(divide_down(value, kMicrosPerSecond));
    (settings_.timestamp ? *settings_.timestamp : kZoned)
        .append(text_, value + offset * kMicrosPerSecond, offset);
  }

  JsonSettings settings_;
  std::optional<CellReader> cells_;
  Buffer out_;
  Buffer text_;  // Of one plain value or key.
  std::string scratch_;
};

}  // namespace

void give_json_of_value(NativeRow& row) { state_of<JsonOfValues>(row).run(row); }

}  // namespace faro::sql::dialect
