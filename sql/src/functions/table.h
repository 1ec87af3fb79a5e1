#pragma once

#include <span>
#include <string_view>

#include "functions/functions.h"
#include "functions/pattern.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect {

/// One way to call one of Spark's functions. A name may have several rows. A call takes the first
/// that fits its arguments as they are, or else the first that fits after Spark's implicit casts.
///
/// `parameters` has a word for each:
///   boolean byte short int long float double string binary date timestamp ntz    that type
///   number integral decimal      one of those, which keeps its type; a string becomes a DOUBLE
///   days                         an integer that is no BIGINT
///   operand                      a number, a string or a NULL, as it is
///   ym dt calendar               an interval: year-month, day-time or calendar
///   array map struct lambda      one of those
///   any ordered                  any value; one that can be compared, so without a map in it
///   T                            any value; all that are T are cast to their wider type
/// After the word may come, in this order:
///   ~       It takes no implicit cast, except that of a NULL.
///   !       It must be a literal that is not NULL, so Term::literal has its value.
///   ?       It may be left out. Only for rows with `build`, or whose pattern has $*.
///   ...     It comes any number of times, also never.
///   =VALUE  Its default: a number, true, false, null or 'text', in which \s is a space.
struct Function {
  /// With spaces between them.
  std::string_view names;
  std::string_view parameters;
  /// One of the types above, or DDL such as "array<string>", or "$1" for that argument's type.
  std::string_view result{};
  /// See pattern.h. Its value is cast to `result`, unless that is nested or BOOLEAN.
  std::string_view pattern{};
  /// Stands in for `result` and `pattern`. It gets the arguments after their casts, and its term
  /// must have exactly its type. It may leave the name empty, and need not set `constant`.
  Term (*build)(Call& call) = nullptr;
  /// The column's name, as a pattern over the arguments' names, in which $f is the function's,
  /// and $F the same in capitals.
  std::string_view label = "$f($d$*)";
  /// Any other clause is refused. A pattern with $d takes DISTINCT by itself.
  unsigned clauses = 0;
};

inline constexpr unsigned kTakesDistinct = 1;
inline constexpr unsigned kTakesIgnoreNulls = 2;
inline constexpr unsigned kTakesWithinGroup = 4;

/// A file's rows. It defines one `extern const Group`, which groups.cpp lists.
struct Group {
  std::string_view title;  ///< The heading in docs/functions.md. Groups may share one.
  Role role;
  std::span<const Function> rows;
};

std::span<const Group* const> function_groups();

/// Another function of the table, as a part of one's own.
Term call_function(std::string name, std::vector<Term> arguments);
/// Throws that the function needs `wanted`, such as "an array of strings", as this argument.
[[noreturn]] void refuse_argument(const Call& call, std::size_t index, std::string_view wanted);
/// Throws that faro lacks this use of the function, such as "with a negative scale".
[[noreturn]] void refuse_call(const Call& call, std::string_view use);
/// The value of an argument such as "int!".
std::int64_t integer_of(const Term& literal);

}  // namespace faro::sql::dialect
