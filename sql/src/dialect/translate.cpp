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
  const ast::Query query = ast::parse_query(tokens);
  resolve::Translation translation(names);
  resolve::Output output = resolve::translate(query, {&translation});
  Relation relation{std::move(output.sql), {}, std::move(translation.tables)};
  for (resolve::Attribute& column : output.columns)
    relation.schema.push_back({std::move(column.name), std::move(column.type)});
  return relation;
}

Term translate_expression(Tokens& tokens, Names& names, const FindColumn& find) {
  const ast::Expr expr = ast::parse_expression(tokens);
  resolve::Translation translation(names);
  const auto find_value = [&](const ast::Expr& name) {
    Term term = find(name.path);
    const std::size_t id = translation.id_of(term.sql);
    return resolve::Value{std::move(term), id};
  };
  const resolve::Scope nothing;
  resolve::Resolver resolver({&translation}, nothing,
                             {.name = "an expression", .after = find_value, .in_place = true});
  Term term = resolver.value(resolve::without_alias(expr)).term;
  term.name = resolve::column_name(expr, term);
  return term;
}

}  // namespace faro::sql::dialect
