#include "dialect/translate.h"

#include "dialect/query.h"
#include "dialect/resolver.h"
#include "faro/base/text.h"

namespace faro::sql::dialect {

bool starts_a_query(const Tokens& tokens) {
  std::size_t ahead = 0;
  while (tokens.peek(ahead).is("(")) ++ahead;
  return tokens.peek(ahead).is_one_of("SELECT WITH VALUES TABLE FROM");
}

Relation translate_query(Tokens& tokens, Names& names) {
  tokens.bring_with_back();
  const ast::Query query = ast::parse_query(tokens);
  resolve::Translation translation(names);
  resolve::Output output = resolve::translate(query, {&translation});
  Relation relation{std::move(output.sql), {}, std::move(translation.tables)};
  for (resolve::Attribute& column : output.columns)
    relation.schema.push_back({std::move(column.name), std::move(column.type)});
  return relation;
}

Term translate_expression(Tokens& tokens, Names& names, const FindColumn& find) {
  const Token& first = tokens.peek();
  Item item = translate_item(tokens, names, {}, find);
  if (!item.generated.empty()) refuse_at(tokens.since(first), "a generator cannot stand here");
  return std::move(item.terms.at(0));
}

Item translate_item(Tokens& tokens, Names& names, std::span<const GivenColumn> columns,
                    const FindColumn& find) {
  const ast::Expr expr = ast::parse_expression(tokens);
  resolve::Translation translation(names);
  const auto find_value = [&](const ast::Expr& name) {
    Term term = find(name.path);
    const std::size_t id = translation.id_of(term.sql);
    return resolve::Value{std::move(term), id};
  };
  resolve::Scope scope;
  for (const auto& [term, alias] : columns)
    scope.add({term.name, term.type, term.sql, alias.empty() ? ast::Path{} : ast::Path{alias}});
  resolve::Resolver resolver({&translation}, scope,
                             {.name = "an expression", .after = find_value, .in_place = true});
  const bool has_alias = expr.kind == ast::Expr::Kind::alias;
  Item item;
  if (resolve::is_generator(resolve::without_alias(expr))) {
    item.terms.push_back(resolver.generator(resolve::without_alias(expr)).term);
    resolve::Attributes made = resolve::columns_of_generator(item.terms[0], translation);
    if (has_alias) resolve::rename(made, expr.path, expr.place);
    for (const resolve::Attribute& column : made) item.generated.push_back(column.name);
  } else {
    if (has_alias && expr.path.size() > 1)
      refuse_at(expr.place, "only a generator, such as explode, takes several names");
    for (const ast::Expr& part :
         expr.kind == ast::Expr::Kind::star ? scope.expand(expr) : std::vector{expr}) {
      Term& term = item.terms.emplace_back(resolver.value(resolve::without_alias(part)).term);
      term.name = resolve::column_name(part, term);
      term.field = resolve::own_name(part).value_or("");
    }
  }
  item.tables = std::move(translation.tables);
  return item;
}

}  // namespace faro::sql::dialect
