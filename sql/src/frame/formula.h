#pragma once

#include "frame/binder.h"

namespace faro::sql {

enum class Role : std::uint8_t { scalar, aggregate, window };

/// What a Column is.
struct detail::Formula {
  /// `over` is an OVER clause, or empty.
  using Bind = std::function<std::vector<Term>(const Binder& binder, const std::string& over)>;

  Bind bind;
  Role role = Role::scalar;
  std::vector<Column> branches{};  ///< Of a `when` that may go on: a condition, its value, ...
  std::string name{};              ///< Of a `col`.
  std::size_t depth = 1;
  std::size_t size = 1;
};

/// `parts` are the Columns that it binds. Throws if the whole is too deep or too large.
Column make_column(detail::Formula formula, std::span<const Column> parts = {});

// A *pattern* is SQL in which $0, $1, ... are terms, $* is all of them, $w is the OVER clause, and
// $$ is a dollar. What it gives needs no parentheses around it.

std::string escaped(std::string_view sql);
/// Where the pattern repeats a term that is long or must run once, a variable holds it.
Term fill(std::string_view pattern, std::span<const Term> terms, std::string_view over = "");

/// A function's arguments, as it chooses its pattern.
struct Call {
  const Binder& binder;
  std::vector<Term> terms;
  std::string name;

  const DataType& type(std::size_t i) { return binder.type_of(terms.at(i)); }
  DataType::Kind kind(std::size_t i) { return type(i).kind; }
  void cast(std::size_t i, const DataType& to);
  /// Casts numbers, dates and the like to strings, from this argument on.
  void to_strings(std::size_t first = 0, std::size_t count = SIZE_MAX);
  /// Casts a string to a double, and throws for what else is no number.
  void to_number(std::size_t i);
  /// Coerces these arguments as Spark does to compare them: see casts.h.
  void unify(std::size_t first = 0, std::size_t step = 1);
  [[noreturn]] void refuse(std::size_t i, std::string_view wanted);
};

using ChoosePattern = std::function<std::string(Call& call)>;

/// `label` is a pattern over the arguments' names. A plain word stands for "word($*)".
Column function(std::string label, std::vector<Column> arguments, ChoosePattern choose,
                Role role = Role::scalar);
Column function(std::string label, std::vector<Column> arguments, std::string pattern,
                Role role = Role::scalar);

}  // namespace faro::sql
