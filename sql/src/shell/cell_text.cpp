#include "shell/cell_text.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "faro/serde/detail/java_real.h"
#include "formats/text/json_cursor.h"
#include "formats/text/numbers.h"
#include "shell/time_spelling.h"

namespace faro::sql {
namespace {

void add_text(Buffer& out, std::string_view text) { out.append(as_bytes(text)); }

template <class... Arguments>
std::string_view add_chars(Buffer& out, Arguments... arguments) {
  char* const room = reinterpret_cast<char*>(out.room(detail::kLongestReal));
  const std::string_view text(room,
                              std::to_chars(room, room + detail::kLongestReal, arguments...).ptr);
  out.commit(text.size());
  return text;
}

// As DuckDB spells a BLOB.
std::string_view escaped_bytes(Buffer& room, std::string_view bytes) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  room.clear();
  for (const char c : bytes) {
    const auto byte = static_cast<std::uint8_t>(c);
    if (byte >= ' ' && byte <= '~' && c != '\\' && c != '\'' && c != '"') {
      room.append_le(c);
    } else {
      add_text(room, "\\x");
      room.append_le(kDigits[byte >> 4]);
      room.append_le(kDigits[byte & 15]);
    }
  }
  return as_text(room.view());
}

bool has_instants(const Schema& fields) {
  return std::ranges::any_of(fields, [](const Field& field) {
    return field.type.kind == DataType::Kind::timestamp || has_instants(field.type.children);
  });
}

}  // namespace

Speller::Speller(SessionState& session, const Schema& schema, Style style) : style_(style) {
  if (!has_instants(schema)) return;
  const auto locked = session.lock();
  // In DuckDB's dialect, SET TimeZone changes it behind the session's back.
  const auto name = session.connection().texts("SELECT system.main.current_setting('TimeZone')");
  zone_.emplace(name.at(0).at(0), session.runtime().database());
}

void Speller::append(Buffer& out, const ColumnView& column, std::size_t row) {
  append_value(out, column, row, style_ == Style::json);
}

// `quoted` is for a value inside another, or in JSON.
void Speller::append_value(Buffer& out, const ColumnView& column, std::size_t row, bool quoted) {
  using enum DataType::Kind;
  if (column.is_null(row)) return add_text(out, "null");
  const DataType& type = column.field->type;
  switch (type.kind) {
    case boolean: return add_text(out, column.at<bool>(row) ? "true" : "false");
    case int8: add_chars(out, int{column.at<std::int8_t>(row)}); return;
    case int16: add_chars(out, int{column.at<std::int16_t>(row)}); return;
    case int32: add_chars(out, column.at<std::int32_t>(row)); return;
    case int64: add_chars(out, column.at<std::int64_t>(row)); return;
    case float32: return append_real(out, column.at<float>(row), quoted);
    case float64: return append_real(out, column.at<double>(row), quoted);
    case decimal: return append_decimal(out, decimal_at(column, row), type.scale);
    case string: return append_string(out, column.text(row), quoted);
    case binary:
      if (is_sparks()) return add_text(out, column.text(row));
      return append_string(out, escaped_bytes(scratch_, column.text(row)), quoted);
    case array: return append_list(out, column, row);
    case map: return append_map(out, column, row);
    case record: return append_struct(out, column, row);
    default:
      if (type.kind == other && !type.is_interval()) return add_text(out, column.text(row));
      return append_time(out, column, row, quoted && !is_sparks());
  }
}

void Speller::append_list(Buffer& out, const ColumnView& column, std::size_t row) {
  const auto [first, count] = column.at<duckdb_list_entry>(row);
  out.append_le('[');
  for (std::size_t entry = first; entry < first + count; ++entry) {
    if (entry > first) add_text(out, style_ == Style::spark ? ", " : ",");
    append_value(out, column.children[0], entry, true);
  }
  out.append_le(']');
}

void Speller::append_map(Buffer& out, const ColumnView& column, std::size_t row) {
  const auto [first, count] = column.at<duckdb_list_entry>(row);
  out.append_le('{');
  const std::size_t start = out.size();
  std::vector<std::string> sorted;
  for (std::size_t entry = first; entry < first + count; ++entry) {
    if (out.size() > start) add_text(out, style_ == Style::spark ? ", " : ",");
    const std::size_t key = out.size();
    append_value(out, column.children[0], entry, is_sparks());
    if (!is_sparks()) {
      // Each key of JSON is a string.
      scratch_.clear();
      scratch_.append(out.view().subspan(key));
      out.resize(key);
      append_json_string(out, as_text(scratch_.view()));
    }
    add_text(out, style_ == Style::spark ? " -> " : ":");
    append_value(out, column.children[1], entry, true);
    if (style_ == Style::hive && count > 1) {
      sorted.emplace_back(as_text(out.view().subspan(start)));
      out.resize(start);
    }
  }
  std::ranges::sort(sorted);
  for (const std::string& entry : sorted) {
    if (out.size() > start) out.append_le(',');
    add_text(out, entry);
  }
  out.append_le('}');
}

void Speller::append_struct(Buffer& out, const ColumnView& column, std::size_t row) {
  out.append_le('{');
  for (const ColumnView& child : column.children) {
    if (&child != column.children.data()) add_text(out, style_ == Style::spark ? ", " : ",");
    if (style_ != Style::spark) {
      append_string(out, child.field->name, true);
      out.append_le(':');
    }
    append_value(out, child, row, true);
  }
  out.append_le('}');
}

void Speller::append_string(Buffer& out, std::string_view text, bool quoted) const {
  if (!quoted || style_ == Style::spark) return add_text(out, text);
  if (style_ != Style::hive) return append_json_string(out, text);
  out.append_le('"');
  add_text(out, text);
  out.append_le('"');
}

void Speller::append_time(Buffer& out, const ColumnView& column, std::size_t row, bool quoted) {
  const DataType& type = column.field->type;
  time_.clear();
  if (type.is_interval()) {
    spell_interval(time_, column.at<duckdb_interval>(row), type, style_ == Style::hive);
  } else if (type.kind == DataType::Kind::date) {
    spell_date(time_, column.at<std::int32_t>(row));
  } else {
    const bool is_instant = type.kind == DataType::Kind::timestamp;
    spell_timestamp(
        time_, column.at<std::int64_t>(row),
        {quoted ? 'T' : ' ', is_instant ? &*zone_ : nullptr, is_instant && !is_sparks()});
  }
  append_string(out, time_, quoted);
}

template <class Real>
void Speller::append_real(Buffer& out, Real number, bool quoted) const {
  if (is_sparks()) {
    char* const room = reinterpret_cast<char*>(out.room(detail::kLongestReal));
    return out.commit(static_cast<std::size_t>(detail::write_java_real(room, number) - room));
  }
  // JSON has no such numbers. These are Spark's strings for them.
  if (std::isnan(number)) return append_string(out, "NaN", quoted);
  if (std::isinf(number)) return append_string(out, number < 0 ? "-Infinity" : "Infinity", quoted);
  const Real size = std::abs(number);
  if (size != 0 && (size < Real{1} / 10'000 || size >= static_cast<Real>(1e16))) {
    add_chars(out, number, std::chars_format::scientific);
  } else if (add_chars(out, number, std::chars_format::fixed).find('.') == std::string_view::npos) {
    add_text(out, ".0");
  }
}

}  // namespace faro::sql
