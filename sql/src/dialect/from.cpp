#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "dialect/query.h"
#include "dialect/resolver.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect::resolve {
namespace {

void qualify(Attributes& columns, const Path& qualifier) {
  for (Attribute& column : columns) column.qualifier = qualifier;
}

void apply_alias(Attributes& columns, const ast::Alias& alias, const Place& place) {
  if (alias.table.empty()) return;
  std::erase_if(columns, [](const Attribute& column) { return column.hidden; });
  rename(columns, alias.columns, place);
  qualify(columns, {alias.table});
}

Output named_table(const Path& name, const Surroundings& around) {
  for (const CommonTables* tables = around.common_tables; tables != nullptr && name.size() == 1;
       tables = tables->enclosing) {
    const auto found = tables->entries.find(to_lower(name[0]));
    if (found == tables->entries.end()) continue;
    if (!found->second.output)
      refuse("a recursive table can read itself only in the last part of a UNION ALL");
    ++found->second.uses;
    Output output = *found->second.output;
    qualify(output.columns, name);
    return output;
  }
  Relation table = around.translation->names().table(name);
  std::ranges::move(table.tables, std::back_inserter(around.translation->tables));
  Output output{std::move(table.sql)};
  for (Field& field : table.schema)
    output.columns.push_back({std::move(field.name), std::move(field.type)});
  if (output.columns.empty()) refuse("this table has no columns");
  qualify(output.columns, table.name.empty() ? name : table.name);
  return output;
}

Output inline_table(const std::vector<Expr>& rows, const Surroundings& around) {
  const Scope nothing;
  Resolver resolver(around, nothing, {"VALUES"});
  Output output{"VALUES "};
  std::vector<Term> cells;
  for (const Expr& row : rows) {
    const std::vector<const Expr*> members = members_of(row);
    while (cells.empty() && output.columns.size() < members.size())
      output.columns.push_back({fmt::format("col{}", output.columns.size() + 1), {}});
    if (members.size() != output.columns.size() || members.empty()) {
      refuse_at(row.place, fmt::format("the rows differ in their number of values: this has {}, "
                                       "and the first has {}",
                                       members.size(), output.columns.size()));
    }
    for (std::size_t i = 0; i < members.size(); ++i) {
      Value cell = resolver.value(*members[i]);
      if (cell.random) refuse_at(members[i]->place, "VALUES takes nothing random; use SELECT");
      DataType& type = output.columns[i].type;
      type = at(members[i]->place, [&] { return common_type(type, cell.term.type); });
      cells.push_back(std::move(cell.term));
    }
  }
  const std::size_t width = output.columns.size();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    output.sql += i == 0 ? "(" : i % width == 0 ? "), (" : ", ";
    output.sql += coerce(std::move(cells[i]), output.columns[i % width].type).sql;
  }
  output.sql += ')';
  return output;
}

// Spark's fourth argument is a number of partitions.
Output range(const Expr& call, Translation& translation) {
  if (call.operands.empty() || call.operands.size() > 4)
    refuse("range takes an end, or a start, an end and perhaps a step and a number of partitions");
  std::vector<std::string> bounds;
  for (const Expr& operand : call.operands) {
    const Term term = Resolver({&translation}, Scope(), {"range"}).value(operand).term;
    if (!term.constant || (!is_numeric(term.type) && term.type.kind != Kind::string))
      refuse_at(operand.place, "range needs a constant number here");
    if (bounds.size() == 2 && term.literal == "0") refuse_at(operand.place, "the step cannot be 0");
    if (bounds.size() == 3) break;
    const std::string sql = coerce(term, Kind::int64).sql;
    bounds.push_back(
        term.literal ? sql : "coalesce(" + sql + ", system.main.error('range takes no NULL'))");
  }
  return {"SELECT * FROM system.main.range(" + join(bounds) + ")", {{"id", Kind::int64}}};
}

Rows table_function(const Expr& call, const Surroundings& around) {
  if (call.text == "range") return Rows::of(range(call, *around.translation), *around.translation);
  if (!is_generator(call)) {
    refuse(
        fmt::format("faro has no table function {}; it has range, and generators such as explode",
                    quote(call.text)));
  }
  return with_generator({}, {call}, around);
}

