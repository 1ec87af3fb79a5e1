#include "faro/base/text.h"
#include "syntax/parser.h"

namespace faro::sql::dialect::ast {
namespace {

bool is_interval_unit(const Token& token) {
  return token.is_one_of(
      "YEAR YEARS MONTH MONTHS WEEK WEEKS DAY DAYS HOUR HOURS MINUTE MINUTES SECOND SECONDS "
      "MILLISECOND MILLISECONDS MICROSECOND MICROSECONDS NANOSECOND NANOSECONDS");
}

// Whether a value and its unit start so many tokens ahead.
bool amount_follows(const Tokens& tokens, std::size_t ahead) {
  if (tokens.peek(ahead).is_one_of("+ -")) ++ahead;
  const Token::Kind kind = tokens.peek(ahead).kind;
  return (kind == Token::Kind::number || kind == Token::Kind::string) &&
         is_interval_unit(tokens.peek(ahead + 1));
}

}  // namespace

Expr Parser::postfix() {
  const Token& first = tokens_.peek();
  for (Expr inner = primary();;) {
    if (tokens_.accept("[")) {
      Expr index = value();
      tokens_.expect("]");
      inner = node(Kind::operation, first, "[]", operands(std::move(inner), std::move(index)));
    } else if (inner.kind == Kind::column && tokens_.accept(".")) {
      inner.path.push_back(name());
      inner.place = tokens_.since(first);
    } else if (tokens_.accept(".")) {
      inner = node(Kind::field, first, name(), operands(std::move(inner)));
    } else if (tokens_.accept("::")) {
      inner = cast_of(first, "cast", std::move(inner));
    } else if (tokens_.peek().is("COLLATE") && !tokens_.peek(1).is("FROM")) {
      refuse_at(tokens_.peek().place, "faro has no COLLATE; it compares strings by their bytes");
    } else {
      return inner;
    }
  }
}

Expr Parser::primary() {
  const Token& first = tokens_.peek();
  if (first.kind == Token::Kind::string) return node(Kind::string, first, tokens_.string());
  if (first.kind == Token::Kind::number) return node(Kind::number, first, tokens_.take().value());
  if (tokens_.accept("-")) return node(Kind::number, first, "-" + tokens_.take().value());
  if (lambda_follows()) return lambda();
  if (first.kind == Token::Kind::word) return word();
  if (first.kind == Token::Kind::name) return tokens_.peek(1).is("(") ? call() : column();
  if (first.is("(")) return parenthesized();
  if (tokens_.accept("*")) return star(first, {});
  if (first.is_one_of("? :"))
    refuse_at(first.place, "faro takes no parameter markers; write the value");
  tokens_.refuse("an expression");
}

// Spark reserves almost no word, so what does not look like anything else is a column.
Expr Parser::word() {
  const Token& first = tokens_.peek();
  const Token& next = tokens_.peek(1);
  if (tokens_.accept("NULL")) return node(Kind::null, first, "");
  if (first.is_one_of("TRUE FALSE"))
    return node(Kind::boolean, first, to_lower(tokens_.take().value()));
  if (first.is("CASE") && !next.is_one_of(", . ) = FROM AS")) return case_expression();
  if (interval_follows()) return interval();
  if (next.kind == Token::Kind::string &&
      first.is_one_of("DATE TIME TIMESTAMP TIMESTAMP_NTZ TIMESTAMP_LTZ X")) {
    tokens_.take();
    Path text{tokens_.string()};
    Expr literal = node(Kind::typed, first, first.value());
    literal.path = std::move(text);
    return literal;
  }
  if (first.is("EXISTS") && next.is("(") &&
      tokens_.peek(tokens_.peek(2).is("(") ? 3 : 2).is_one_of("SELECT WITH VALUES TABLE FROM") &&
      !tokens_.peek(3).is(",")) {
    tokens_.expect("EXISTS (");
    Query inner = query();
    tokens_.expect(")");
    return query_node(Kind::exists, first, std::move(inner));
  }
  return next.is("(") ? call() : column();
}

Expr Parser::column() {
  const Token& first = tokens_.peek();
  Path path{name()};
  while (tokens_.accept(".")) {
    if (tokens_.accept("*")) return star(first, std::move(path));
    path.push_back(name());
  }
  if (tokens_.peek().is("("))
    refuse_at(tokens_.since(first), "faro's functions are in no database; write the name alone");
  Expr made = node(Kind::column, first, "");
  made.path = std::move(path);
  return made;
}

Expr Parser::column_name() {
  const Token& first = tokens_.peek();
  Path path = tokens_.qualified_name();
  Expr made = node(Kind::column, first, "");
  made.path = std::move(path);
  return made;
}

Expr Parser::star(const Token& first, Path qualifier) {
  std::vector<Expr> except;
  if (tokens_.peek().is("EXCEPT") && tokens_.peek(1).is("(") && !tokens_.peek(2).is("SELECT")) {
    tokens_.take();
    except = list_in_parentheses(&Parser::column_name);
  }
  Expr made = node(Kind::star, first, "", std::move(except));
  made.path = std::move(qualifier);
  return made;
}

Expr Parser::parenthesized() {
  const Token& first = tokens_.take();
  const Token& start = tokens_.peek();
  std::optional<Query> inner;
  std::vector<Expr> parts;
  if (query_follows()) {
    inner = query();
  } else {
    parts.push_back(expression());
    // Only what comes after ((SELECT 1) shows whether it is a value or a query's first part.
    if (parts[0].kind == Kind::subquery && query_goes_on()) {
      inner = rest_of_query(start, *parts[0].query);
    } else {
      parts[0] = with_alias(start, std::move(parts[0]));
      while (tokens_.accept(",")) parts.push_back(named_expression());
    }
  }
  if (!inner && parts.size() == 1 && parts[0].kind == Kind::alias) tokens_.expect(",");
  tokens_.expect(")");
  if (inner) return query_node(Kind::subquery, first, std::move(*inner));
  if (parts.size() == 1) return std::move(parts[0]);
  return node(Kind::record, first, "named_struct", std::move(parts));
}

bool Parser::lambda_follows() const {
  if (!tokens_.peek().is("(")) return tokens_.peek().is_name() && tokens_.peek(1).is("->");
  std::size_t ahead = 1;
  while (tokens_.peek(ahead).is_name() && tokens_.peek(ahead + 1).is(",")) ahead += 2;
  return tokens_.peek(ahead + 1).is(")") && tokens_.peek(ahead + 2).is("->");
}

Expr Parser::lambda() {
  const Token& first = tokens_.peek();
  Path variables = first.is("(") ? list_in_parentheses(&Parser::name) : Path{name()};
  tokens_.expect("->");
  Expr made = node(Kind::lambda, first, "", operands(expression()));
  made.path = std::move(variables);
  return made;
}

Expr Parser::case_expression() {
  const Token& first = tokens_.take();
  std::vector<Expr> parts;
  const bool has_subject = !tokens_.peek().is("WHEN");
  if (has_subject) parts.push_back(expression());
  tokens_.expect("WHEN");
  do {
    parts.push_back(expression());
    tokens_.expect("THEN");
    parts.push_back(expression());
  } while (tokens_.accept("WHEN"));
  if (tokens_.accept("ELSE")) parts.push_back(expression());
  tokens_.expect("END");
  return node(has_subject ? Kind::choice : Kind::operation, first, "when", std::move(parts));
}

bool Parser::interval_follows() const {
  const Token::Kind next = tokens_.peek(1).kind;
  return tokens_.peek().is("INTERVAL") &&
         (next == Token::Kind::string || next == Token::Kind::number || amount_follows(tokens_, 1));
}

Expr Parser::interval() {
  const Token& first = tokens_.take();
  Path parts;
  if (tokens_.peek().kind == Token::Kind::string && !amount_follows(tokens_, 0)) {
    parts.push_back(tokens_.string());
  } else if (!amount_follows(tokens_, 0)) {
    tokens_.take();
    tokens_.refuse("a unit, such as DAY");
  } else {
    // After the first, a sign starts an amount only before a unit, so "- 1" alone subtracts.
    while (amount_follows(tokens_, 0)) {
      const bool is_negative = tokens_.accept("-");
      if (!is_negative) tokens_.accept("+");
      std::string amount = tokens_.take().value();
      if (is_negative) amount = amount.starts_with('-') ? amount.substr(1) : "-" + amount;
      parts.push_back(std::move(amount));
      parts.push_back(tokens_.take().value());
    }
    if (tokens_.peek().is("TO") && is_interval_unit(tokens_.peek(1))) {
      parts.push_back(tokens_.take().value());
      parts.push_back(tokens_.take().value());
    }
  }
  Expr made = node(Kind::interval, first, "");
  made.path = std::move(parts);
  return made;
}

}  // namespace faro::sql::dialect::ast
