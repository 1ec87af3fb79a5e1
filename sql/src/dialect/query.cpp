#include "dialect/query.h"

#include <fmt/core.h>

#include <algorithm>

#include "dialect/resolver.h"
#include "duck/sql_text.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect::resolve {
namespace {

constexpr int kMostRecursionLevels = 100;  // Spark's default.

// The query with its columns in the types of `wanted`.
std::string converted(Output query, const Attributes& wanted, bool as_keys,
                      Translation& translation) {
  const auto stays = [&](const Attribute& column, const Attribute& to) {
    return column.type == to.type && !(as_keys && is_real(to.type));
  };
  if (std::ranges::equal(query.columns, wanted, stays)) return std::move(query.sql);
  const Rows rows = Rows::of(std::move(query), translation);
  std::vector<std::string> items;
  for (const Attribute& column : rows.columns) {
    const Term term = coerce(term_of(column), wanted[items.size()].type);
    items.push_back((as_keys ? key_sql(term) : term.sql) + " AS " + translation.fresh_name());
  }
  return rows.select(join(items));
}

// DuckDB's time grows with the square of one UNION's inputs, so many are put into subqueries.
std::string chain_of(std::span<const std::string> inputs, std::string_view keyword) {
  constexpr std::size_t kWidest = 64;
  const std::size_t each = (inputs.size() + kWidest - 1) / kWidest;
  std::string sql;
  for (std::size_t at = 0; at < inputs.size(); at += each) {
    if (at > 0) sql.append(" ").append(keyword).append(" ");
    const auto group = inputs.subspan(at, std::min(each, inputs.size() - at));
    sql +=
        each == 1 ? "(" + group[0] + ")" : "(SELECT * FROM (" + chain_of(group, "UNION ALL") + "))";
  }
  return sql;
}

void check_width(const Output& input, std::size_t width, const Place& place) {
  if (input.columns.size() == width) return;
  refuse_at(place, fmt::format("the queries differ in their number of columns: this has {}, and "
                               "the first has {}",
                               input.columns.size(), width));
}

// The inputs are those of the operation, or the first of them.
Output combine(const ast::SetOperation& operation, std::vector<Output> inputs,
               Translation& translation) {
  if (inputs.size() == 1) return std::move(inputs[0]);
  const bool compares = operation.keyword != "UNION" || !operation.all;
  Output result;
  for (const Attribute& column : inputs[0].columns)
    result.columns.push_back(
        {column.name, column.type, translation.fresh_name(), column.qualifier});
  for (std::size_t i = 1; i < inputs.size(); ++i) {
    const Place& place = operation.inputs[i].place;
    check_width(inputs[i], result.columns.size(), place);
    for (std::size_t column = 0; column < result.columns.size(); ++column) {
      DataType& type = result.columns[column].type;
      const DataType& other = inputs[i].columns[column].type;
      const std::optional<DataType> wider = find_wider_type(type, other);
      if (!wider) {
        refuse_at(place, fmt::format("{} cannot put {} and {} into column {}; cast one",
                                     operation.keyword, type.text(), other.text(), column + 1));
      }
      type = *wider;
      if (compares) check_comparable(type, operation.keyword, place);
    }
  }
  std::vector<std::string> texts;
  texts.reserve(inputs.size());
  for (Output& input : inputs)
    texts.push_back(converted(std::move(input), result.columns, compares, translation));
  result.sql = chain_of(texts, operation.keyword + (operation.all ? " ALL" : ""));
  return result;
}

std::vector<Output> translate_all(std::span<const ast::Query> queries, const Surroundings& around) {
  std::vector<Output> outputs;
  outputs.reserve(queries.size());
  for (const ast::Query& query : queries) outputs.push_back(translate(query, around));
  return outputs;
}

// What stands in a WITH for a table that is no recursion. The entry is then ready to be read.
std::string define(const ast::With& table, Output query, CommonTables::Entry& entry,
                   Translation& translation) {
  const std::string name = "faro_with_" + translation.fresh_name();
  rename(query.columns, table.name.columns, table.place);
  entry.output = {"SELECT * FROM " + name, std::move(query.columns)};
  return fmt::format("{} AS ({})", name, query.sql);
}

// Each row carries its level, so that a recursion without an end fails as it does in Spark.
std::string define_recursive(const ast::With& table, const ast::SetOperation& operation,
                             CommonTables::Entry& entry, const Surroundings& around) {
  Translation& translation = *around.translation;
  std::vector<Output> inputs =
      translate_all(std::span(operation.inputs).first(operation.inputs.size() - 1), around);
  const Output anchor = combine(operation, inputs, translation);
  Attributes columns = anchor.columns;
  rename(columns, table.name.columns, table.place);
  std::vector<std::string> names;
  for (Attribute& column : columns) names.push_back(column.sql = translation.fresh_name());
  const std::string name = "faro_with_" + translation.fresh_name();
  entry.output = {fmt::format("SELECT {} FROM {}", join(names), name), columns};
  Output step = translate(operation.inputs.back(), around);
  if (entry.uses == 0) {
    inputs.push_back(std::move(step));
    return define(table, combine(operation, std::move(inputs), translation), entry, translation);
  }
  const Place& place = operation.inputs.back().place;
  if (!operation.all || entry.uses > 1)
    refuse_at(place, "a recursion needs UNION ALL, and may read its own table only once");
  check_width(step, columns.size(), place);
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (find_wider_type(columns[i].type, step.columns[i].type) == columns[i].type) continue;
    refuse_at(place, fmt::format("column {} is {} here, and {} where the recursion starts; cast it",
                                 i + 1, step.columns[i].type.text(), columns[i].type.text()));
  }
  const int most = table.most_levels.value_or(kMostRecursionLevels);
  const std::string too_deep =
      quote_text(fmt::format("the recursion of {} has more than {} levels; end it, or write MAX "
                             "RECURSION LEVEL n before AS",
                             quote(table.name.table), most));
  return fmt::format(
      "{0}({1}, faro_level) AS (SELECT *, 1 FROM ({2}) UNION ALL SELECT faro_step.*, CASE WHEN "
      "faro_last >= {4} THEN system.main.error({5}) ELSE faro_last + 1 END FROM ({3}) AS "
      "faro_step, "
      "(SELECT system.main.max(faro_level) AS faro_last FROM {0}))",
      name, join(names), anchor.sql, converted(std::move(step), columns, false, translation), most,
      too_deep);
}

