#pragma once

#include <span>
#include <utility>

#include "frame/frame.h"
#include "functions/functions.h"

namespace faro::sql {

/// A Column whose names have been found among a frame's columns. The frame's column N stands in its
/// SQL as NUL, N, NUL, so it can still be put over any `from`.
using dialect::Term;

/// The term, as one that gives several rows. Its SQL has an `unnest`.
Term as_generator(Term term);
bool is_generator(const Term& term);
/// It may also say so of a term that only has a text like a window.
bool may_have_window(const Term& term);

/// Finds names and types for the expressions over a frame's columns, which outlive it.
class Binder {
 public:
  explicit Binder(const Frame& frame, bool finds_dropped = false)
      : session_(frame.session.get()), columns_(frame.columns), finds_dropped_(finds_dropped) {}
  /// This one also takes subqueries, whose tables the frame then keeps alive.
  explicit Binder(Frame& frame, bool finds_dropped = false)
      : Binder(std::as_const(frame), finds_dropped) {
    tables_ = &frame.tables;
  }

  SessionState& session() const { return *session_; }
  std::span<const Attribute> columns() const { return columns_; }
  void keep(const std::vector<std::shared_ptr<Table>>& tables) const;

  /// A star or an exploded map gives several terms.
  std::vector<Term> bind_all(std::span<const Column> columns) const;
  Term bind(const Column& column) const;
  /// With the directions that `asc` and `desc` gave.
  std::vector<dialect::SortKey> bind_keys(std::span<const Column> columns) const;

  Term column(std::size_t index) const;
  /// The column that the term only passes on, under its name.
  std::optional<std::size_t> passed_column(const Term& term) const;
  /// As `col` says.
  std::vector<Term> named(const std::string& name) const;
  /// A column's name, perhaps after an alias and before fields.
  Term at_path(std::span<const std::string> path) const;
  /// All columns, or those of an alias, or a struct's fields.
  std::vector<Term> star(std::span<const std::string> path) const;
  /// The visible columns with this name. If some have its letter case, only those.
  std::vector<std::size_t> matches(std::string_view name) const;
  /// The same, and throws unless there is exactly one.
  std::size_t index_of(std::string_view name) const;
  /// The column that the DataFrame with the id `frame` had.
  Term same_as(const Attribute& wanted, std::uint64_t frame) const;

  /// Asks DuckDB, for SQL that the table of functions has not made.
  DataType type_of(const std::string& sql) const;
  /// The types of "SELECT items FROM the columns `tail`". Throws with the users' names.
  Columns probe(std::span<const Term> items, std::string_view tail = "") const;

  /// The term's SQL over the columns' own.
  std::string inlined(std::string_view sql) const;
  /// Whether that repeats nothing pinned, and stays short.
  bool can_inline(std::string_view sql) const;

 private:
  std::vector<std::size_t> find(std::string_view alias, std::string_view name,
                                Attribute::Reach reach) const;
  std::size_t only(const std::vector<std::size_t>& found, std::string_view name) const;

  SessionState* session_;
  std::span<const Attribute> columns_;
  bool finds_dropped_;
  std::vector<std::shared_ptr<Table>>* tables_ = nullptr;
};

/// Such as " DESC NULLS LAST".
std::string direction_of(const dialect::SortKey& key);
/// Throws `invalid_argument`.
[[noreturn]] void refuse_use(const std::string& message);

}  // namespace faro::sql
