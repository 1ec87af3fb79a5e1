#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>

#include "faro/sql/types.h"

namespace faro::sql::dialect {

/// An expression of Spark's, translated.
struct Term {
  /// In DuckDB's dialect. It needs no parentheses around it, and DuckDB gives it exactly `type`.
  std::string sql;
  DataType type{};
  std::string name{};  ///< What Spark calls a column that has this value, such as "sum(x)".
  /// A literal's value as text: a string's own characters, a number's digits, or true or false.
  /// A null has none.
  std::optional<std::string> literal{};
  bool constant = false;  ///< It is the same for all rows.
  bool once = false;      ///< It is random or costly, so its SQL must not be repeated.
  /// What `struct` and `arrays_zip` call its field. Only a column, a field or an alias has this.
  std::string field{};

  /// Only for a lambda, which has no SQL until its function says what its variables are.
  std::function<Term(std::span<const Term> variables)> body{};
  std::size_t variables = 0;
};

}  // namespace faro::sql::dialect
