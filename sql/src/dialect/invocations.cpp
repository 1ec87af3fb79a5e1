#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <utility>

#include "dialect/resolver.h"
#include "faro/base/text.h"
#include "functions/casts.h"

namespace faro::sql::dialect::resolve {
namespace {

bool is_random(std::string_view function) {
  return Token{Token::Kind::word, {function, 0, function.size()}}.is_one_of(
      "rand random randn randstr uniform uuid shuffle monotonically_increasing_id");
}

bool is_grouping(const Expr& call) { return call.text == "grouping" || call.text == "grouping_id"; }

/// Gives a variable another value while it lives.
template <class T>
class Meanwhile {
 public:
  Meanwhile(T& variable, T value)
      : variable_(&variable), before_(std::exchange(variable, std::move(value))) {}
  Meanwhile(const Meanwhile&) = delete;
  Meanwhile& operator=(const Meanwhile&) = delete;
  ~Meanwhile() { *variable_ = std::move(before_); }

 private:
  T* variable_;
  T before_;
};

// What a call's clauses add to its identity, beside their operands.
std::string clause_marks(const ast::Clauses& clauses) {
  std::string marks = fmt::format(" {} {} {}", clauses.distinct, clauses.filter.has_value(),
                                  clauses.ignore_nulls.value_or(false));
  for (const ast::Order& order : clauses.within_group)
    marks += fmt::format(" {} {}", order.descending, order.nulls_first);
  return marks;
}

// DuckDB computes the arguments also for the rows that a FILTER drops, where they may fail.
void guard_arguments(Call& call) {
  for (Term& argument : call.arguments) {
    if (call.filter && !argument.constant && !argument.body &&
        argument.sql.find('(') != std::string::npos)
      argument.sql = fmt::format("(CASE WHEN {} THEN {} END)", call.filter->sql, argument.sql);
  }
}

}  // namespace

bool is_generator(const Expr& expr) {
  return expr.kind == Expr::Kind::call && role_of(expr.text) == Role::generator;
}

bool has_aggregate(const ast::Window& window) {
  const auto has_one = [](const Expr& expr) { return has_aggregate(expr); };
  return std::ranges::any_of(window.partition, has_one) ||
         std::ranges::any_of(window.order, has_one, &ast::Order::key);
}

bool has_aggregate(const Expr& expr) {
  if (expr.kind == Expr::Kind::call &&
      (expr.clauses->over ? has_aggregate(*expr.clauses->over)
                          : is_grouping(expr) || role_of(expr.text) == Role::aggregate))
    return true;
  return std::ranges::any_of(expr.operands, [](const Expr& part) { return has_aggregate(part); });
}

Value Resolver::call(const Expr& expr) {
  const std::optional<Role> role = role_of(expr.text);
  const auto refuse_here = [&](std::string_view what, std::string_view advice) {
    refuse_at(expr.place, fmt::format("{} cannot stand {}{}", what,
                                      in_aggregate_ ? "inside an aggregate"
                                                    : fmt::format("in {}", clause_.name),
                                      advice));
  };
  if (expr.clauses->over) {
    if (role == Role::scalar || role == Role::generator)
      refuse_at(expr.place, expr.text + " is no aggregate or window function, so it takes no OVER");
    if (in_aggregate_ || (clause_.steps == nullptr && !clause_.in_place))
      refuse_here("a window", "; compute it in a subquery");
    const Meanwhile<std::vector<Variable>> hidden(variables_, {});
    return windowed(expr);
  }
  if (role == Role::window) refuse_at(expr.place, expr.text + " needs an OVER clause");
  if (role == Role::generator) {
    refuse_at(expr.place, expr.text +
                              " gives rows, so it can only be a whole item of a SELECT "
                              "list, or stand in FROM or LATERAL VIEW");
  }
  if (role != Role::aggregate && !is_grouping(expr)) return invoke(expr, "", {});
  if (in_aggregate_ || (clause_.aggregation == nullptr && (!clause_.in_place || is_grouping(expr))))
    refuse_here("an aggregate", !in_aggregate_ && clause_.name == "WHERE" ? "; use HAVING" : "");
  const Meanwhile<std::vector<Variable>> hidden(variables_, {});
  const Meanwhile<bool> inside(in_aggregate_, true);
  return aggregate(expr);
}

Value Resolver::generator(const Expr& call) {
  if (call.clauses->over) refuse_at(call.place, call.text + " takes no OVER");
  return at(call.place, [&] { return invoke(call, "", {}); });
}

Value Resolver::aggregate(const Expr& expr) {
  if (is_grouping(expr)) {
    Operands operands;
    std::vector<Value> keys;
    for (const Expr& operand : expr.operands) operands.add(keys.emplace_back(value(operand)));
    return finish(std::move(operands), expr.text, clause_.aggregation->grouping(expr.text, keys));
  }
  Value result = invoke(expr, "", {});
  if (result.correlated)
    refuse_at(expr.place, "an aggregate cannot take a column of the query around its own");
  if (clause_.aggregation != nullptr) clause_.aggregation->hoist(result);
  return result;
}

// The function calls the body while it is translated, and `result` is what the last call gave.
Term Resolver::lambda(const Expr& expr, Value& result) {
  for (auto name = expr.path.begin(); name != expr.path.end(); ++name) {
    const auto is_same = [&](const std::string& other) {
      return equal_ignoring_case(other, *name);
    };
    if (std::any_of(expr.path.begin(), name, is_same) || expr.path.size() > 3)
      refuse_at(expr.place, "a lambda has up to three variables, each with a name of its own");
  }
  Term term{.variables = expr.path.size()};
  term.body = [this, &expr, &result, around = variables_](std::span<const Term> values) {
    const Meanwhile<std::vector<Variable>> inside(variables_, around);
    for (std::size_t i = 0; i < std::min(values.size(), expr.path.size()); ++i)
      variables_.push_back({expr.path[i], values[i]});
    result = value(expr.operands[0]);
    return result.term;
  };
  return term;
}

// `more` has what the window reads.
Value Resolver::invoke(const Expr& expr, std::string over, Operands more) {
  const ast::Clauses& clauses = *expr.clauses;
  Call call{.name = expr.text,
            .distinct = clauses.distinct,
            .ignore_nulls = clauses.ignore_nulls,
            .over = std::move(over)};
  const auto add = [&](Value part) {
    more.add(std::move(part));
    return std::move(more.terms.back());
  };
  std::deque<Value> bodies;
  for (const Expr& operand : expr.operands) {
    if (operand.kind == Expr::Kind::lambda) {
      call.arguments.push_back(lambda(operand, bodies.emplace_back()));
    } else if (operand.kind != Expr::Kind::star) {
      call.arguments.push_back(add(value(operand)));
    } else if (expr.text == "count" && !clauses.distinct && expr.operands.size() == 1) {
      if (!operand.path.empty() || !operand.operands.empty())
        refuse_at(operand.place, "count takes a plain star, or the columns by name");
      call.arguments.push_back(add(literal({.kind = Expr::Kind::number, .text = "1"})));
    } else {
      for (const Expr& column : input_->expand(operand))
        call.arguments.push_back(add(value(without_alias(column))));
    }
  }
  for (const ast::Order& order : clauses.within_group)
    call.within_group.push_back({add(value(order.key)), order.descending, order.nulls_first});
  if (clauses.filter) call.filter = add(condition(*clauses.filter));
  if (!more.whole.random) guard_arguments(call);
  const std::string filter = call.filter ? " FILTER (WHERE " + call.filter->name + ")" : "";
  if (clause_.only_where && role_of(expr.text) == Role::aggregate) {
    call.filter =
        call.filter ? operate("and", *clause_.only_where, *call.filter) : clause_.only_where;
    if (clause_.skips_nulls && (expr.text.starts_with("first") || expr.text.starts_with("last")))
      call.ignore_nulls = true;
  }
  std::string identity = expr.text + clause_marks(clauses) + call.over;
  std::optional<Term> term = translation().names().call(call);
  if (!term) term = translate_call(std::move(call));
  term->name += filter;
  for (Value& body : bodies) more.add(std::move(body));
  if (is_random(expr.text)) {
    more.whole.random = true;
    identity += std::to_string(expr.place.start);
  }
  return finish(std::move(more), identity, std::move(*term));
}

}  // namespace faro::sql::dialect::resolve
