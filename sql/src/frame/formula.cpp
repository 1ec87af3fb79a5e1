#include "frame/formula.h"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/catalog.h"
#include "functions/nested/parts.h"

namespace faro::sql {

Column make_column(detail::Formula formula, std::span<const Column> parts) {
  constexpr std::size_t kDeepest = 400;
  constexpr std::size_t kLargest = 200'000;
  for (const Column& part : parts) {
    formula.depth = std::max(formula.depth, part.formula().depth + 1);
    formula.size += part.formula().size;
  }
  if (formula.depth > kDeepest || formula.size > kLargest)
    refuse_use(
        fmt::format("a Column may be {} operators deep and have {} in all; build it in steps "
                    "with with_column, or use isin",
                    kDeepest, kLargest));
  return Column(std::make_shared<const detail::Formula>(std::move(formula)));
}

Column constant_column(Term term) {
  return make_column(
      {[term = std::move(term)](const Binder&, const std::string&) { return std::vector{term}; }});
}

Column adjusted(const Column& column, std::function<Term(const Binder&, Term)> change) {
  const auto bind = [column, change = std::move(change)](const Binder& binder, const std::string&) {
    return std::vector{change(binder, binder.bind(column))};
  };
  return make_column({bind}, {&column, 1});
}

Column called(dialect::Call clauses, std::vector<Column> arguments) {
  using dialect::Role;
  const Role role = dialect::role_of(clauses.name).value_or(Role::scalar);
  const auto bind = [clauses = std::move(clauses), arguments, role](const Binder& binder,
                                                                    const std::string& over) {
    dialect::Call call = clauses;
    call.arguments = binder.bind_all(arguments);
    call.over = over;
    if (std::ranges::any_of(call.arguments, is_generator))
      refuse_use("an explode can only stand by itself in a select");
    if (role == Role::window && over.empty())
      refuse_use(call.name + " needs a window: add .over(Window::order_by(...))");
    if (!dialect::role_of(call.name)) {
      const auto locked = binder.session().lock();
      if (std::optional<Term> own = Catalog(binder.session()).call(call)) return std::vector{*own};
    }
    const Term term = dialect::translate_call(std::move(call));
    return role == Role::generator ? generated_columns(term) : std::vector{term};
  };
  return make_column({bind, role}, std::move(arguments));
}

std::vector<Term> generated_columns(const Term& rows) {
  std::vector<Term> terms;
  for (const Field& field : dialect::element_type(rows).children) {
    terms.push_back(as_generator({.sql = "unnest(" + rows.sql + ")",
                                  .type = field.type,
                                  .name = field.name,
                                  .field = field.name}));
  }
  return terms;
}

}  // namespace faro::sql
