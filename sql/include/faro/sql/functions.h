#pragma once

#include <functional>
#include <string>

#include "faro/sql/column.h"

#pragma GCC visibility push(default)

/// Spark's functions of columns. `call_function` and `expr` reach those that are not here.
namespace faro::sql {
namespace detail {

Column call_of(const std::string& name, const ColumnList& columns);
Column count_distinct_of(const ColumnList& columns);

}  // namespace detail

/// Any of Spark's functions that faro has, by its name in SQL. Give a constant as `lit(value)`.
template <class... Parts>
Column call_function(const std::string& name, const Parts&... columns) {
  return detail::call_of(name, ColumnList(columns...));
}
/// An argument for such as `transform` and `aggregate`. `body` gets the lambda's variables, each
/// time that a DataFrame gets the Column.
Column lambda(std::function<Column(const Column&)> body);
Column lambda(std::function<Column(const Column&, const Column&)> body);
Column lambda(std::function<Column(const Column&, const Column&, const Column&)> body);

// Choices and order.

Column when(const Column& condition, const Operand& value);
Column asc(const ColumnOrName& column);
Column desc(const ColumnOrName& column);
template <class... Parts>
Column coalesce(const Parts&... columns) {
  return call_function("coalesce", columns...);
}
template <class... Parts>
Column greatest(const Parts&... columns) {
  return call_function("greatest", columns...);
}
template <class... Parts>
Column least(const Parts&... columns) {
  return call_function("least", columns...);
}

// Aggregates, which also work `over` a window.

/// `count("*")` counts rows, and any other the values that are not null.
Column count(const ColumnOrName& column);
template <class... Parts>
Column count_distinct(const Parts&... columns) {
  return detail::count_distinct_of(ColumnList(columns...));
}
Column approx_count_distinct(const ColumnOrName& column);
Column count_if(const ColumnOrName& condition);
Column sum(const ColumnOrName& column);
Column avg(const ColumnOrName& column);
Column min(const ColumnOrName& column);
Column max(const ColumnOrName& column);
Column min_by(const ColumnOrName& column, const ColumnOrName& order);
Column max_by(const ColumnOrName& column, const ColumnOrName& order);
Column first(const ColumnOrName& column, bool ignore_nulls = false);
Column last(const ColumnOrName& column, bool ignore_nulls = false);
Column median(const ColumnOrName& column);
Column percentile(const ColumnOrName& column, double fraction);
Column stddev(const ColumnOrName& column);
Column stddev_pop(const ColumnOrName& column);
Column variance(const ColumnOrName& column);
Column var_pop(const ColumnOrName& column);
Column collect_list(const ColumnOrName& column);
Column collect_set(const ColumnOrName& column);

// Functions that need a window with an order.

Column row_number();
Column rank();
Column dense_rank();
Column percent_rank();
Column cume_dist();
Column ntile(int buckets);
Column lag(const ColumnOrName& column, int offset = 1, const Operand& otherwise = std::nullopt);
Column lead(const ColumnOrName& column, int offset = 1, const Operand& otherwise = std::nullopt);

// Numbers.

Column abs(const ColumnOrName& column);
Column ceil(const ColumnOrName& column);
Column floor(const ColumnOrName& column);
/// A half goes away from zero.
Column round(const ColumnOrName& column, int scale = 0);
Column sqrt(const ColumnOrName& column);
Column exp(const ColumnOrName& column);
/// The natural logarithm, or null unless the value is positive.
Column log(const ColumnOrName& column);
Column log10(const ColumnOrName& column);
Column pow(const ColumnOrName& base, const Operand& exponent);
/// From 0 up to but without 1, and other values in each action.
Column rand();

// Strings.

/// Joins strings or arrays. It is null if any of them is.
template <class... Parts>
Column concat(const Parts&... columns) {
  return call_function("concat", columns...);
}
/// Skips nulls, and takes arrays of strings too.
template <class... Parts>
Column concat_ws(const std::string& separator, const Parts&... columns) {
  return call_function("concat_ws", lit(separator), columns...);
}
Column length(const ColumnOrName& column);
Column lower(const ColumnOrName& column);
Column upper(const ColumnOrName& column);
Column trim(const ColumnOrName& column);
Column ltrim(const ColumnOrName& column);
Column rtrim(const ColumnOrName& column);
Column lpad(const ColumnOrName& column, int length, const std::string& pad);
Column rpad(const ColumnOrName& column, int length, const std::string& pad);
Column substring(const ColumnOrName& column, const Operand& position, const Operand& length);
Column instr(const ColumnOrName& column, const Operand& text);
Column replace(const ColumnOrName& column, const Operand& text, const Operand& replacement);
Column split(const ColumnOrName& column, const std::string& regex);
Column regexp_extract(const ColumnOrName& column, const std::string& regex, int group = 1);
/// Replaces each match. `$1` in the replacement is the first group.
Column regexp_replace(const ColumnOrName& column, const std::string& regex,
                      const std::string& replacement);
Column md5(const ColumnOrName& column);

// Dates and times, in the session's time zone. Patterns are Spark's, such as "yyyy-MM-dd HH:mm".

Column current_date();
Column current_timestamp();
Column to_date(const ColumnOrName& column);
Column to_date(const ColumnOrName& column, const std::string& pattern);
Column to_timestamp(const ColumnOrName& column);
Column to_timestamp(const ColumnOrName& column, const std::string& pattern);
Column date_format(const ColumnOrName& column, const std::string& pattern);
Column unix_timestamp(const ColumnOrName& column);
Column timestamp_seconds(const ColumnOrName& column);
Column year(const ColumnOrName& column);
Column quarter(const ColumnOrName& column);
Column month(const ColumnOrName& column);
Column weekofyear(const ColumnOrName& column);
Column dayofyear(const ColumnOrName& column);
Column dayofmonth(const ColumnOrName& column);
/// Sunday is 1.
Column dayofweek(const ColumnOrName& column);
Column hour(const ColumnOrName& column);
Column minute(const ColumnOrName& column);
Column second(const ColumnOrName& column);
Column date_add(const ColumnOrName& column, const Operand& days);
Column date_sub(const ColumnOrName& column, const Operand& days);
Column add_months(const ColumnOrName& column, const Operand& months);
Column datediff(const ColumnOrName& end, const ColumnOrName& start);
/// To the start of the year, quarter, month, week, day, hour, minute or second.
Column date_trunc(const std::string& unit, const ColumnOrName& column);

// Arrays, maps and structs.

template <class... Parts>
Column array(const Parts&... columns) {
  return call_function("array", columns...);
}
/// Takes a key, its value, the next key, and so on.
template <class... Parts>
Column create_map(const Parts&... columns) {
  return call_function("map", columns...);
}
/// Spark's `struct`.
template <class... Parts>
Column struct_of(const Parts&... columns) {
  return call_function("struct", columns...);
}
Column size(const ColumnOrName& column);
/// Counts from 1, or from the end if the index is negative.
Column element_at(const ColumnOrName& column, const Operand& key);
/// Counts from 0, and is null outside the array.
Column get(const ColumnOrName& column, const Operand& index);
Column array_contains(const ColumnOrName& column, const Operand& value);
Column array_distinct(const ColumnOrName& column);
Column sort_array(const ColumnOrName& column, bool ascending = true);
Column map_keys(const ColumnOrName& column);
Column map_values(const ColumnOrName& column);
/// A row for each element, as `col`, or for each entry, as `key` and `value`.
Column explode(const ColumnOrName& column);
/// The same, with a null for what is null or empty.
Column explode_outer(const ColumnOrName& column);
/// `explode` with the position `pos`, from 0.
Column posexplode(const ColumnOrName& column);

}  // namespace faro::sql

#pragma GCC visibility pop
