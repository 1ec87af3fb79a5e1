#include "frame/literals.h"

#include <fmt/core.h>

#include <cmath>

#include "faro/base/detail/hex.h"
#include "faro/base/text.h"
#include "frame/formula.h"
#include "functions/casts.h"

namespace faro::sql {
namespace {

using std::chrono::microseconds;

Column literal(Term term, std::string_view name) {
  const bool can_be_name = !name.empty() && name.find('\0') == std::string_view::npos;
  term.name = can_be_name ? std::string(name) : quote(name);
  return constant_column(std::move(term));
}

Column literal_from_text(std::string_view text, const DataType& type) {
  return literal(dialect::cast(dialect::string_literal(text), type), text);
}

// `pattern` has a place for the days or microseconds.
Column time_literal(fmt::format_string<std::int64_t&> pattern, DataType::Kind kind,
                    std::int64_t ticks) {
  return literal({.sql = fmt::format(pattern, ticks), .type = kind, .constant = true},
                 Cell(kind, ticks).text());
}

}  // namespace

Column lit(std::nullopt_t) { return constant_column(dialect::null_literal()); }

Column lit(std::string_view text) { return literal(dialect::string_literal(text), text); }

Column lit(const Bytes& bytes) {
  return constant_column(dialect::typed_literal("X", to_hex(bytes)));
}

Column lit(std::chrono::sys_days day) {
  return time_literal("(DATE '1970-01-01' + CAST({} AS INTEGER))", DataType::Kind::date,
                      day.time_since_epoch().count());
}

Column lit(std::chrono::sys_time<microseconds> instant) {
  return time_literal("make_timestamptz(CAST({} AS BIGINT))", DataType::Kind::timestamp,
                      instant.time_since_epoch().count());
}

Column lit(std::chrono::local_time<microseconds> time) {
  return time_literal("make_timestamp(CAST({} AS BIGINT))", DataType::Kind::timestamp_ntz,
                      time.time_since_epoch().count());
}

Column lit(microseconds interval) {
  const std::vector<std::string> parts{std::to_string(interval.count()), "MICROSECONDS"};
  return constant_column(
      dialect::coerce(dialect::interval_literal(parts),
                      DataType::interval(DataType::Unit::day, DataType::Unit::second)));
}

Column detail::bool_literal(bool value) { return constant_column(dialect::boolean_literal(value)); }

Column detail::integer_literal(const std::string& digits, std::size_t signed_bytes) {
  if (signed_bytes > 8 && !std::in_range<std::int64_t>(std::stoull(digits)))
    return literal_from_text(digits, DataType::decimal(20, 0));
  const char* suffix = signed_bytes == 1   ? "Y"
                       : signed_bytes == 2 ? "S"
                       : signed_bytes == 4 ? ""
                                           : "L";
  return constant_column(dialect::number_literal(digits + suffix));
}

Column detail::real_literal(double value, bool single) {
  const DataType::Kind kind = single ? DataType::Kind::float32 : DataType::Kind::float64;
  const std::string text = Cell(kind, value).text();
  if (!std::isfinite(value)) return literal_from_text(text, kind);
  return constant_column(dialect::number_literal(text + (single ? "F" : "D")));
}

Column literal_of(const Cell& cell, const DataType& type) {
  if (cell.is_null()) return lit(std::nullopt);
  switch (type.kind) {
    case DataType::Kind::date: return lit(cell.as<std::chrono::sys_days>());
    case DataType::Kind::timestamp: return lit(cell.as<std::chrono::sys_time<microseconds>>());
    case DataType::Kind::timestamp_ntz:
      return lit(cell.as<std::chrono::local_time<microseconds>>());
    case DataType::Kind::binary: return lit(to_bytes(as_bytes(cell.as<std::string>())));
    default: return literal_from_text(cell.text(), type);
  }
}

}  // namespace faro::sql
