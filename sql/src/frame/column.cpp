#include <fmt/core.h>

#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "faro/sql/functions.h"
#include "frame/casts.h"
#include "frame/formula.h"

namespace faro::sql {
namespace {

// The same column, with something about its term changed.
Column adjusted(const Column& column, std::function<void(const Binder&, Term&)> change) {
  const auto bind = [column, change = std::move(change)](const Binder& binder, const std::string&) {
    Term term = binder.bind(column);
    change(binder, term);
    return std::vector{std::move(term)};
  };
  return make_column({bind}, {&column, 1});
}

Column ordered(const Column& column, const char* order) {
  return adjusted(column, [order](const Binder&, Term& term) { term.order = order; });
}

Column casted(const Column& column, const DataType& type, bool or_null) {
  return adjusted(column, [type, or_null](const Binder& binder, Term& term) {
    if (!term.column)
      term.name = fmt::format("{}CAST({} AS {})", or_null ? "TRY_" : "", term.name, type.text());
    term = cast_term(binder, term, type, or_null);
    term.literal = false;
  });
}

Column comparison(std::string_view label, std::string_view sign, const Column& left,
                  const Column& right) {
  return function(fmt::format("($0 {} $1)", label), {left, right},
                  [pattern = fmt::format("($0 {} $1)", sign)](Call& call) {
                    call.unify();
                    return pattern;
                  });
}

Column logical(const std::string& pattern, std::vector<Column> operands) {
  return function(pattern, std::move(operands), [pattern](Call& call) {
    for (std::size_t i = 0; i < call.terms.size(); ++i) {
      if (call.kind(i) != DataType::Kind::boolean && call.kind(i) != DataType::Kind::null)
        call.refuse(i, "a BOOLEAN");
    }
    return pattern;
  });
}

Column arithmetic(char sign, const Column& left, const Column& right) {
  return function(fmt::format("($0 {} $1)", sign), {left, right}, [sign](Call& call) {
    using enum DataType::Kind;
    std::string pattern = fmt::format("($0 {} $1)", sign);
    const bool never_zero = call.terms[1].literal && is_number(call.type(1)) &&
                            call.terms[1].name.find_first_of("123456789") != std::string::npos;
    if (call.kind(0) == date || call.kind(1) == date) {
      // DuckDB would give a number or a timestamp where Spark gives an interval or a date.
      const std::size_t days = call.kind(0) == date ? 1 : 0;
      if (!is_integer(call.type(days)))
        call.refuse(days, "a number of days; see datediff and add_months, or cast to TIMESTAMP");
      call.cast(days, {int32});
    } else if (call.kind(0) != other && call.kind(1) != other) {
      call.unify();
    }
    if (sign != '/' && sign != '%') return pattern;
    for (const std::size_t i : {0U, 1U}) {
      call.to_number(i);
      if (sign == '/') call.cast(i, {float64});
    }
    if (never_zero) return pattern;
    return fmt::format("(CASE WHEN $1 = 0 AND $0 IS NOT NULL THEN error({}) ELSE {} END)",
                       escaped(quote_text("division by zero in " + quote_if_needed(call.name))),
                       pattern);
  });
}

Column text_test(const std::string& label, const Column& text, const Column& other,
                 const char* pattern) {
  return function(label, {text, other}, [pattern](Call& call) {
    call.to_strings();
    return pattern;
  });
}

Column choice(const std::vector<Column>& branches) {
  std::string pattern = "CASE";
  for (std::size_t i = 0; i + 1 < branches.size(); i += 2)
    pattern += fmt::format(" WHEN ${} THEN ${}", i, i + 1);
  const bool closed = branches.size() % 2 == 1;
  pattern += closed ? fmt::format(" ELSE ${} END", branches.size() - 1) : " END";
  const Column whole = function(pattern, branches, [pattern](Call& call) {
    std::vector<Term*> values;
    for (std::size_t i = 0; i < call.terms.size(); ++i) {
      if (i % 2 == 1 || i + 1 == call.terms.size()) {
        values.push_back(&call.terms[i]);
      } else if (call.kind(i) != DataType::Kind::boolean) {
        call.refuse(i, "a BOOLEAN");
      }
    }
    unify_terms(call.binder, values);
    return "(" + pattern + ")";
  });
  detail::Formula formula = whole.formula();
  if (!closed) formula.branches = branches;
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
    terms[0].column.reset();
    terms[0].literal = false;  // A literal's name is its value.
    return terms;
  };
  return make_column({bind}, {this, 1});
}

Column Column::cast(const DataType& type) const { return casted(*this, type, false); }
Column Column::try_cast(const DataType& type) const { return casted(*this, type, true); }

Column Column::is_null() const { return function("($0 IS NULL)", {*this}, "($0 IS NULL)"); }
Column Column::is_not_null() const {
  return function("($0 IS NOT NULL)", {*this}, "($0 IS NOT NULL)");
}

Column Column::is_nan() const {
  return function("isnan($0)", {*this}, [](Call& call) {
    call.to_number(0);
    return "(isnan($0) IS TRUE)";
  });
}

Column Column::eq_null_safe(const Operand& other) const {
  return comparison("<=>", "IS NOT DISTINCT FROM", *this, other);
}

Column Column::between(const Operand& lowest, const Operand& highest) const {
  return *this >= lowest && *this <= highest;
}

Column Column::isin(const std::vector<Operand>& values) const {
  if (values.empty()) return function("($0 IN ())", {*this}, "(false AND $0 IS NULL)");
  std::string pattern = "($0 IN ($1";
  for (std::size_t i = 2; i <= values.size(); ++i) pattern += fmt::format(", ${}", i);
  pattern += "))";
  return function(pattern, ColumnList(*this, values), [pattern](Call& call) {
    call.unify();
    return pattern;
  });
}

Column Column::like(const Operand& pattern) const {
  return text_test("$0 LIKE $1", *this, pattern, "($0 LIKE $1 ESCAPE '\\')");
}
Column Column::ilike(const Operand& pattern) const {
  return text_test("ilike($0, $1)", *this, pattern, "($0 ILIKE $1 ESCAPE '\\')");
}
Column Column::rlike(const Operand& regex) const {
  return text_test("RLIKE($0, $1)", *this, regex, "regexp_matches($0, $1)");
}
Column Column::contains(const Operand& text) const {
  return text_test("contains($0, $1)", *this, text, "contains($0, $1)");
}
Column Column::starts_with(const Operand& text) const {
  return text_test("startswith($0, $1)", *this, text, "starts_with($0, $1)");
}
Column Column::ends_with(const Operand& text) const {
  return text_test("endswith($0, $1)", *this, text, "ends_with($0, $1)");
}
Column Column::substr(const Operand& position, const Operand& length) const {
  return substring(*this, position, length);
}

Column Column::get_field(const std::string& name) const {
  return adjusted(*this, [name](const Binder& binder, Term& term) {
    binder.type_of(term);
    const std::string whole = term.name + "." + name;
    term = field_of(term, name);
    term.name = whole;
  });
}

Column when(const Column& condition, const Operand& value) { return choice({condition, value}); }
Column Column::when(const Column& condition, const Operand& value) const {
  return choice_with(*this, {condition, value});
}
Column Column::otherwise(const Operand& value) const { return choice_with(*this, {value}); }

Column Column::asc() const { return ordered(*this, " ASC NULLS FIRST"); }
Column Column::desc() const { return ordered(*this, " DESC NULLS LAST"); }
Column Column::asc_nulls_last() const { return ordered(*this, " ASC NULLS LAST"); }
Column Column::desc_nulls_first() const { return ordered(*this, " DESC NULLS FIRST"); }
Column asc(const ColumnOrName& column) { return column.asc(); }
Column desc(const ColumnOrName& column) { return column.desc(); }

WindowSpec WindowSpec::rows_between(std::int64_t first, std::int64_t last) const {
  return {partition_, order_, bounds_sql("ROWS", first, last)};
}

WindowSpec WindowSpec::range_between(std::int64_t first, std::int64_t last) const {
  return {partition_, order_, bounds_sql("RANGE", first, last)};
}

Column Column::over(const WindowSpec& window) const {
  if (formula().role == Role::scalar)
    refuse_use("over must directly follow an aggregate or a window function, such as sum or rank");
  if (formula().role == Role::window && window.order_.empty())
    refuse_use("a function such as row_number or lag needs a window with an order_by");
  const auto bind = [column = *this, window](const Binder& binder, const std::string&) {
    std::vector<std::string> partition;
    std::vector<std::string> order;
    for (const Term& term : binder.bind_all(window.partition_)) partition.push_back(term.sql);
    for (const Term& term : binder.bind_all(window.order_))
      order.push_back(term.sql + (term.order.empty() ? " ASC NULLS FIRST" : term.order));
    std::vector<Term> terms = column.formula().bind(
        binder,
        fmt::format(" OVER ({}{}{}{}{})", partition.empty() ? "" : "PARTITION BY ", join(partition),
                    order.empty() ? "" : " ORDER BY ", join(order), window.bounds_));
    terms.at(0).name += " OVER (...)";
    return terms;
  };
  return make_column({bind}, ColumnList(*this, window.partition_, window.order_));
}

Column operator+(const Column& left, const Column& right) { return arithmetic('+', left, right); }
Column operator-(const Column& left, const Column& right) { return arithmetic('-', left, right); }
Column operator*(const Column& left, const Column& right) { return arithmetic('*', left, right); }
Column operator/(const Column& left, const Column& right) { return arithmetic('/', left, right); }
Column operator%(const Column& left, const Column& right) { return arithmetic('%', left, right); }
Column operator==(const Column& left, const Column& right) {
  return comparison("=", "=", left, right);
}
Column operator!=(const Column& left, const Column& right) {
  return comparison("!=", "<>", left, right);
}
Column operator<(const Column& left, const Column& right) {
  return comparison("<", "<", left, right);
}
Column operator<=(const Column& left, const Column& right) {
  return comparison("<=", "<=", left, right);
}
Column operator>(const Column& left, const Column& right) {
  return comparison(">", ">", left, right);
}
Column operator>=(const Column& left, const Column& right) {
  return comparison(">=", ">=", left, right);
}
Column operator&&(const Column& left, const Column& right) {
  return logical("($0 AND $1)", {left, right});
}
Column operator||(const Column& left, const Column& right) {
  return logical("($0 OR $1)", {left, right});
}
Column operator!(const Column& operand) { return logical("(NOT $0)", {operand}); }
Column operator-(const Column& operand) {
  return function("(- $0)", {operand}, [](Call& call) {
    call.to_number(0);
    return "(- $0)";
  });
}

}  // namespace faro::sql
