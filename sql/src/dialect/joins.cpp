#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "dialect/query.h"
#include "dialect/resolver.h"
#include "faro/base/text.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect::resolve {
namespace {

using JoinType = ast::Join::Type;

Attributes both(Attributes left, const Attributes& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

// Spark compares these names with their letter case.
Path common_names(const Attributes& left, const Attributes& right) {
  Path names;
  for (const Attribute& column : left) {
    const auto is_same = [&](const Attribute& other) {
      return !other.hidden && other.name == column.name;
    };
    if (!column.hidden && std::ranges::any_of(right, is_same)) names.push_back(column.name);
  }
  return names;
}

// Returns the column as it was.
Attribute hide_key(Attributes& columns, const std::string& name, std::string_view side,
                   const Place& place) {
  const Scope scope(columns);
  const std::optional<Scope::Match> match = scope.find({.place = place, .path = {name}});
  if (!match)
    refuse_at(place, fmt::format("the {} side of this join has no column {}", side, quote(name)));
  columns[match->index].hidden = true;
  return scope.columns()[match->index];
}

Rows joined(Rows left, const Rows& right, const ast::Join& join, const std::string& condition) {
  constexpr std::array<std::string_view, 6> kKeywords{"INNER", "LEFT", "RIGHT",
                                                      "FULL",  "SEMI", "ANTI"};
  const std::string_view lateral = join.right.lateral ? "LATERAL " : "";
  if (join.type == JoinType::inner && condition.empty()) {
    left.from += fmt::format(" CROSS JOIN {}{}", lateral, right.from);
  } else {
    left.from +=
        fmt::format(" {} JOIN {}{} ON {}", kKeywords.at(static_cast<std::size_t>(join.type)),
                    lateral, right.from, condition.empty() ? "true" : condition);
  }
  if (join.type != JoinType::semi && join.type != JoinType::anti)
    left.columns = both(std::move(left.columns), right.columns);
  return left;
}

// The keys come first, and once.
Rows join_by_names(Rows left, Rows right, const ast::Join& join, Translation& translation) {
  const Path names = join.natural ? common_names(left.columns, right.columns) : join.using_columns;
  Attributes keys;
  std::vector<Term> tests;
  std::vector<std::string> merged;
  for (const std::string& name : names) {
    const Attribute ours = hide_key(left.columns, name, "left", join.place);
    const Attribute theirs = hide_key(right.columns, name, "right", join.place);
    tests.push_back(operate("=", term_of(ours), term_of(theirs)));
    if (join.type == JoinType::full) {
      const Term either = operate("coalesce", term_of(ours), term_of(theirs));
      keys.push_back({ours.name, either.type, translation.fresh_name()});
      merged.push_back(either.sql + " AS " + keys.back().sql);
      continue;
    }
    const bool takes_right = join.type == JoinType::right;
    const Attribute& key = keys.emplace_back(takes_right ? theirs : ours);
    std::erase_if(takes_right ? right.columns : left.columns,
                  [&](const Attribute& column) { return column.hidden && column.sql == key.sql; });
  }
  Rows rows = joined(std::move(left), right, join, tests.empty() ? "" : connect("and", tests).sql);
  rows.extend(merged, translation);
  rows.columns = both(std::move(keys), rows.columns);
  return rows;
}

Rows lateral_side(const Rows& left, const ast::Join& join, const Surroundings& around) {
  if ((join.type != JoinType::inner && join.type != JoinType::left) || join.natural ||
      !join.using_columns.empty())
    refuse("a LATERAL join is an inner, cross or left one, and has no USING or NATURAL");
  if (std::holds_alternative<Path>(join.right.what))
    refuse("LATERAL needs a subquery or a generator after it");
  const Scope scope(left.columns);
  Resolver resolver(around, scope, {"FROM"});
  Correlation outer{&resolver};
  return translate_source(join.right, {around.translation, around.common_tables, &outer});
}

}  // namespace

Rows translate_join(Rows left, const ast::Join& join, const Surroundings& around) {
  const Expr* const call = std::get_if<Expr>(&join.right.what);
  // DuckDB runs a generator faster than a lateral join.
  if (join.right.lateral && call != nullptr && is_generator(*call) && !join.right.sample &&
      join.type == JoinType::inner && !join.on && !join.natural && join.using_columns.empty())
    return with_generator(std::move(left), {*call, false, join.right.alias}, around);
  Rows right =
      join.right.lateral ? lateral_side(left, join, around) : translate_source(join.right, around);
  if (join.natural || !join.using_columns.empty())
    return join_by_names(std::move(left), std::move(right), join, *around.translation);
  std::string condition;
  if (join.on) {
    const Scope scope(both(left.columns, right.columns));
    condition = Resolver(around, scope, {"ON"}).condition(*join.on).term.sql;
  }
  return joined(std::move(left), right, join, condition);
}

}  // namespace faro::sql::dialect::resolve
