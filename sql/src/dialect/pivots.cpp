#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "dialect/query.h"
#include "dialect/resolver.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect::resolve {
namespace {

// The visible columns that the resolvers have not read.
Attributes unread(const Scope& input, std::initializer_list<const Resolver*> resolvers) {
  std::set<std::size_t> read;
  for (const Resolver* resolver : resolvers)
    read.insert(resolver->columns_read().begin(), resolver->columns_read().end());
  Attributes others;
  for (std::size_t i = 0; i < input.columns().size(); ++i) {
    if (!read.contains(i) && !input.columns()[i].hidden) others.push_back(input.columns()[i]);
  }
  return others;
}

// The value as a string, which names its column. Nothing if it would have to be computed.
std::optional<std::string> heading_of(const Expr& expr, const Term& value) {
  using enum Expr::Kind;
  if (expr.kind == null) return "null";
  if (expr.kind == string) return expr.text;
  if (expr.kind == number || expr.kind == boolean) return value.name;
  if (expr.kind != typed || !is_datetime(value.type)) return std::nullopt;
  const std::size_t start = value.name.find('\'') + 1;
  return value.name.substr(start, value.name.size() - start - 1);
}

/// One of the values after IN.
struct Heading {
  std::string name;
  Term test;  ///< Whether a row belongs to it.
};

Heading heading(const Expr& item, std::span<const Term> columns, Translation& translation) {
  const std::vector<const Expr*> members = members_of(without_alias(item));
  if (members.size() != columns.size())
    refuse_at(item.place,
              fmt::format("FOR has {} columns, and needs a value for each", columns.size()));
  std::vector<Term> tests;
  std::vector<std::string> names;
  for (const Expr* member : members) {
    const Term value = Resolver({&translation}, Scope(), {"PIVOT"}).value(*member).term;
    const std::optional<std::string> name = heading_of(*member, value);
    if (!value.constant || (!name && item.kind != Expr::Kind::alias))
      refuse_at(member->place, "expected a literal, or a constant with an alias");
    names.push_back(name.value_or(""));
    const Term& column = columns[tests.size()];
    tests.push_back(
        at(member->place, [&] { return operate("<=>", column, cast(value, column.type)); }));
  }
  return {own_name(item).value_or(names.size() == 1 ? names[0] : "{" + join(names) + "}"),
          connect("and", tests)};
}

}  // namespace

Rows translate_pivot(Rows rows, const ast::Pivot& pivot, const Surroundings& around) {
  Translation& translation = *around.translation;
  const Scope input(rows.columns);
  Resolver plain(around, input, {"PIVOT"});
  std::vector<Term> columns;
  columns.reserve(pivot.columns.size());
  for (const Expr& column : pivot.columns) columns.push_back(plain.value(column).term);

  // A first pass finds the aggregates' names and types, and the columns that they read.
  Aggregation trial(translation);
  Resolver measuring(around, input, {"PIVOT", &trial});
  std::vector<std::string> labels;
  // If all are numbers or booleans, Spark leaves a cell without rows NULL. Otherwise it counts 0.
  bool skips_empty_cells = true;
  for (const Expr& item : pivot.aggregates) {
    const Value value = measuring.value(without_alias(item));
    if (value.ungrouped || !has_aggregate(item))
      refuse_at(item.place, "PIVOT needs an aggregate, such as sum(x)");
    labels.push_back(own_name(item).value_or(value.term.name));
    skips_empty_cells =
        skips_empty_cells && (is_numeric(value.term.type) || value.term.type.kind == Kind::boolean);
  }

  Aggregation groups(translation);
  Attributes result = unread(input, {&plain, &measuring});
  for (Attribute& column : result) {
    Value key{term_of(column), translation.id_of(column.sql)};
    groups.add_key(key, pivot.place);
    groups.use_key(key);
    column.sql = key.term.sql;
  }
  constexpr std::size_t kMostCells = 10000;
  if (pivot.values.size() * labels.size() > kMostCells)
    refuse(fmt::format("PIVOT may make at most {} columns", kMostCells));
  std::vector<std::string> cells;
  for (const Expr& item : pivot.values) {
    const auto [name, test] = heading(item, columns, translation);
    Value count{{"system.main.count(*) FILTER (WHERE " + test.sql + ")"}};
    if (skips_empty_cells) groups.hoist(count);
    Resolver resolver(around, input,
                      {.name = "PIVOT",
                       .aggregation = &groups,
                       .only_where = test,
                       .skips_nulls = !skips_empty_cells});
    for (std::size_t i = 0; i < labels.size(); ++i) {
      Term cell = resolver.value(without_alias(pivot.aggregates[i])).term;
      if (skips_empty_cells)
        cell.sql = fmt::format("CASE WHEN {} > 0 THEN {} END", count.term.sql, cell.sql);
      result.push_back({labels.size() == 1 ? name : name + "_" + labels[i], cell.type,
                        translation.fresh_name()});
      cells.push_back(cell.sql + " AS " + result.back().sql);
    }
  }
  groups.apply(rows);
  rows.extend(cells, translation);
  rows.columns = std::move(result);
  return rows;
}

Rows translate_unpivot(Rows rows, const ast::Unpivot& unpivot, const Surroundings& around) {
  Translation& translation = *around.translation;
  const Scope input(rows.columns);
  Resolver resolver(around, input, {"UNPIVOT"});
  // The lists of the labels and of each value, which DuckDB unnests side by side.
  std::vector<std::vector<Term>> lists(1 + unpivot.value_names.size());
  for (const ast::Unpivot::Set& set : unpivot.sets) {
    if (set.columns.size() != unpivot.value_names.size())
      refuse_at(set.columns[0].place,
                "each entry after IN needs a column for each name before FOR");
    std::vector<std::string> names;
    for (const Expr& column : set.columns) {
      names.push_back(column.path.back());
      lists[names.size()].push_back(resolver.value(column).term);
    }
    lists[0].push_back(string_literal(set.label.value_or(join(names, "_"))));
  }
  rows.columns = unread(input, {&resolver});
  std::vector<std::string> items;
  std::vector<std::string> tests;
  for (const std::vector<Term>& list : lists) {
    Attribute column{items.empty() ? unpivot.label_name : unpivot.value_names[items.size() - 1],
                     {},
                     translation.fresh_name()};
    for (const Term& term : list) column.type = common_type(column.type, term.type);
    std::vector<std::string> elements;
    elements.reserve(list.size());
    for (const Term& term : list) elements.push_back(coerce(term, column.type).sql);
    if (!items.empty()) tests.push_back(column.sql + " IS NOT NULL");
    items.push_back(fmt::format("unnest([{}]) AS {}", join(elements), column.sql));
    rows.columns.push_back(std::move(column));
  }
  rows.extend(items, translation);
  if (unpivot.keeps_nulls) return rows;
  rows.where = join(tests, " OR ");
  rows.read(rows.select("*"), translation);
  return rows;
}

}  // namespace faro::sql::dialect::resolve