std::string with_clause(const ast::Query& query, CommonTables& tables, const Surroundings& around) {
  std::vector<std::string> definitions;
  for (const ast::With& table : query.with) {
    const std::string key = to_lower(table.name.table);
    if (tables.entries.contains(key))
      refuse_at(table.place, "WITH defines " + quote(table.name.table) + " twice");
    // Without RECURSIVE, the name in its own query is that of a table further out.
    if (query.recursive) tables.entries[key];
    const auto* const operation = std::get_if<ast::SetOperation>(&table.query->body);
    if (query.recursive && operation != nullptr && operation->keyword == "UNION" &&
        table.query->is_bare()) {
      definitions.push_back(define_recursive(table, *operation, tables.entries[key], around));
    } else {
      Output output = translate(*table.query, around);
      definitions.push_back(
          define(table, std::move(output), tables.entries[key], *around.translation));
    }
  }
  return fmt::format("WITH {}{} ", query.recursive ? "RECURSIVE " : "", join(definitions));
}

// The body with its ORDER BY.
Output translate_body(const ast::Query& query, const Surroundings& around) {
  Output output;
  if (const auto* const found = std::get_if<std::shared_ptr<const ast::Select>>(&query.body)) {
    const ast::Select& select = **found;
    Rows rows = select.from ? translate_from(*select.from, around) : Rows{};
    if (!select.distinct) return translate_select(select, std::move(rows), query, around);
    output = translate_select(select, std::move(rows), {}, around);
  } else if (const auto* const operation = std::get_if<ast::SetOperation>(&query.body)) {
    output = combine(*operation, translate_all(operation->inputs, around), *around.translation);
  } else {
    output = translate(*std::get<std::shared_ptr<const ast::Query>>(query.body), around);
    output.sql = "SELECT * FROM (" + output.sql + ")";
  }
  if (query.order.empty() && query.distribute.empty()) return output;
  // Here the keys see only the result.
  ast::Select all;
  all.items.push_back({.kind = Expr::Kind::star, .place = query.place});
  return translate_select(all, Rows::of(std::move(output), *around.translation), query, around);
}

}  // namespace

std::string row_count(const Expr& count, std::string_view clause, Translation& translation) {
  const Term term = Resolver({&translation}, Scope(), {clause}).value(count).term;
  if (!term.constant || term.type.kind != Kind::int32 ||
      (term.literal && term.literal->starts_with('-')))
    refuse_at(count.place, fmt::format("{} needs a constant INT that is not negative", clause));
  // DuckDB would take a NULL as no limit.
  return term.literal.value_or("coalesce(" + term.sql + ", -1)");
}

Output translate(const ast::Query& query, const Surroundings& around) {
  CommonTables tables{.enclosing = around.common_tables};
  Surroundings inside = around;
  std::string with;
  if (!query.with.empty()) {
    inside.common_tables = &tables;
    with = with_clause(query, tables, inside);
  }
  Output output = at(query.place, [&] { return translate_body(query, inside); });
  output.sql.insert(0, with);
  if (query.limit) output.sql += " LIMIT " + row_count(*query.limit, "LIMIT", *around.translation);
  if (query.offset)
    output.sql += " OFFSET " + row_count(*query.offset, "OFFSET", *around.translation);
  check_size(output.sql, query.place);
  return output;
}

}  // namespace faro::sql::dialect::resolve
