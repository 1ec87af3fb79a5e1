#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "faro/base/text.h"
#include "syntax/parser.h"

namespace faro::sql::dialect::ast {
namespace {

struct Infix {
  std::string_view spelling;
  std::string_view function;
  int strength;
  bool negated = false;
};

// The lexer gives >> and >>> as single signs.
constexpr auto kInfixes = std::to_array<Infix>(
    {{"=", "=", 1},   {"==", "=", 1},  {"<>", "=", 1, true}, {"!=", "=", 1, true},
     {"<", "<", 1},   {"<=", "<=", 1}, {"!>", "<=", 1},      {"<=>", "<=>", 1},
     {">=", ">=", 1}, {"!<", ">=", 1}, {"|", "|", 2},        {"^", "^", 3},
     {"&", "&", 4},   {"<<", "<<", 5}, {"> > >", ">>>", 5},  {"> >", ">>", 5},
     {">", ">", 1},   {"+", "+", 6},   {"-", "-", 6},        {"||", "concat", 6},
     {"*", "*", 7},   {"/", "/", 7},   {"%", "%", 7},        {"DIV", "div", 7}});

const Infix* next_infix(const Tokens& tokens) {
  const Token& next = tokens.peek();
  if (next.is(",") || next.is(")")) return nullptr;
  for (const Infix& infix : kInfixes) {
    const bool is_shift = infix.spelling.starts_with("> ");
    if (is_shift ? next.place.text.substr(next.place.start).starts_with(infix.function)
                 : next.is(infix.spelling))
      return &infix;
  }
  return nullptr;
}

[[noreturn]] void refuse_nesting(const Place& place) {
  refuse_at(place, fmt::format("this is nested too deeply: faro takes {} levels, where an operator "
                               "or a join is one and a query is {}",
                               kMostLevels, kLevelsOfQuery));
}

}  // namespace

Expr parse_expression(Tokens& tokens) { return Parser(tokens).named_expression(); }

Parser::Descent::Descent(Parser& parser) : depth_(&parser.depth_) {
  if (*depth_ == kMostLevels) refuse_nesting(parser.tokens_.peek().place);
  ++*depth_;
}

std::uint32_t Parser::checked_height(std::uint32_t height, const Place& place) {
  if (height > kMostLevels) refuse_nesting(place);
  tallest_ = std::max(tallest_, height);
  return height;
}

Expr Parser::node(Kind kind, const Token& first, std::string text, std::vector<Expr> parts) {
  Expr made{.kind = kind, .place = tokens_.since(first), .text = std::move(text)};
  for (const Expr& part : parts) made.height = std::max(made.height, part.height + 1);
  checked_height(made.height, made.place);
  made.operands = std::move(parts);
  return made;
}

Expr Parser::query_node(Kind kind, const Token& first, Query inner, std::vector<Expr> parts) {
  Expr made = node(kind, first, "", std::move(parts));
  made.height = checked_height(std::max(made.height, inner.height + 1), made.place);
  made.query = std::make_shared<const Query>(std::move(inner));
  return made;
}

Expr Parser::negated(const Token& first, Expr operand) {
  return node(Kind::operation, first, "not", operands(std::move(operand)));
}

Expr Parser::named_expression() {
  const Token& first = tokens_.peek();
  return with_alias(first, expression());
}

Expr Parser::with_alias(const Token& first, Expr inner) {
  const Token& next = tokens_.peek();
  if (!next.is_name()) return inner;
  const Token& after = tokens_.peek(1);
  const bool is_keyword = next.is_one_of(kClauseWords) || next.is("FOR");
  const bool is_alias = !is_keyword || after.is(",") || after.is("FROM");
  if (!tokens_.accept("AS") && !is_alias) return inner;
  Path names = tokens_.peek().is("(") ? list_in_parentheses(&Parser::name) : Path{name()};
  Expr named = node(Kind::alias, first, "", operands(std::move(inner)));
  named.path = std::move(names);
  return named;
}

Expr Parser::expression() {
  const Descent descent(*this);
  return chain("or", &Parser::conjunction);
}

Expr Parser::conjunction() { return chain("and", &Parser::negation); }

Expr Parser::chain(std::string_view keyword, Expr (Parser::*operand)()) {
  Expr first = (this->*operand)();
  if (!tokens_.peek().is(keyword)) return first;
  std::vector<Expr> parts = operands(std::move(first));
  while (tokens_.accept(keyword)) parts.push_back((this->*operand)());
  return balanced(keyword, parts);
}

// A long chain stays low. Spark splits it at the same places, which its columns' names show.
Expr Parser::balanced(std::string_view keyword, std::span<Expr> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  const Place place{parts[0].place.text, parts[0].place.start, parts.back().place.end};
  const std::size_t half = (parts.size() + 1) / 2;
  Expr both =
      node(Kind::operation, {.place = place}, std::string(keyword),
           operands(balanced(keyword, parts.first(half)), balanced(keyword, parts.subspan(half))));
  both.place = place;
  return both;
}

Expr Parser::negation() {
  const Token& first = tokens_.peek();
  if (!tokens_.accept("NOT") && !tokens_.accept("!")) return predicate();
  const Descent descent(*this);
  return negated(first, negation());
}

Expr Parser::predicate() {
  const Token& first = tokens_.peek();
  Expr left = value();
  if (tokens_.peek().kind != Token::Kind::word) return left;
  if (tokens_.accept("IS")) return is_predicate(first, std::move(left));
  const bool is_negated = tokens_.peek().is("NOT");
  const Token& keyword = tokens_.peek(is_negated ? 1 : 0);
  if (!keyword.is_one_of("BETWEEN IN LIKE ILIKE RLIKE REGEXP")) return left;
  tokens_.accept("NOT");
  if (keyword.is_one_of("LIKE ILIKE")) return like_predicate(first, std::move(left), is_negated);
  tokens_.take();
  if (keyword.is("IN")) {
    left = in_predicate(first, std::move(left));
  } else if (keyword.is("BETWEEN")) {
    Expr low = value();
    tokens_.expect("AND");
    left =
        node(Kind::operation, first, "between", operands(std::move(left), std::move(low), value()));
  } else {
    left = node(Kind::operation, first, "rlike", operands(std::move(left), value()));
  }
  return is_negated ? negated(first, std::move(left)) : std::move(left);
}

Expr Parser::is_predicate(const Token& first, Expr left) {
  bool is_negated = tokens_.accept("NOT");
  if (tokens_.accept("NULL")) {
    return node(Kind::operation, first, is_negated ? "isnotnull" : "isnull",
                operands(std::move(left)));
  }
  if (tokens_.accept("UNKNOWN")) {
    return node(Kind::operation, first, is_negated ? "isnotunknown" : "isunknown",
                operands(std::move(left)));
  }
  Expr right;
  if (tokens_.accept("DISTINCT FROM")) {
    is_negated = !is_negated;
    right = value();
  } else {
    if (!tokens_.peek().is_one_of("TRUE FALSE"))
      tokens_.refuse("NULL, TRUE, FALSE, UNKNOWN or DISTINCT FROM");
    right = primary();
  }
  Expr same = node(Kind::operation, first, "<=>", operands(std::move(left), std::move(right)));
  return is_negated ? negated(first, std::move(same)) : std::move(same);
}

Expr Parser::in_predicate(const Token& first, Expr left) {
  std::vector<Expr> parts = operands(std::move(left));
  tokens_.expect("(");
  std::optional<Query> inner;
  const Token& start = tokens_.peek();
  if (query_follows()) {
    inner = query();
  } else {
    std::ranges::move(list(&Parser::expression), std::back_inserter(parts));
    if (parts.size() == 2 && parts[1].kind == Kind::subquery && query_goes_on()) {
      inner = rest_of_query(start, *parts[1].query);
      parts.pop_back();
    }
  }
  tokens_.expect(")");
  if (inner) return query_node(Kind::in_subquery, first, std::move(*inner), std::move(parts));
  return node(Kind::operation, first, "in", std::move(parts));
}

Expr Parser::like_predicate(const Token& first, Expr left, bool is_negated) {
  const std::string function = to_lower(tokens_.take().value());
  std::vector<Expr> parts = operands(std::move(left));
  if (tokens_.peek().is_one_of("ANY SOME ALL") && tokens_.peek(1).is("(")) {
    const std::string_view quantifier = tokens_.take().is("ALL") ? "all" : "any";
    std::ranges::move(list_in_parentheses(&Parser::expression), std::back_inserter(parts));
    return node(Kind::like_many, first,
                fmt::format("{}{} {}", is_negated ? "not " : "", function, quantifier),
                std::move(parts));
  }
  parts.push_back(value());
  if (tokens_.accept("ESCAPE")) {
    const Token& escape = tokens_.peek();
    parts.push_back(node(Kind::string, escape, tokens_.string()));
  }
  Expr like = node(Kind::operation, first, function, std::move(parts));
  return is_negated ? negated(first, std::move(like)) : std::move(like);
}

Expr Parser::value() { return binary(1); }

Expr Parser::binary(int weakest) {
  const Token& first = tokens_.peek();
  Expr left = unary();
  for (const Infix* infix = next_infix(tokens_); infix != nullptr && infix->strength >= weakest;
       infix = next_infix(tokens_)) {
    tokens_.expect(infix->spelling);
    if (tokens_.peek().is_one_of("ANY SOME ALL") && tokens_.peek(2).is("SELECT"))
      refuse_at(tokens_.peek().place,
                "Spark has no ANY or ALL before a subquery; use IN or EXISTS");
    left = node(Kind::operation, first, std::string(infix->function),
                operands(std::move(left), binary(infix->strength + 1)));
    if (infix->negated) left = negated(first, std::move(left));
  }
  return left;
}

Expr Parser::unary() {
  const Token& first = tokens_.peek();
  // A minus is a part of its number, so that the least INT is an INT.
  const bool is_number = first.is("-") && tokens_.peek(1).kind == Token::Kind::number;
  if (is_number || !first.is_one_of("- + ~")) return postfix();
  const Descent descent(*this);
  tokens_.take();
  const char* const function = first.is("-") ? "negative" : first.is("+") ? "positive" : "~";
  return node(Kind::operation, first, function, operands(unary()));
}

}  // namespace faro::sql::dialect::ast
