#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "faro/sql/column.h"
#include "faro/sql/row.h"

// Private classes, which are not exported.
namespace faro::sql::detail {
struct FrameSlot;
}  // namespace faro::sql::detail

#pragma GCC visibility push(default)

namespace faro::sql {

class DataFrameWriter;
class GroupedData;
template <class T>
class Dataset;

/// A lazy table, with Spark's operators. Each checks its columns at once, and only actions read
/// rows. A copy is cheap. Where it says `columns`, pass Columns, names, or vectors of either.
class DataFrame {
 public:
  explicit DataFrame(std::shared_ptr<detail::FrameSlot> slot) : slot_(std::move(slot)) {}
  detail::FrameSlot& slot() const { return *slot_; }

  Schema schema() const;
  std::vector<std::string> columns() const;
  /// This DataFrame's column, which stays apart from one of the same name in a join.
  Column operator[](const std::string& name) const;
  /// The rows as records: see dataset.h.
  template <class T>
  Dataset<T> as() const;

  // Columns.

  template <class... Parts>
  DataFrame select(const Parts&... columns) const {
    return select_list(ColumnList(columns...));
  }
  /// Each text is one expression in SQL.
  template <class... Parts>
  DataFrame select_expr(const Parts&... texts) const {
    return select(expr(texts)...);
  }
  /// Replaces the column of that name, or adds one at the end.
  DataFrame with_column(const std::string& name, const Column& column) const;
  DataFrame with_column_renamed(const std::string& name, const std::string& new_name) const;
  template <class... Parts>
  DataFrame drop(const Parts&... columns) const {
    return drop_list(ColumnList(columns...));
  }
  /// Renames all columns, by position.
  DataFrame to_df(const Texts& names) const;
  DataFrame to_df() const { return *this; }
  /// Lets "name.column" stand for its columns.
  DataFrame alias(const std::string& name) const;
  /// Replaces the nulls of these columns, which keep their types.
  DataFrame fill_na(const Operand& value, const Texts& names) const;

  // Rows.

  DataFrame filter(const Column& condition) const;
  /// By a condition in SQL.
  DataFrame filter(const std::string& condition) const { return filter(expr(condition)); }
  DataFrame where(const Column& condition) const { return filter(condition); }
  DataFrame where(const std::string& condition) const { return filter(condition); }
  /// Without the rows that have a null or a NaN in one of these columns, or by default in any.
  DataFrame drop_na(const Texts& names = std::vector<std::string>()) const;
  DataFrame distinct() const;
  /// Keeps any one of the rows that are equal in these columns.
  DataFrame drop_duplicates(const Texts& names) const;
  template <class... Parts>
  DataFrame order_by(const Parts&... columns) const {
    return order_by_list(ColumnList(columns...));
  }
  DataFrame limit(std::int64_t rows) const;
  DataFrame offset(std::int64_t rows) const;

  // Groups.

  template <class... Parts>
  GroupedData group_by(const Parts&... columns) const;
  /// Also groups by each shorter start of the columns, with nulls for the others.
  template <class... Parts>
  GroupedData rollup(const Parts&... columns) const;
  /// The same for each subset.
  template <class... Parts>
  GroupedData cube(const Parts&... columns) const;
  /// One row for all rows.
  template <class... Parts>
  DataFrame agg(const Parts&... columns) const;

  // Two DataFrames.

  /// `how` is inner, left, right, full, semi, anti or cross, or another of Spark's names for those.
  DataFrame join(const DataFrame& right, const Column& condition,
                 const std::string& how = "inner") const;
  /// On columns that both have. These come first in the result, and once.
  DataFrame join(const DataFrame& right, const Texts& names,
                 const std::string& how = "inner") const;
  DataFrame cross_join(const DataFrame& right) const;
  /// Matches columns by position, as the next four do, and keeps repeats.
  DataFrame union_with(const DataFrame& other) const;
  DataFrame intersect(const DataFrame& other) const;
  DataFrame intersect_all(const DataFrame& other) const;
  DataFrame except(const DataFrame& other) const;
  DataFrame except_all(const DataFrame& other) const;
  DataFrame union_by_name(const DataFrame& other, bool allow_missing_columns = false) const;

  // Where the rows are.

  /// By the hash of the columns, or with none evenly.
  template <class... Parts>
  DataFrame repartition(int partitions, const Parts&... columns) const {
    return repartition_list(partitions, ColumnList(columns...));
  }
  /// The first action stores the rows, for its copies and for what is made from it from now on.
  DataFrame cache() const;
  DataFrame unpersist() const;
  void create_or_replace_temp_view(const std::string& name) const;

  // Actions.

  std::vector<Row> collect() const;
  std::vector<Row> take(std::int64_t rows) const { return limit(rows).collect(); }
  /// Throws if there is no row.
  Row first() const;
  std::uint64_t count() const;
  bool is_empty() const { return limit(1).count() == 0; }
  DataFrameWriter write() const;

  /// These three print to stdout what the next three give. A `truncate` of 0 cuts no value.
  void show(int rows = 20, int truncate = 20) const;
  void print_schema() const;
  void explain() const;
  std::string show_string(int rows = 20, int truncate = 20) const;
  std::string schema_string() const;
  std::string explain_string() const;

 private:
  DataFrame select_list(const ColumnList& columns) const;
  DataFrame drop_list(const ColumnList& columns) const;
  DataFrame order_by_list(const ColumnList& columns) const;
  DataFrame repartition_list(int partitions, const ColumnList& columns) const;

  std::shared_ptr<detail::FrameSlot> slot_;
};

/// Groups of rows. A result has the keys, and then the aggregates.
class GroupedData {
 public:
  template <class... Parts>
  DataFrame agg(const Parts&... columns) const {
    return agg_list(ColumnList(columns...));
  }
  /// The column `count`.
  DataFrame count() const;
  DataFrame sum(const Texts& names) const;
  DataFrame avg(const Texts& names) const;
  DataFrame min(const Texts& names) const;
  DataFrame max(const Texts& names) const;

  /// Gives the aggregates a column for each of these values.
  GroupedData pivot(const ColumnOrName& column, const std::vector<Operand>& values) const;
  /// The same for all values, in their order. It runs a query to find them.
  GroupedData pivot(const ColumnOrName& column) const;

 private:
  friend class DataFrame;
  enum class Kind : std::uint8_t { plain, rollup, cube };

  GroupedData(DataFrame rows, std::vector<Column> keys, Kind kind);
  DataFrame agg_list(const std::vector<Column>& columns) const;
  DataFrame agg_each(const Texts& names, Column (*function)(const ColumnOrName&)) const;

  DataFrame rows_;
  std::vector<Column> keys_;
  Kind kind_;
  std::optional<Column> pivot_;
  std::vector<Operand> pivot_values_;
};

template <class... Parts>
GroupedData DataFrame::group_by(const Parts&... columns) const {
  return {*this, ColumnList(columns...), GroupedData::Kind::plain};
}

template <class... Parts>
GroupedData DataFrame::rollup(const Parts&... columns) const {
  return {*this, ColumnList(columns...), GroupedData::Kind::rollup};
}

template <class... Parts>
GroupedData DataFrame::cube(const Parts&... columns) const {
  return {*this, ColumnList(columns...), GroupedData::Kind::cube};
}

template <class... Parts>
DataFrame DataFrame::agg(const Parts&... columns) const {
  return group_by().agg(columns...);
}

}  // namespace faro::sql

#pragma GCC visibility pop
