#include "dialect/rows.h"

#include <fmt/core.h>

#include <algorithm>

#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/type_rules.h"

namespace faro::sql::dialect::resolve {
namespace {

bool has_a_map(const DataType& type) {
  return type.kind == Kind::map || std::ranges::any_of(type.children, has_a_map, &Field::type);
}

}  // namespace

std::size_t Translation::id_of(std::string text) {
  return ids_.try_emplace(std::move(text), ids_.size()).first->second;
}

Rows Rows::of(Output output, Translation& translation) {
  std::vector<std::string> names;
  std::unordered_map<std::string, std::string> renamed;
  for (Attribute& column : output.columns) {
    names.push_back(translation.fresh_name());
    column.sql = column.sql.empty() ? names.back()
                                    : renamed.try_emplace(column.sql, names.back()).first->second;
  }
  return {.from = fmt::format("({}) AS {}({})", output.sql, translation.fresh_name(), join(names)),
          .columns = std::move(output.columns)};
}

std::string Rows::select(std::string_view items) const {
  return fmt::format("SELECT {}{}{}{}{}", items, from.empty() ? "" : " FROM ", from,
                     where.empty() ? "" : " WHERE ", where);
}

void Rows::read(std::string_view query, Translation& translation) {
  from = fmt::format("({}) AS {}", query, translation.fresh_name());
  where.clear();
}

void Rows::extend(std::span<const std::string> items, Translation& translation) {
  if (!items.empty()) read(select((from.empty() ? "" : "*, ") + join(items)), translation);
}

void Rows::generate(const Term& generator, const Attributes& made, bool outer,
                    Translation& translation) {
  const auto compute = [&](std::string_view sql) {
    std::string name = translation.fresh_name();
    extend({{fmt::format("{} AS {}", sql, name)}}, translation);
    return name;
  };
  std::string list = generator.sql;
  // DuckDB mixes up the outer query's columns when it rewrites a bare unnest in a lateral join.
  if (from.empty() && !outer) list = compute(list);
  if (outer)
    list =
        fmt::format("CASE WHEN system.main.len({0}) > 0 THEN {0} ELSE [NULL] END", compute(list));
  const std::string row = compute(fmt::format("unnest({})", list));
  std::vector<std::string> items;
  for (const Attribute& column : made) {
    items.push_back(fmt::format("system.main.struct_extract_at({}, {}) AS {}", row,
                                items.size() + 1, column.sql));
  }
  extend(items, translation);
}

Attributes columns_of_generator(const Term& generator, Translation& translation) {
  Attributes made;
  for (const Field& field : generator.type.children.at(0).type.children)
    made.push_back({field.name, field.type, translation.fresh_name()});
  return made;
}

Term term_of(const Attribute& column) { return {column.sql, column.type, column.name}; }

void rename(Attributes& columns, const Path& names, const Place& place) {
  if (names.empty()) return;
  if (names.size() != columns.size()) {
    refuse_at(place, fmt::format("this has {} column{}, and its alias names {}", columns.size(),
                                 columns.size() == 1 ? "" : "s", names.size()));
  }
  for (std::size_t i = 0; i < names.size(); ++i) columns[i].name = names[i];
}

void check_comparable(const DataType& type, std::string_view clause, const Place& place) {
  if (has_a_map(type)) {
    refuse_at(place, fmt::format("{} cannot compare values of the type {}; map_entries makes an "
                                 "array of a map",
                                 clause, type.text()));
  }
}

DataType common_type(const DataType& a, const DataType& b) {
  if (a == b) return a;
  if ((a.kind == Kind::string) != (b.kind == Kind::string) && a.kind != Kind::null &&
      b.kind != Kind::null)
    refuse(fmt::format("one column cannot have both {} and {}; cast one", a.text(), b.text()));
  return wider_type(a, b);
}

std::string key_sql(const Term& term) {
  if (!is_real(term.type)) return term.sql;
  return fmt::format("({} + 0::{})", term.sql, term.type.text());
}

void check_size(const std::string& sql, const Place& place) {
  constexpr std::size_t kLongestSql = std::size_t{128} << 20;
  if (sql.size() > kLongestSql) {
    refuse_at(place, fmt::format("this is too large: its translation would pass {}",
                                 format_size(kLongestSql)));
  }
}

void rethrow_at(const Place& place) {
  try {
    throw;
  } catch (const PlacedError&) {
    throw;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_argument && error.code() != ErrorCode::unsupported)
      throw;
    refuse_at(place, error.what());
  }
}

}  // namespace faro::sql::dialect::resolve