void take_sample(Rows& rows, const ast::Sample& sample, Translation& translation) {
  if (sample.rows) {
    rows.read(rows.select("*") + " LIMIT " + row_count(sample.size, "TABLESAMPLE", translation),
              translation);
    return;
  }
  const std::string& digits = sample.size.text;
  double part = -1;
  if (sample.size.kind == Expr::Kind::number)
    std::from_chars(digits.data(), digits.data() + digits.size(), part);
  if (part < 0 || part > sample.whole || sample.whole <= 0)
    refuse_at(sample.size.place, fmt::format("expected a number from 0 to {}", sample.whole));
  part /= sample.whole;
  // DuckDB's own sample repeats itself, but it runs in one task.
  if (sample.seed) {
    rows.read(rows.select("*") + fmt::format(" USING SAMPLE {:.12f} PERCENT (bernoulli, {})",
                                             part * 100, *sample.seed),
              translation);
    return;
  }
  // As a filter that reads no column, it would be moved to above a join.
  const std::string drawn = translation.fresh_name();
  rows.extend({{"system.main.random() AS " + drawn}}, translation);
  rows.where = fmt::format("{} < {:e}", drawn, part);
  rows.read(rows.select("*"), translation);
}

Rows read_source(const ast::Source& source, const Surroundings& around) {
  Translation& translation = *around.translation;
  if (const auto* const name = std::get_if<Path>(&source.what))
    return Rows::of(named_table(*name, around), translation);
  if (const auto* const values = std::get_if<ast::Source::Values>(&source.what))
    return Rows::of(inline_table(values->rows, around), translation);
  if (const auto* const call = std::get_if<Expr>(&source.what))
    return table_function(*call, around);
  if (const auto* const from = std::get_if<std::shared_ptr<const ast::From>>(&source.what)) {
    Rows rows = translate_from(**from, around);
    rows.read(rows.select("*"), translation);
    return rows;
  }
  Output output = translate(*std::get<std::shared_ptr<const ast::Query>>(source.what), around);
  qualify(output.columns, {});
  return Rows::of(std::move(output), translation);
}

}  // namespace

Rows with_generator(Rows rows, const ast::LateralView& view, const Surroundings& around) {
  if (!is_generator(view.call))
    refuse_at(view.call.place, "expected a generator, such as explode, posexplode or inline");
  const Scope input(rows.columns);
  const Term generator = Resolver(around, input, {"a generator"}).generator(view.call).term;
  Attributes made = columns_of_generator(generator, *around.translation);
  rows.generate(generator, made, view.outer, *around.translation);
  apply_alias(made, view.alias, view.call.place);
  rows.columns.insert(rows.columns.end(), made.begin(), made.end());
  return rows;
}

Rows translate_source(const ast::Source& source, const Surroundings& around) {
  Rows rows = at(source.place, [&] { return read_source(source, around); });
  if (source.sample) take_sample(rows, *source.sample, *around.translation);
  apply_alias(rows.columns, source.alias, source.place);
  return rows;
}

Rows translate_from(const ast::From& from, const Surroundings& around) {
  Rows rows = translate_source(from.first, around);
  for (const auto& step : from.steps) {
    if (const auto* const join = std::get_if<ast::Join>(&step)) {
      rows = at(join->place, [&] { return translate_join(std::move(rows), *join, around); });
    } else if (const auto* const view = std::get_if<ast::LateralView>(&step)) {
      rows = with_generator(std::move(rows), *view, around);
    } else if (const auto* const pivot = std::get_if<ast::Pivot>(&step)) {
      rows = at(pivot->place, [&] { return translate_pivot(std::move(rows), *pivot, around); });
    } else {
      const auto& unpivot = std::get<ast::Unpivot>(step);
      rows = at(unpivot.place, [&] { return translate_unpivot(std::move(rows), unpivot, around); });
      apply_alias(rows.columns, {unpivot.alias}, unpivot.place);
    }
    check_size(rows.from, from.first.place);
  }
  return rows;
}

}  // namespace faro::sql::dialect::resolve
