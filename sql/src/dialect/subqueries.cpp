#include <fmt/core.h>

#include <algorithm>

#include "dialect/query.h"
#include "dialect/resolver.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect::resolve {

Value Resolver::subquery(const Expr& expr, Use use) {
  if (!variables_.empty()) refuse_at(expr.place, "a subquery cannot stand in a lambda");
  Correlation outer{this};
  Output inner = translate(*expr.query, {&translation(), around_.common_tables, &outer});
  Value result{
      .id = translation().id_of(fmt::format("query {} {}", use.negated, expr.place.spelling()))};
  std::vector<std::string> names;
  for (const Value& reference : outer.references) {
    result.contain(reference);
    names.push_back(reference.term.name);
  }
  if (expr.kind == Expr::Kind::exists) {
    result.term = {"(EXISTS (" + inner.sql + "))", Kind::boolean, "exists(" + join(names) + ")"};
  } else if (expr.kind == Expr::Kind::in_subquery) {
    result.term = in_subquery(expr, std::move(inner), use, result);
    result.term.name = fmt::format("({} IN (listquery({})))", result.term.name, join(names));
  } else if (inner.columns.size() == 1) {
    result.term = {"(" + inner.sql + ")", inner.columns[0].type,
                   "scalarsubquery(" + join(names) + ")"};
  } else {
    refuse_at(expr.place, fmt::format("a subquery that is a value must have one column, and this "
                                      "has {}",
                                      inner.columns.size()));
  }
  result.term.once = true;
  return result;
}

// Spark makes a join of it, which never gives NULL. Where SQL's answer is NULL, neither IN nor NOT
// IN is true. The term has the name of the left side.
Term Resolver::in_subquery(const Expr& expr, Output list, Use use, Value& whole) {
  const std::vector<const Expr*> members = members_of(expr.operands[0]);
  if (members.size() != list.columns.size()) {
    refuse_at(
        expr.place,
        fmt::format("IN has {} on its left, and its subquery has {}",
                    members.size() == 1 ? "one value" : std::to_string(members.size()) + " values",
                    list.columns.size()));
  }
  Rows rows = Rows::of(std::move(list), translation());
  std::vector<std::pair<Term, Term>> pairs;
  std::vector<std::string> labels;
  for (const Expr* member : members) {
    Value left = value(*member);
    whole.contain(left);
    labels.push_back(fmt::format(
        "'{}', {}", own_name(*member).value_or(fmt::format("_{}", pairs.size())), left.term.name));
    pairs.emplace_back(std::move(left.term), term_of(rows.columns[pairs.size()]));
  }
  auto& [left, right] = pairs[0];
  Term result{"", Kind::boolean,
              pairs.size() == 1 ? left.name : "named_struct(" + join(labels) + ")"};
  if (pairs.size() == 1 && !is_nested(left.type)) {
    make_comparable(left, right);
    result.sql = fmt::format("({} IN ({}))", left.sql, rows.select(right.sql));
    if (!use.filters && members[0]->kind != Expr::Kind::null)
      result.sql = fmt::format("coalesce({}, {})", result.sql, use.negated);
    return result;
  }
  // DuckDB's IN would look at the NULLs inside an array or a struct too.
  std::vector<std::string> tests;
  for (auto& [ours, theirs] : pairs) {
    const Term equal = operate("=", std::move(ours), std::move(theirs));
    tests.push_back(use.negated ? "coalesce(" + equal.sql + ", true)" : equal.sql);
  }
  rows.where = join(tests, " AND ");
  result.sql = "(EXISTS (" + rows.select("1") + "))";
  return result;
}

}  // namespace faro::sql::dialect::resolve
