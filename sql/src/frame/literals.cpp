#include "frame/literals.h"

#include <fmt/core.h>

#include "duck/sql_text.h"
#include "faro/base/detail/hex.h"
#include "faro/base/text.h"
#include "frame/formula.h"

namespace faro::sql {
namespace {

using std::chrono::microseconds;

Column literal(std::string sql, std::string_view name, DataType type) {
  const bool can_be_name = !name.empty() && name.find('\0') == std::string_view::npos;
  const Term term{.sql = std::move(sql),
                  .name = can_be_name ? std::string(name) : quote(name),
                  .type = std::move(type),
                  .literal = true};
  return make_column({[term](const Binder&, const std::string&) { return std::vector{term}; }});
}

Column literal_from_text(std::string_view text, std::string_view name, const DataType& type) {
  return literal(fmt::format("CAST({} AS {})", quote_text(text), type_sql(type)), name, type);
}

Column time_literal(std::string_view function, DataType::Kind kind, std::int64_t micros) {
  return literal(fmt::format("{}(CAST({} AS BIGINT))", function, micros), Cell(kind, micros).text(),
                 {kind});
}

}  // namespace

Column lit(std::nullopt_t) { return literal("NULL", "NULL", {}); }

Column lit(std::string_view text) {
  return literal_from_text(text, text, {DataType::Kind::string});
}

Column lit(const Bytes& bytes) {
  const std::string digits = to_hex(bytes);
  return literal(fmt::format("from_hex('{}')", digits), fmt::format("X'{}'", digits),
                 {DataType::Kind::binary});
}

Column lit(std::chrono::sys_days day) {
  const std::int64_t days = day.time_since_epoch().count();
  return literal(fmt::format("(DATE '1970-01-01' + CAST({} AS INTEGER))", days),
                 Cell(DataType::Kind::date, days).text(), {DataType::Kind::date});
}

Column lit(std::chrono::sys_time<microseconds> instant) {
  return time_literal("make_timestamptz", DataType::Kind::timestamp,
                      instant.time_since_epoch().count());
}

Column lit(std::chrono::local_time<microseconds> time) {
  return time_literal("make_timestamp", DataType::Kind::timestamp_ntz,
                      time.time_since_epoch().count());
}

// As in Spark, its whole days are those of the calendar, which may have 23 or 25 hours.
Column lit(microseconds interval) {
  const auto days = std::chrono::duration_cast<std::chrono::days>(interval);
  return literal(
      fmt::format("(to_days({}) + to_microseconds({}))", days.count(), (interval - days).count()),
      fmt::format("INTERVAL {} MICROSECONDS", interval.count()), DataType::other("INTERVAL"));
}

Column detail::bool_literal(bool value) {
  return literal_from_text(value ? "true" : "false", value ? "true" : "false",
                           {DataType::Kind::boolean});
}

Column detail::integer_literal(const std::string& digits, std::size_t signed_bytes) {
  using enum DataType::Kind;
  DataType type{int64};
  if (signed_bytes == 1) type = {int8};
  if (signed_bytes == 2) type = {int16};
  if (signed_bytes == 4) type = {int32};
  if (signed_bytes > 8 && !std::in_range<std::int64_t>(std::stoull(digits)))
    type = DataType::decimal(20, 0);
  return literal_from_text(digits, digits, type);
}

Column detail::real_literal(double value, bool single) {
  const DataType::Kind kind = single ? DataType::Kind::float32 : DataType::Kind::float64;
  const std::string text = Cell(kind, value).text();
  return literal_from_text(text, text, {kind});
}

Column literal_of(const Cell& cell, const DataType& type) {
  if (cell.is_null()) return lit(std::nullopt);
  switch (type.kind) {
    case DataType::Kind::date: return lit(cell.as<std::chrono::sys_days>());
    case DataType::Kind::timestamp: return lit(cell.as<std::chrono::sys_time<microseconds>>());
    case DataType::Kind::timestamp_ntz:
      return lit(cell.as<std::chrono::local_time<microseconds>>());
    case DataType::Kind::binary: return lit(to_bytes(as_bytes(cell.as<std::string>())));
    default: return literal_from_text(cell.text(), cell.text(), type);
  }
}

}  // namespace faro::sql
