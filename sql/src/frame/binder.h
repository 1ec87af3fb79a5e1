#pragma once

#include <span>

#include "frame/frame.h"

namespace faro::sql {

/// A Column whose names have been found among a frame's columns.
struct Term {
  /// The frame's column N stands in it as NUL, N, NUL, so it can still be put over any `from`.
  std::string sql;
  std::string name{};
  std::optional<DataType> type{};       ///< If it is known yet.
  std::optional<std::size_t> column{};  ///< The column that it only passes on.
  std::string order{};                  ///< Such as " DESC NULLS LAST".
  bool literal = false;
  bool once = false;       ///< It is random or costly, so its SQL must not be repeated.
  bool windowed = false;   ///< It has a window.
  bool generator = false;  ///< It gives several rows.
};

/// Finds names and types for the expressions over some columns. Both outlive it.
class Binder {
 public:
  Binder(SessionState& session, std::span<const Attribute> columns, bool finds_dropped = false)
      : session_(&session), columns_(columns), finds_dropped_(finds_dropped) {}

  SessionState& session() const { return *session_; }

  /// A star or an exploded map gives several terms.
  std::vector<Term> bind_all(std::span<const Column> columns) const;
  Term bind(const Column& column) const;

  Term column(std::size_t index) const;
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

  const DataType& type_of(Term& term) const;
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
};

/// A field of a term whose type is known.
Term field_of(const Term& record, std::string_view name);
/// Throws `invalid_argument`.
[[noreturn]] void refuse_use(const std::string& message);

}  // namespace faro::sql
