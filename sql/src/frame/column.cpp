#include <fmt/core.h>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/sql/functions.h"
#include "frame/formula.h"
#include "functions/casts.h"

namespace faro::sql {
namespace {

Column ordered(const Column& column, bool descending, bool nulls_first) {
  detail::Formula formula = column.formula();
  formula.descending = descending;
  formula.nulls_first = nulls_first;
  return make_column(std::move(formula));
}

Column casted(const Column& column, const DataType& type, bool or_null) {
  return adjusted(column, [type, or_null](const Binder& binder, const Term& term) {
    Term result = dialect::cast(term, type, or_null);
    if (binder.passed_column(term)) result.name = term.name;
    result.field.clear();
    return result;
  });
}

Column choice(const std::vector<Column>& branches) {
  detail::Formula formula = function("when", branches).formula();
  if (branches.size() % 2 == 0) formula.branches = branches;
  return make_column(std::move(formula));
}

Column choice_with(const Column& start, std::initializer_list<Column> more) {
  std::vector<Column> branches = start.formula().branches;
  if (branches.empty())
    refuse_use("when and otherwise can only follow a when that has no otherwise");
  branches.insert(branches.end(), more);
  return choice(branches);
}

std::string bounds_sql(std::string_view unit, std::int64_t first, std::int64_t last) {
  if (first > last || first == Window::kUnboundedFollowing || last == Window::kUnboundedPreceding)
    refuse_use(fmt::format("a window cannot reach from {} to {}", first, last));
  const auto bound = [](std::int64_t offset) -> std::string {
    if (offset == Window::kCurrentRow) return "CURRENT ROW";
    if (offset == Window::kUnboundedPreceding) return "UNBOUNDED PRECEDING";
    if (offset == Window::kUnboundedFollowing) return "UNBOUNDED FOLLOWING";
    return fmt::format("{} {}", std::abs(offset), offset < 0 ? "PRECEDING" : "FOLLOWING");
  };
  return fmt::format(" {} BETWEEN {} AND {}", unit, bound(first), bound(last));
}

}  // namespace

Column col(const std::string& name) {
  return make_column(
      {.bind = [name](const Binder& binder, const std::string&) { return binder.named(name); },
       .name = name});
}

Column Column::alias(const std::string& name) const {
  quote_name(name);
  const auto bind = [column = *this, name](const Binder& binder, const std::string&) {
    std::vector<Term> terms = binder.bind_all({&column, 1});
    if (terms.size() != 1)
      refuse_use(fmt::format("{} cannot be the name of {} columns", quote(name), terms.size()));
    terms[0].name = name;
    if (!is_generator(terms[0])) terms[0].field = name;
    return terms;
  };
  return make_column({bind}, {this, 1});
}

Column Column::cast(const DataType& type) const { return casted(*this, type, false); }
Column Column::try_cast(const DataType& type) const { return casted(*this, type, true); }

Column Column::is_null() const { return function("isnull", {*this}); }
Column Column::is_not_null() const { return function("isnotnull", {*this}); }
Column Column::is_nan() const { return function("isnan", {*this}); }
Column Column::eq_null_safe(const Operand& other) const { return function("<=>", {*this, other}); }

Column Column::between(const Operand& lowest, const Operand& highest) const {
  return *this >= lowest && *this <= highest;
}

Column Column::isin(const std::vector<Operand>& values) const {
  if (!values.empty()) return function("in", ColumnList(*this, values));
  return adjusted(*this, [](const Binder&, const Term& term) {
    return Term{"(false AND " + term.sql + " IS NULL)", DataType::Kind::boolean,
                "(" + term.name + " IN ())"};
  });
}

Column Column::like(const Operand& pattern) const { return function("like", {*this, pattern}); }
Column Column::ilike(const Operand& pattern) const { return function("ilike", {*this, pattern}); }
Column Column::rlike(const Operand& regex) const { return function("rlike", {*this, regex}); }
Column Column::contains(const Operand& text) const { return function("contains", {*this, text}); }
Column Column::starts_with(const Operand& text) const {
  return function("startswith", {*this, text});
}
Column Column::ends_with(const Operand& text) const { return function("endswith", {*this, text}); }
Column Column::substr(const Operand& position, const Operand& length) const {
  return substring(*this, position, length);
}

Column Column::get_item(const Operand& key) const { return function("[]", {*this, key}); }
Column Column::get_field(const std::string& name) const {
  return adjusted(
      *this, [name](const Binder&, const Term& term) { return dialect::field_of(term, name); });
}

Column when(const Column& condition, const Operand& value) { return choice({condition, value}); }
Column Column::when(const Column& condition, const Operand& value) const {
  return choice_with(*this, {condition, value});
}
Column Column::otherwise(const Operand& value) const { return choice_with(*this, {value}); }

Column Column::asc() const { return ordered(*this, false, true); }
Column Column::desc() const { return ordered(*this, true, false); }
Column Column::asc_nulls_last() const { return ordered(*this, false, false); }
Column Column::desc_nulls_first() const { return ordered(*this, true, true); }
Column asc(const ColumnOrName& column) { return column.asc(); }
Column desc(const ColumnOrName& column) { return column.desc(); }

WindowSpec WindowSpec::rows_between(std::int64_t first, std::int64_t last) const {
  return {partition_, order_, bounds_sql("ROWS", first, last)};
}

WindowSpec WindowSpec::range_between(std::int64_t first, std::int64_t last) const {
  return {partition_, order_, bounds_sql("RANGE", first, last)};
}

Column Column::over(const WindowSpec& window) const {
  using dialect::Role;
  if (formula().role != Role::aggregate && formula().role != Role::window)
    refuse_use("over must directly follow an aggregate or a window function, such as sum or rank");
  if (formula().role == Role::window && window.order_.empty())
    refuse_use("a function such as row_number or lag needs a window with an order_by");
  const auto bind = [column = *this, window](const Binder& binder, const std::string&) {
    std::vector<std::string> partition;
    std::vector<std::string> order;
    for (const Term& term : binder.bind_all(window.partition_)) partition.push_back(term.sql);
    for (const dialect::SortKey& key : binder.bind_keys(window.order_))
      order.push_back(key.term.sql + direction_of(key));
    std::vector<Term> terms = column.formula().bind(
        binder,
        fmt::format(" OVER ({}{}{}{}{})", partition.empty() ? "" : "PARTITION BY ", join(partition),
                    order.empty() ? "" : " ORDER BY ", join(order), window.bounds_));
    terms.at(0).name += " OVER (...)";
    return terms;
  };
  return make_column({bind}, ColumnList(*this, window.partition_, window.order_));
}

Column operator+(const Column& left, const Column& right) { return function("+", {left, right}); }
Column operator-(const Column& left, const Column& right) { return function("-", {left, right}); }
Column operator*(const Column& left, const Column& right) { return function("*", {left, right}); }
Column operator/(const Column& left, const Column& right) { return function("/", {left, right}); }
Column operator%(const Column& left, const Column& right) { return function("%", {left, right}); }
Column operator==(const Column& left, const Column& right) { return function("=", {left, right}); }
Column operator!=(const Column& left, const Column& right) { return function("!=", {left, right}); }
Column operator<(const Column& left, const Column& right) { return function("<", {left, right}); }
Column operator<=(const Column& left, const Column& right) { return function("<=", {left, right}); }
Column operator>(const Column& left, const Column& right) { return function(">", {left, right}); }
Column operator>=(const Column& left, const Column& right) { return function(">=", {left, right}); }
Column operator&&(const Column& left, const Column& right) {
  return function("and", {left, right});
}
Column operator||(const Column& left, const Column& right) { return function("or", {left, right}); }
Column operator!(const Column& operand) { return function("not", {operand}); }
Column operator-(const Column& operand) { return function("negative", {operand}); }

}  // namespace faro::sql
