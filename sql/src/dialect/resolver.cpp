#include "dialect/resolver.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "faro/base/text.h"
#include "functions/casts.h"

namespace faro::sql::dialect::resolve {
namespace {

// Spark's grammar makes calls of these words, where no column has the name.
bool is_call_without_parentheses(const Expr& name) {
  return Token{Token::Kind::word, name.place}.is_one_of(
      "current_date current_timestamp current_time current_user session_user user grouping__id");
}

}  // namespace

const Expr& without_alias(const Expr& expr) {
  return expr.kind == Expr::Kind::alias ? expr.operands[0] : expr;
}

std::vector<const Expr*> members_of(const Expr& expr) {
  if (expr.kind != Expr::Kind::record) return {&expr};
  std::vector<const Expr*> members;
  members.reserve(expr.operands.size());
  for (const Expr& member : expr.operands) members.push_back(&without_alias(member));
  return members;
}

std::string column_name(const Expr& expr, const Term& term) {
  // A cast of a column keeps its name, and that of a field does not.
  if (expr.kind == Expr::Kind::cast && expr.operands[0].kind == Expr::Kind::column) {
    const std::string& name = expr.operands[0].path.back();
    if (term.name.find("CAST(" + name + " AS ") != std::string::npos) return name;
  }
  // Only a field that a star stood for is called by its own name.
  const Expr* whole = &expr;
  while (whole->kind == Expr::Kind::field) whole = whole->operands.data();
  if (whole != &expr && whole->kind != Expr::Kind::input) return term.name;
  if (expr.kind == Expr::Kind::column && is_call_without_parentheses(expr)) return term.name;
  return own_name(expr).value_or(term.name);
}

void Resolver::Operands::add(Value part) {
  whole.contain(part);
  ids.push_back(part.id);
  terms.push_back(std::move(part.term));
}

Value Resolver::condition(const Expr& expr) {
  Value result = evaluate(expr, {.filters = true, .negated = false});
  result.term = at(expr.place, [&] { return dialect::condition(std::move(result.term)); });
  return result;
}

std::string Resolver::sort_sql(const Term& key, const ast::Order& order) {
  check_comparable(key.type, "ORDER BY", order.key.place);
  return fmt::format("{} {} NULLS {}", order_key(key).sql, order.descending ? "DESC" : "ASC",
                     order.nulls_first ? "FIRST" : "LAST");
}

Value Resolver::evaluate(const Expr& expr, Use use) {
  if (clause_.before && !in_aggregate_ && variables_.empty() && expr.kind != Expr::Kind::column) {
    if (std::optional<Value> found = clause_.before(expr)) return std::move(*found);
  }
  Value result = at(expr.place, [&] { return compute(expr, use); });
  check_size(result.term.sql, expr.place);
  check_size(result.term.name, expr.place);
  use_key(result);
  result.term.field = own_name(expr).value_or("");
  return result;
}

// A constant stays one, since a function may need a literal.
void Resolver::use_key(Value& value) const {
  if (clause_.aggregation != nullptr && !in_aggregate_ && !value.term.constant)
    clause_.aggregation->use_key(value);
}

Value Resolver::compute(const Expr& expr, Use use) {
  using Kind = Expr::Kind;
  switch (expr.kind) {
    case Kind::column: return column(expr);
    case Kind::input: return input_column(expr.index, expr.place);
    case Kind::field: return field(value(expr.operands[0]), expr.text);
    case Kind::operation: return operation(expr, use);
    case Kind::call: return call(expr);
    case Kind::cast: {
      Operands operand;
      operand.add(value(expr.operands[0]));
      Term term = cast(std::move(operand.terms[0]), *expr.type, expr.text == "try_cast");
      return finish(std::move(operand), expr.text + expr.type->text(), std::move(term));
    }
    case Kind::choice: return choice(expr);
    case Kind::like_many: return like_many(expr);
    case Kind::record: return record(expr);
    case Kind::subquery:
    case Kind::exists:
    case Kind::in_subquery: return subquery(expr, use);
    case Kind::star: refuse_at(expr.place, "a star can stand only in a SELECT list or a call");
    case Kind::lambda: refuse_at(expr.place, "a lambda can only be a function's argument");
    case Kind::alias: refuse_at(expr.place, "an alias cannot stand here");
    default: return literal(expr);
  }
}

Value Resolver::finish(Operands operands, std::string_view operation, Term term) const {
  std::string identity(operation);
  for (const std::size_t id : operands.ids) identity += " " + std::to_string(id);
  operands.whole.id = translation().id_of(fmt::format("{} {}", operands.ids.size(), identity));
  operands.whole.term = std::move(term);
  return std::move(operands.whole);
}

Value Resolver::literal(const Expr& expr) const {
  using Kind = Expr::Kind;
  Term term = expr.kind == Kind::boolean    ? boolean_literal(expr.text == "true")
              : expr.kind == Kind::number   ? number_literal(expr.text)
              : expr.kind == Kind::string   ? string_literal(expr.text)
              : expr.kind == Kind::typed    ? typed_literal(expr.text, expr.path[0])
              : expr.kind == Kind::interval ? interval_literal(expr.path)
                                            : null_literal();
  const std::size_t id = translation().id_of(term.type.text() + " " + term.sql);
  return {std::move(term), id};
}

Value Resolver::field(Value whole, const std::string& name) const {
  Operands operand;
  operand.add(std::move(whole));
  Term term = field_of(operand.terms[0], name);
  // A map's keys have a letter case, and a STRUCT's fields do not.
  const bool is_key = operand.terms[0].type.kind == DataType::Kind::map;
  return finish(std::move(operand), "." + (is_key ? name : to_lower(name)), std::move(term));
}

Value Resolver::with_fields(Value whole, const Path& path, std::size_t first) const {
  whole.term.name = path[first - 1];
  for (const std::string& name : std::span(path).subspan(first)) {
    use_key(whole);
    whole = field(std::move(whole), name);
  }
  use_key(whole);
  return whole;
}

Value Resolver::input_column(std::size_t index, const Place& place) {
  const Attribute& attribute = input_->columns()[index];
  columns_read_.push_back(index);
  Value found{term_of(attribute), translation().id_of(attribute.sql)};
  if (clause_.aggregation != nullptr && !in_aggregate_)
    found.ungrouped.emplace(place, attribute.name);
  return found;
}

std::optional<Value> Resolver::local_column(const Expr& name) {
  if (clause_.before && !in_aggregate_) {
    if (std::optional<Value> found = clause_.before(name)) return found;
  }
  if (const std::optional<Scope::Match> match = input_->find(name))
    return with_fields(input_column(match->index, name.place), name.path, match->parts);
  if (clause_.after && (!in_aggregate_ || clause_.in_place)) return clause_.after(name);
  return std::nullopt;
}

Value Resolver::column(const Expr& name) {
  for (std::size_t i = variables_.size(); i-- > 0;) {
    if (!equal_ignoring_case(variables_[i].name, name.path[0])) continue;
    Value found{variables_[i].term, translation().id_of(fmt::format("variable {}", i))};
    found.term.name = "namedlambdavariable()";
    for (const std::string& part : std::span(name.path).subspan(1))
      found = field(std::move(found), part);
    return found;
  }
  const bool may_be_call = is_call_without_parentheses(name);
  try {
    if (std::optional<Value> found = local_column(name)) return std::move(*found);
  } catch (const Error&) {
    // A caller's FindColumn throws for what it lacks.
    if (!may_be_call || !clause_.in_place) throw;
  }
  if (may_be_call) {
    const std::string function = to_lower(name.path[0]);
    Value result = call({.kind = Expr::Kind::call,
                         .place = name.place,
                         .text = function == "grouping__id" ? "grouping_id" : function,
                         .clauses = std::make_shared<ast::Clauses>()});
    if (function == "grouping__id") result.term.name = function;
    return result;
  }
  // As in Spark, a subquery sees only the query right around it.
  if (around_.outer != nullptr) {
    if (std::optional<Value> found = around_.outer->resolver->local_column(name)) {
      around_.outer->references.push_back(*found);
      found->term.name = "outer(" + join(name.path, ".") + ")";
      return {.term = std::move(found->term), .id = found->id, .correlated = true};
    }
  }
  input_->refuse_unknown(name);
}

}  // namespace faro::sql::dialect::resolve
