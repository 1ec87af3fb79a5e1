#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "faro/base/bytes.h"
#include "faro/sql/types.h"

// Private classes, which are not exported.
namespace faro::sql::detail {
struct Formula;
}  // namespace faro::sql::detail

#pragma GCC visibility push(default)

namespace faro::sql {

struct Operand;
class WindowSpec;

/// One text or several, such as paths or names of columns. A comma is a character like any other.
struct Texts : std::vector<std::string> {
  template <class Text>
    requires std::constructible_from<std::string, const Text&>
  Texts(const Text& text) : vector(1, std::string(text)) {}
  Texts(std::initializer_list<std::string> list) : vector(list) {}
  Texts(std::vector<std::string> list) : vector(std::move(list)) {}
};

/// An expression over a DataFrame's columns, with the meaning that it has in Spark's ANSI mode.
/// Names and types are checked when a DataFrame gets it. A copy is cheap.
class Column {
 public:
  explicit Column(std::shared_ptr<const detail::Formula> formula) : formula_(std::move(formula)) {}
  const detail::Formula& formula() const { return *formula_; }

  Column alias(const std::string& name) const;
  Column as(const std::string& name) const { return alias(name); }
  /// A value that does not fit fails the action, or with `try_cast` becomes null.
  Column cast(const DataType& type) const;
  Column cast(std::string_view ddl) const { return cast(DataType::parse(ddl)); }
  Column try_cast(const DataType& type) const;
  Column try_cast(std::string_view ddl) const { return try_cast(DataType::parse(ddl)); }

  Column is_null() const;
  Column is_not_null() const;
  Column is_nan() const;
  /// Like `==`, but two nulls are equal, and the result is never null.
  Column eq_null_safe(const Operand& other) const;
  Column between(const Operand& lowest, const Operand& highest) const;
  Column isin(const std::vector<Operand>& values) const;

  Column like(const Operand& pattern) const;
  Column ilike(const Operand& pattern) const;
  Column rlike(const Operand& regex) const;
  Column contains(const Operand& text) const;
  Column starts_with(const Operand& text) const;
  Column ends_with(const Operand& text) const;
  /// Counts from 1, or from the end if `position` is negative.
  Column substr(const Operand& position, const Operand& length) const;

  /// An array's element, counted from 0, a map's value, or a struct's field.
  Column get_item(const Operand& key) const;
  Column operator[](const Operand& key) const { return get_item(key); }
  Column get_field(const std::string& name) const;

  /// These two go on with a `when`.
  Column when(const Column& condition, const Operand& value) const;
  Column otherwise(const Operand& value) const;

  /// Nulls come first in `asc`, and last in `desc`.
  Column asc() const;
  Column desc() const;
  Column asc_nulls_last() const;
  Column desc_nulls_first() const;

  Column over(const WindowSpec& window) const;

 private:
  std::shared_ptr<const detail::Formula> formula_;
};

/// The column with this name, in any letter case. If there is none, dots lead through an alias or
/// into a struct, backticks quote a part, and "*" or "part.*" stands for all columns or fields.
Column col(const std::string& name);
/// One item of a SELECT list, in the session's dialect.
Column expr(const std::string& text);

Column lit(std::nullopt_t);
Column lit(std::string_view text);
Column lit(const Bytes& bytes);
Column lit(std::chrono::sys_days day);
Column lit(std::chrono::sys_time<std::chrono::microseconds> instant);
Column lit(std::chrono::local_time<std::chrono::microseconds> time);
/// An interval, to add to a timestamp.
Column lit(std::chrono::microseconds interval);

namespace detail {
Column integer_literal(const std::string& digits, std::size_t signed_bytes);
Column real_literal(double value, bool single);
Column bool_literal(bool value);
}  // namespace detail

template <class Number>
  requires std::is_arithmetic_v<Number> && (!std::same_as<Number, char>)
Column lit(Number value) {
  if constexpr (std::same_as<Number, bool>) {
    return detail::bool_literal(value);
  } else if constexpr (std::integral<Number>) {
    return detail::integer_literal(std::to_string(value),
                                   sizeof value * (std::is_signed_v<Number> ? 1 : 2));
  } else {
    return detail::real_literal(value, std::same_as<Number, float>);
  }
}

namespace detail {
template <class Value>
concept Literal = requires(const Value& value) { lit(value); };
}  // namespace detail

/// A Column, or a value that `lit` takes. So here a string is a text.
struct Operand : Column {
  Operand(Column column) : Column(std::move(column)) {}
  template <detail::Literal Value>
  Operand(const Value& value) : Column(lit(value)) {}
};

/// A Column, or a name that `col` takes.
struct ColumnOrName : Column {
  ColumnOrName(Column column) : Column(std::move(column)) {}
  template <std::convertible_to<std::string_view> Text>
  ColumnOrName(const Text& name) : Column(col(std::string(name))) {}
};

/// Columns or names, one by one or in vectors.
struct ColumnList : std::vector<Column> {
  template <class... Parts>
  explicit ColumnList(const Parts&... parts) {
    (add(parts), ...);
  }

