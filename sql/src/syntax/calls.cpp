#include <algorithm>
#include <utility>

#include "faro/base/text.h"
#include "syntax/parser.h"

namespace faro::sql::dialect::ast {
namespace {

// Empty for a function whose first argument is never a unit.
std::string_view function_with_unit(std::string_view name) {
  if (name == "timestampadd" || name == "dateadd" || name == "date_add") return "timestampadd";
  if (name == "timestampdiff" || name == "datediff" || name == "date_diff" || name == "timediff")
    return "timestampdiff";
  return {};
}

// date_add(day, 1) adds to a column, and date_add(day, 1, x) has a unit.
void take_unit(std::string& function, std::vector<Expr>& arguments) {
  const std::string_view with_unit = function_with_unit(function);
  if (with_unit.empty() || arguments.size() != 3) return;
  Expr& unit = arguments[0];
  if (!Token{Token::Kind::word, unit.place}.is_one_of(
          "YEAR QUARTER MONTH WEEK DAY DAYOFYEAR HOUR MINUTE SECOND MILLISECOND MICROSECOND"))
    refuse_at(unit.place, "expected a unit without quotes, such as YEAR, DAY or SECOND");
  unit = {.kind = Expr::Kind::string, .place = unit.place, .text = unit.path.at(0)};
  function = with_unit;
}

}  // namespace

Expr Parser::cast_of(const Token& first, std::string function, Expr operand) {
  auto type = std::make_shared<const DataType>(tokens_.type(true));
  Expr made = node(Kind::cast, first, std::move(function), operands(std::move(operand)));
  made.type = std::move(type);
  return made;
}

Expr Parser::call() {
  const Descent descent(*this);
  const Token& first = tokens_.peek();
  std::string function = to_lower(name());
  tokens_.expect("(");
  if (first.is_one_of("CAST TRY_CAST")) {
    Expr operand = expression();
    tokens_.expect("AS");
    Expr made = cast_of(first, function, std::move(operand));
    tokens_.expect(")");
    made.place = tokens_.since(first);
    return made;
  }
  if (function == "struct") {
    std::vector<Expr> fields;
    if (!tokens_.peek().is(")")) fields = list(&Parser::named_expression);
    tokens_.expect(")");
    return node(Kind::record, first, function, std::move(fields));
  }
  // The trees in its clauses count for its height too.
  const std::uint32_t tallest_before = std::exchange(tallest_, 0);
  auto clauses = std::make_shared<Clauses>();
  std::vector<Expr> given;
  if (!tokens_.peek().is(")")) given = arguments(function, *clauses);
  tokens_.expect(")");
  take_unit(function, given);
  call_clauses(*clauses);
  const std::uint32_t height = std::exchange(tallest_, tallest_before) + 1;
  Expr made = node(Kind::call, first, function, std::move(given));
  made.height = checked_height(height, made.place);
  made.clauses = std::move(clauses);
  return made;
}

std::vector<Expr> Parser::arguments(std::string& function, Clauses& clauses) {
  const Token& first = tokens_.peek();
  if (function == "trim") return trim_arguments(function);
  if (function == "extract" && tokens_.peek(1).is("FROM")) {
    Expr field = node(Kind::string, first, tokens_.take().value());
    tokens_.take();
    return operands(std::move(field), value());
  }
  if (first.is_one_of("DISTINCT ALL") && !tokens_.peek(1).is_one_of(", ) ."))
    clauses.distinct = tokens_.take().is("DISTINCT");
  // These have one parameter, so its name changes nothing.
  if (function.starts_with("explode") || function.starts_with("posexplode"))
    tokens_.accept("COLLECTION =>");
  if (function == "inline" || function == "inline_outer") tokens_.accept("INPUT =>");
  std::vector<Expr> found = operands(function == "position" ? value() : argument());
  keyword_arguments(function, found, clauses);
  while (tokens_.accept(",")) found.push_back(argument());
  return found;
}

void Parser::keyword_arguments(std::string& function, std::vector<Expr>& found, Clauses& clauses) {
  const auto take_range = [&] {
    tokens_.expect("FROM");
    found.push_back(value());
    if (tokens_.accept("FOR")) found.push_back(value());
  };
  if (function == "position" && tokens_.accept("IN")) {
    function = "locate";
    found.push_back(value());
  } else if ((function == "substring" || function == "substr") && tokens_.peek().is("FROM")) {
    function = "substring";
    take_range();
  } else if (function == "overlay" && tokens_.accept("PLACING")) {
    found.push_back(value());
    take_range();
  } else if ((function == "first" || function == "last" || function == "any_value") &&
             tokens_.accept("IGNORE NULLS")) {
    clauses.ignore_nulls = true;
  }
}

// As in a plain call of these functions, the characters come before the string.
std::vector<Expr> Parser::trim_arguments(std::string& function) {
  const bool has_side =
      tokens_.peek().is_one_of("BOTH LEADING TRAILING") && !tokens_.peek(1).is_one_of(", ) .");
  if (has_side) {
    const Token& side = tokens_.take();
    function = side.is("LEADING") ? "ltrim" : side.is("TRAILING") ? "rtrim" : "trim";
  }
  if (!tokens_.peek(1).is(")") && tokens_.accept("FROM")) return operands(value());
  std::vector<Expr> found = list(&Parser::argument);
  if (has_side || tokens_.peek().is("FROM")) {
    tokens_.expect("FROM");
    found.push_back(value());
  }
  return found;
}

Expr Parser::argument() {
  if (tokens_.peek(1).is("=>"))
    refuse_at(tokens_.peek().place, "faro takes no named arguments; give them in their order");
  return expression();
}

void Parser::call_clauses(Clauses& clauses) {
  if (tokens_.accept("WITHIN GROUP")) {
    tokens_.expect("( ORDER BY");
    clauses.within_group = list(&Parser::order);
    tokens_.expect(")");
  }
  if (tokens_.accept("FILTER (")) {
    tokens_.expect("WHERE");
    clauses.filter = expression();
    tokens_.expect(")");
  }
  if (tokens_.accept("IGNORE NULLS")) {
    clauses.ignore_nulls = true;
  } else if (tokens_.accept("RESPECT NULLS")) {
    clauses.ignore_nulls = false;
  }
  if (!tokens_.peek(1).is_one_of(", FROM") && tokens_.accept("OVER")) clauses.over = window();
}

Order Parser::order() {
  Order made{expression()};
  made.descending = tokens_.accept("DESC");
  if (!made.descending) tokens_.accept("ASC");
  made.nulls_first = !made.descending;
  if (tokens_.accept("NULLS")) {
    made.nulls_first = tokens_.accept("FIRST");
    if (!made.nulls_first && !tokens_.accept("LAST")) tokens_.refuse("FIRST or LAST");
  }
  return made;
}

Window Parser::window() {
  const Token& first = tokens_.peek();
  if (!tokens_.accept("(")) return {first.place, name()};
  Window made;
  if (tokens_.peek().is_name() && tokens_.peek(1).is(")")) made.reference = name();
  if (tokens_.accept("CLUSTER BY") || tokens_.accept("PARTITION BY") ||
      tokens_.accept("DISTRIBUTE BY"))
    made.partition = list(&Parser::expression);
  if (tokens_.accept("ORDER BY") || tokens_.accept("SORT BY")) made.order = list(&Parser::order);
  if (tokens_.peek().is_one_of("ROWS RANGE")) {
    Frame frame{.rows = tokens_.take().is("ROWS")};
    const bool has_end = tokens_.accept("BETWEEN");
    frame.start = bound();
    if (has_end) {
      tokens_.expect("AND");
      frame.end = bound();
    }
    made.frame = std::move(frame);
  }
  tokens_.expect(")");
  made.place = tokens_.since(first);
  return made;
}

Bound Parser::bound() {
  Bound made;
  if (tokens_.accept("CURRENT ROW")) return made;
  if (!tokens_.accept("UNBOUNDED")) made.offset = value();
  if (!tokens_.peek().is_one_of("PRECEDING FOLLOWING")) tokens_.refuse("PRECEDING or FOLLOWING");
  made.side = tokens_.take().is("PRECEDING") ? Bound::Side::preceding : Bound::Side::following;
  return made;
}

}  // namespace faro::sql::dialect::ast
