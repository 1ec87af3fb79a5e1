#pragma once

#include "frame/binder.h"

namespace faro::sql {

/// What a Column is.
struct detail::Formula {
  /// `over` is an OVER clause, or empty.
  using Bind = std::function<std::vector<Term>(const Binder& binder, const std::string& over)>;

  Bind bind;
  dialect::Role role = dialect::Role::scalar;
  std::vector<Column> branches{};  ///< Of a `when` that may go on: a condition, its value, ...
  std::string name{};              ///< Of a `col`.
  bool descending = false;         ///< These two are for a key of an order.
  bool nulls_first = true;
  std::size_t depth = 1;
  std::size_t size = 1;
};

/// `parts` are the Columns that it binds. Throws if the whole is too deep or too large.
Column make_column(detail::Formula formula, std::span<const Column> parts = {});

/// A Column that is this term over any frame.
Column constant_column(Term term);
/// The same column, with something about its term changed.
Column adjusted(const Column& column, std::function<Term(const Binder&, Term)> change);

/// A call of the table of functions. `clauses` has the name, and what the call has beside
/// arguments.
Column called(dialect::Call clauses, std::vector<Column> arguments);
inline Column function(std::string name, std::vector<Column> arguments) {
  return called({std::move(name), {}}, std::move(arguments));
}

/// A term for each column of the rows that a generator gives. Its SQL gives the whole row, of which
/// a projection takes the term's `field`.
std::vector<Term> generated_columns(const Term& rows);

}  // namespace faro::sql
