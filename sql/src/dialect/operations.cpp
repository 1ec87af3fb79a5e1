#include <fmt/core.h>

#include <algorithm>

#include "dialect/resolver.h"
#include "faro/base/text.h"
#include "functions/casts.h"
#include "functions/pattern.h"

namespace faro::sql::dialect::resolve {
namespace {

Term apply_to(std::string name, Term operand) {
  Call call{std::move(name)};
  call.arguments.push_back(std::move(operand));
  return translate_call(std::move(call));
}

// Gives `body` a term that it may repeat. A variable would keep subqueries out of the body, so only
// a term that is too long to copy gets one. Spark computes the term for each use too.
Term repeating(const Term& term, const std::function<Term(const Term&)>& body) {
  constexpr std::size_t kLongestRepeated = 1000;
  if (term.sql.size() <= kLongestRepeated && term.name.size() <= kLongestRepeated)
    return body(term);
  std::string name;
  Term result = with_variables({&term, 1}, [&](std::span<const Term> variables) {
    Term variable = variables[0];
    variable.name = "...";
    Term inner = body(variable);
    name = inner.name;
    return inner;
  });
  result.name = std::move(name);
  return result;
}

// Spark leaves the right side of AND and OR alone once the left one decides. DuckDB does that only
// in a filter, so elsewhere a right side that can fail gets a CASE around it.
bool needs_guard(const Term& left, const Term& right) {
  constexpr std::size_t kLongestGuard = 2000;
  const auto has = [&](std::string_view part) { return right.sql.find(part) != std::string::npos; };
  return left.sql.size() <= kLongestGuard && (has("faro_") || has("error(") || has("CAST("));
}

}  // namespace

Term operate(std::string name, Term left, Term right) {
  Call call{std::move(name)};
  call.arguments.push_back(std::move(left));
  call.arguments.push_back(std::move(right));
  return translate_call(std::move(call));
}

Term connect(const std::string& name, std::span<Term> terms) {
  if (terms.size() == 1) return std::move(terms[0]);
  const std::size_t half = (terms.size() + 1) / 2;
  return operate(name, connect(name, terms.first(half)), connect(name, terms.subspan(half)));
}

Value Resolver::operation(const Expr& expr, Use use) {
  const std::string& name = expr.text;
  Use inner{};
  if (name == "and" || name == "or") inner = use;
  if (name == "not") inner = {use.filters, !use.negated};
  // Spark reads x = false as NOT x.
  if (name == "=" && expr.operands[1].kind == Expr::Kind::boolean)
    inner.negated = use.negated != (expr.operands[1].text == "false");
  Operands operands;
  for (const Expr& operand : expr.operands) operands.add(evaluate(operand, inner));
  // GROUP BY a + b allows b + a.
  if (name == "+" || name == "*" || name == "=" || name == "and" || name == "or")
    std::ranges::sort(operands.ids);
  // A DataFrame's expression may become a filter, which must stay plain.
  const bool may_filter = use.filters || (clause_.in_place && variables_.empty());
  std::string decided;
  if ((name == "and" || name == "or") && !may_filter && !operands.whole.random &&
      needs_guard(operands.terms[0], operands.terms[1])) {
    decided = fmt::format("WHEN {0} = {1} THEN {1}", operands.terms[0].sql, name == "or");
  }
  Term term = name.ends_with("unknown") ? apply_to(name == "isunknown" ? "isnull" : "isnotnull",
                                                   dialect::condition(std::move(operands.terms[0])))
                                        : translate_call({name, std::move(operands.terms)});
  if (!decided.empty()) term.sql = fmt::format("(CASE {} ELSE {} END)", decided, term.sql);
  return finish(std::move(operands), name, std::move(term));
}

Value Resolver::choice(const Expr& expr) {
  Operands operands;
  for (const Expr& operand : expr.operands) operands.add(value(operand));
  Term term = repeating(operands.terms[0], [&](const Term& subject) {
    Call call{"when", {operands.terms.begin() + 1, operands.terms.end()}};
    for (std::size_t i = 0; i + 1 < call.arguments.size(); i += 2) {
      call.arguments[i] = at(expr.operands[i + 1].place,
                             [&] { return operate("=", subject, std::move(call.arguments[i])); });
    }
    return translate_call(std::move(call));
  });
  return finish(std::move(operands), "case", std::move(term));
}

Value Resolver::like_many(const Expr& expr) {
  const bool is_negated = expr.text.starts_with("not");
  const bool ignores_case = expr.text.find("ilike") != std::string::npos;
  const bool needs_all = expr.text.ends_with("all");
  Operands operands;
  for (const Expr& operand : expr.operands) operands.add(value(operand));
  const std::span<const Term> patterns = std::span(operands.terms).subspan(1);
  Term term = repeating(operands.terms[0], [&](const Term& subject) {
    std::vector<Term> tests;
    for (const Term& pattern : patterns) {
      Term test = operate(ignores_case ? "ilike" : "like", subject, pattern);
      tests.push_back(is_negated ? apply_to("not", std::move(test)) : std::move(test));
    }
    return connect(needs_all ? "and" : "or", tests);
  });
  const auto is_text = [](const Term& pattern) {
    return pattern.constant && pattern.type.kind == DataType::Kind::string;
  };
  if (std::ranges::all_of(patterns, is_text)) {
    const std::string& subject = operands.terms[0].name;
    term.name = fmt::format("{}like{}({})", is_negated ? "not" : "", needs_all ? "all" : "any",
                            ignores_case ? "lower(" + subject + ")" : subject);
  }
  return finish(std::move(operands), expr.text, std::move(term));
}

Value Resolver::record(const Expr& expr) {
  Operands operands;
  std::vector<std::string> labels;
  const auto add_field = [&](const Expr& member) {
    Value field = value(without_alias(member));
    std::optional<std::string> name = own_name(member);
    if (member.kind == Expr::Kind::operation && member.text == "[]" &&
        member.operands[1].kind == Expr::Kind::string)
      name = member.operands[1].text;
    if (!name) name = fmt::format("col{}", &member - expr.operands.data() + 1);
    labels.push_back(fmt::format("{}{}{}", expr.text == "struct" ? "" : *name + ", ",
                                 field.term.name,
                                 member.kind == Expr::Kind::alias ? " AS " + *name : ""));
    operands.add(literal({.kind = Expr::Kind::string, .text = *name}));
    operands.add(std::move(field));
  };
  for (const Expr& member : expr.operands) {
    if (member.kind != Expr::Kind::star) {
      add_field(member);
      continue;
    }
    for (const Expr& column : input_->expand(member)) add_field(column);
  }
  Term term = translate_call({"named_struct", std::move(operands.terms)});
  term.name = fmt::format("{}({})", expr.text, join(labels));
  return finish(std::move(operands), "named_struct", std::move(term));
}

}  // namespace faro::sql::dialect::resolve
