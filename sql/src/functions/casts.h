#pragma once

#include <string_view>

#include "functions/term.h"

namespace faro::sql::dialect {

// Spark's literals, casts and coercions, as its ANSI mode has them. What Spark refuses, these
// refuse with `invalid_argument`, and the caller adds the place.

Term null_literal();
Term boolean_literal(bool value);
/// As it is spelled, such as -1, 1L, 1.5, 1e3 or 1.5BD.
Term number_literal(std::string_view spelling);
Term string_literal(std::string_view value);
/// DATE, TIMESTAMP, TIMESTAMP_NTZ, TIMESTAMP_LTZ or X, in any case, and the string after it.
Term typed_literal(std::string_view keyword, std::string_view value);
/// What follows INTERVAL: values without their quotes, and words. {"1-2", "YEAR", "TO", "MONTH"},
/// {"1", "DAY", "-2", "HOURS"} and {"3 days"} are such.
Term interval_literal(std::span<const std::string> parts);

/// Whether it is "today" or one of the other words that a literal may have for a date.
bool is_special_day(std::string_view text);

/// CAST, or with `or_null` TRY_CAST.
Term cast(Term term, const DataType& to, bool or_null = false);
/// A CAST that Spark adds by itself, so the term keeps its name.
Term coerce(Term term, const DataType& to);
/// The cast of an INSERT, which allows less.
Term assign(Term term, const DataType& to);
/// The type to which Spark brings the columns of a UNION or VALUES, or the branches of a CASE.
DataType wider_type(const DataType& a, const DataType& b);
/// Casts the two sides as `=` does.
void make_comparable(Term& left, Term& right);
/// A value that DuckDB orders as Spark orders this one, with the NULLs inside arrays and structs
/// first. Only its SQL is of use.
Term order_key(const Term& term);
/// The condition of a WHERE, HAVING or ON.
Term condition(Term term);

}  // namespace faro::sql::dialect
