// `expr`, in the session's dialect.

#include "catalog/catalog.h"
#include "frame/duckdb_expression.h"
#include "frame/formula.h"

namespace faro::sql {
namespace {

std::vector<Term> bind_spark_expression(const Binder& binder, const std::string& text) {
  std::vector<dialect::GivenColumn> columns;
  for (std::size_t i = 0; i < binder.columns().size(); ++i) {
    if (binder.columns()[i].visible())
      columns.push_back({binder.column(i), binder.columns()[i].alias});
  }
  Catalog catalog(binder.session());
  dialect::Tokens tokens(text);
  dialect::Item item = dialect::translate_item(
      tokens, catalog, columns,
      [&](std::span<const std::string> path) { return binder.at_path(path); });
  tokens.expect_end();
  binder.keep(item.tables);
  if (item.generated.empty()) return std::move(item.terms);
  std::vector<Term> terms = generated_columns(item.terms[0]);
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i].name = item.generated[i];
  return terms;
}

}  // namespace

Column expr(const std::string& text) {
  return make_column({[text](const Binder& binder, const std::string&) {
    const auto locked = binder.session().lock();
    return binder.session().dialect() == Dialect::duckdb ? bind_duckdb_expression(binder, text)
                                                         : bind_spark_expression(binder, text);
  }});
}

}  // namespace faro::sql