 private:
  void add(const ColumnOrName& column) { push_back(column); }
  template <class Part>
  void add(const std::vector<Part>& parts) {
    for (const Part& part : parts) add(part);
  }
};

// Either side may be a value. `/` always gives a double, and dividing by zero fails the action.
#define FARO_DETAIL_OPERATOR(sign)                               \
  Column operator sign(const Column& left, const Column& right); \
  template <detail::Literal Value>                               \
  Column operator sign(const Column& left, const Value& right) { \
    return operator sign(left, lit(right));                      \
  }                                                              \
  template <detail::Literal Value>                               \
  Column operator sign(const Value& left, const Column& right) { \
    return operator sign(lit(left), right);                      \
  }
FARO_DETAIL_OPERATOR(+)
FARO_DETAIL_OPERATOR(-)
FARO_DETAIL_OPERATOR(*)
FARO_DETAIL_OPERATOR(/)
FARO_DETAIL_OPERATOR(%)
FARO_DETAIL_OPERATOR(==)
FARO_DETAIL_OPERATOR(!=)
FARO_DETAIL_OPERATOR(<)
FARO_DETAIL_OPERATOR(<=)
FARO_DETAIL_OPERATOR(>)
FARO_DETAIL_OPERATOR(>=)
FARO_DETAIL_OPERATOR(&&)
FARO_DETAIL_OPERATOR(||)
#undef FARO_DETAIL_OPERATOR
Column operator-(const Column& operand);
Column operator!(const Column& operand);

/// Which rows a function sees `over` each row. Without bounds, they are the whole partition, or if
/// there is an order, those up to the row and its equals.
class [[nodiscard]] WindowSpec {
 public:
  template <class... Parts>
  WindowSpec partition_by(const Parts&... columns) const {
    return {ColumnList(columns...), order_, bounds_};
  }
  template <class... Parts>
  WindowSpec order_by(const Parts&... columns) const {
    return {partition_, ColumnList(columns...), bounds_};
  }
  /// Both ends count. 0 is the row itself, and those before it are negative.
  WindowSpec rows_between(std::int64_t first, std::int64_t last) const;
  /// The same by the value of the order's one column.
  WindowSpec range_between(std::int64_t first, std::int64_t last) const;

 private:
  friend class Column;
  friend struct Window;

  WindowSpec() = default;
  WindowSpec(std::vector<Column> partition, std::vector<Column> order, std::string bounds)
      : partition_(std::move(partition)), order_(std::move(order)), bounds_(std::move(bounds)) {}

  std::vector<Column> partition_;
  std::vector<Column> order_;
  std::string bounds_;
};

/// Where a WindowSpec starts. `Window::partition_by()` has all rows.
struct Window {
  static constexpr std::int64_t kUnboundedPreceding = std::numeric_limits<std::int64_t>::min();
  static constexpr std::int64_t kCurrentRow = 0;
  static constexpr std::int64_t kUnboundedFollowing = std::numeric_limits<std::int64_t>::max();

  template <class... Parts>
  static WindowSpec partition_by(const Parts&... columns) {
    return WindowSpec().partition_by(columns...);
  }
  template <class... Parts>
  static WindowSpec order_by(const Parts&... columns) {
    return WindowSpec().order_by(columns...);
  }
};

}  // namespace faro::sql

#pragma GCC visibility pop
