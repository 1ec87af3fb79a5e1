#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "functions/term.h"

namespace faro::sql::dialect {

// Spark's functions and operators. Each gives Spark's answer in Spark's type, or throws
// `invalid_argument` with its name. The caller adds the place.

enum class Role : std::uint8_t {
  scalar,
  aggregate,  ///< It may have an OVER clause too.
  window,
  generator,  ///< Its term is an ARRAY of STRUCTs: the rows that it gives, with Spark's names.
};

struct SortKey {
  Term term;
  bool descending = false;
  bool nulls_first = true;
};

/// Operators have the names that DESCRIBE FUNCTION knows, such as "+", "<=>", "div", "and", "not",
/// "in", "between", "like" (an escape is its third argument), "isnull" and "negative". CASE is
/// "when" (a condition, its value, ..., perhaps the value for ELSE), and x[i] is "[]".
struct Call {
  std::string name;  ///< In lower case.
  std::vector<Term> arguments;
  bool distinct = false;
  std::optional<bool> ignore_nulls{};
  std::optional<Term> filter{};
  std::vector<SortKey> within_group{};
  std::string over{};  ///< DuckDB's " OVER (...)", or empty.
};

/// Nothing for a name that the table lacks.
std::optional<Role> role_of(std::string_view name);
Term translate_call(Call call);
/// A STRUCT's field, that field of each STRUCT in an ARRAY, or a MAP's value.
Term field_of(const Term& term, std::string_view name);

}  // namespace faro::sql::dialect
