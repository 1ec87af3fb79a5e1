#pragma once

#include <optional>
#include <span>

#include "functions/term.h"

namespace faro::sql::dialect {

// What Spark's ANSI mode says about types, apart from any value.

using Kind = DataType::Kind;
using Unit = DataType::Unit;

inline bool is_integral(const DataType& type) {
  return type.kind >= Kind::int8 && type.kind <= Kind::int64;
}
inline bool is_real(const DataType& type) {
  return type.kind == Kind::float32 || type.kind == Kind::float64;
}
inline bool is_numeric(const DataType& type) {
  return type.kind >= Kind::int8 && type.kind <= Kind::decimal;
}
inline bool is_datetime(const DataType& type) {
  return type.kind >= Kind::date && type.kind <= Kind::timestamp_ntz;
}
inline bool is_nested(const DataType& type) {
  return type.kind >= Kind::array && type.kind <= Kind::record;
}
/// Whether its values can be compared: it has no map and no calendar interval in it.
bool is_ordered(const DataType& type);

/// The decimal that holds each value of an integral type. A decimal stays as it is.
DataType as_decimal(const DataType& type);
/// The type of a result that would need these digits. Past 38, Spark gives up some of the scale.
DataType adjusted_decimal(int precision, int scale);

/// Nothing if the two do not go together. See wider_type.
std::optional<DataType> find_wider_type(const DataType& a, const DataType& b);
/// Casts all to their wider type, and returns it.
DataType unify(std::span<Term> terms);
/// Whether an INSERT may cast so.
bool can_assign(const DataType& from, const DataType& to);
/// The cast that Spark adds for a function's argument, or nothing. It keeps the term's name.
std::optional<Term> implicit_cast(const Term& term, const DataType& to);

/// Throws `invalid_argument`.
[[noreturn]] void refuse(const std::string& message);

}  // namespace faro::sql::dialect
