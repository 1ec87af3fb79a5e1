#include <algorithm>
#include <utility>

#include "syntax/parser.h"

namespace faro::sql::dialect::ast {
namespace {

// Clauses around a query in parentheses come after its own.
Query enclosed(Query inner) {
  if (inner.is_bare()) return inner;
  return {.place = inner.place,
          .height = inner.height + kLevelsOfQuery,
          .body = std::make_shared<const Query>(std::move(inner))};
}

}  // namespace

Query parse_query(Tokens& tokens) { return Parser(tokens).query(); }

// After a parenthesis, such a word may be a column too, as in (values + 1).
bool Parser::query_follows() const {
  const Token& next = tokens_.peek(1);
  if (tokens_.peek().is_one_of("SELECT WITH")) return !next.is_one_of(", )");
  return tokens_.peek().is_one_of("VALUES TABLE FROM") &&
         (next.kind != Token::Kind::symbol || next.is("("));
}

bool Parser::query_goes_on() const {
  return tokens_.peek().is_one_of("UNION INTERSECT EXCEPT MINUS ORDER LIMIT OFFSET");
}

Query Parser::query() {
  const Descent descent(*this);
  const Token& first = tokens_.peek();
  if (!tokens_.accept("WITH")) return rest_of_query(first, query_primary());
  const bool recursive = !tokens_.peek(1).is_one_of("AS (") && tokens_.accept("RECURSIVE");
  std::vector<With> tables = list(&Parser::with);
  const Token& start = tokens_.peek();
  Query made = rest_of_query(start, query_primary());
  if (!made.with.empty()) made = enclosed(std::move(made));
  for (const With& table : tables) made.height = std::max(made.height, table.query->height + 1);
  made.place = tokens_.since(first);
  checked_height(made.height, made.place);
  made.recursive = recursive;
  made.with = std::move(tables);
  return made;
}

With Parser::with() {
  With made{tokens_.peek().place, {name()}};
  if (tokens_.peek().is("(") && !tokens_.peek(1).is_one_of("SELECT WITH ("))
    made.name.columns = list_in_parentheses(&Parser::name);
  if (tokens_.accept("MAX RECURSION LEVEL")) made.most_levels = tokens_.whole_number();
  tokens_.accept("AS");
  tokens_.expect("(");
  made.query = std::make_shared<const Query>(query());
  tokens_.expect(")");
  return made;
}

Query Parser::rest_of_query(const Token& first, Query start) {
  Query made = set_operations(first, std::move(start));
  if (tokens_.peek().is_one_of("ORDER SORT CLUSTER DISTRIBUTE LIMIT OFFSET"))
    made = enclosed(std::move(made));
  const std::uint32_t tallest_before = std::exchange(tallest_, 0);
  // One sorted whole is among the answers that SORT BY and CLUSTER BY allow.
  if (tokens_.accept("ORDER BY")) {
    made.order = list(&Parser::order);
  } else if (tokens_.accept("CLUSTER BY")) {
    for (Expr& key : list(&Parser::expression)) made.order.push_back({std::move(key)});
  } else {
    if (tokens_.accept("DISTRIBUTE BY")) made.distribute = list(&Parser::expression);
    if (tokens_.accept("SORT BY")) made.order = list(&Parser::order);
  }
  if (tokens_.accept("LIMIT") && !tokens_.accept("ALL"))
    made.limit = std::make_shared<const Expr>(expression());
  if (tokens_.accept("OFFSET")) made.offset = std::make_shared<const Expr>(expression());
  if (tokens_.peek().is("|>"))
    refuse_at(tokens_.peek().place, "faro has no pipe syntax; nest the queries, or use WITH");
  if (tokens_.peek().is("QUALIFY"))
    refuse_at(tokens_.peek().place, "Spark has no QUALIFY; filter a subquery with WHERE");
  made.place = tokens_.since(first);
  made.height = std::max(made.height, std::exchange(tallest_, tallest_before) + kLevelsOfQuery);
  checked_height(made.height, made.place);
  return made;
}

Query Parser::combined(const Token& first, std::string keyword, bool all, Query left, Query right) {
  const auto* const run = std::get_if<SetOperation>(&left.body);
  // A run of like UNIONs is one operation, however long.
  if (keyword != "UNION" || run == nullptr || run->keyword != keyword || run->all != all ||
      !left.is_bare()) {
    Query outer{.height = left.height + 1, .body = SetOperation{std::move(keyword), all}};
    std::get<SetOperation>(outer.body).inputs.push_back(std::move(left));
    left = std::move(outer);
  }
  left.place = tokens_.since(first);
  left.height = checked_height(std::max(left.height, right.height + 1), right.place);
  std::get<SetOperation>(left.body).inputs.push_back(std::move(right));
  return left;
}

Query Parser::intersections(const Token& first, Query left) {
  while (tokens_.accept("INTERSECT")) {
    const bool all = !tokens_.accept("DISTINCT") && tokens_.accept("ALL");
    left = combined(first, "INTERSECT", all, std::move(left), query_primary());
  }
  return left;
}

Query Parser::set_operations(const Token& first, Query left) {
  left = intersections(first, std::move(left));
  while (tokens_.peek().is_one_of("UNION EXCEPT MINUS")) {
    const char* const keyword = tokens_.take().is("UNION") ? "UNION" : "EXCEPT";
    const bool all = !tokens_.accept("DISTINCT") && tokens_.accept("ALL");
    const Token& start = tokens_.peek();
    left = combined(first, keyword, all, std::move(left), intersections(start, query_primary()));
  }
  return left;
}

Query Parser::query_primary() {
  const Token& first = tokens_.peek();
  if (tokens_.accept("(")) {
    Query inner = query();
    tokens_.expect(")");
    return inner;
  }
  const std::uint32_t tallest_before = std::exchange(tallest_, 0);
  auto made = std::make_shared<Select>();
  if (first.is("VALUES")) {
    made->from = From{source()};
  } else if (tokens_.accept("TABLE")) {
    Path table = tokens_.qualified_name();
    made->from = From{{tokens_.since(first), std::move(table)}};
  } else if (tokens_.accept("FROM")) {
    made->from = from();
    if (tokens_.peek().is("SELECT")) select(*made);
  } else if (first.is("SELECT")) {
    select(*made);
  } else {
    tokens_.refuse("a query, such as SELECT");
  }
  if (made->items.empty()) made->items.push_back(node(Kind::star, first, ""));
  const Place place = tokens_.since(first);
  const std::uint32_t height = std::exchange(tallest_, tallest_before) + kLevelsOfQuery;
  return {.place = place, .height = checked_height(height, place), .body = std::move(made)};
}

void Parser::select(Select& into) {
  tokens_.expect("SELECT");
  if (tokens_.peek().is_one_of("DISTINCT ALL") && !tokens_.peek(1).is_one_of(", FROM"))
    into.distinct = tokens_.take().is("DISTINCT");
  into.items = list(&Parser::select_item);
  if (!into.from && tokens_.accept("FROM")) into.from = from();
  if (!into.from && tokens_.peek().is("LATERAL"))
    refuse_at(tokens_.peek().place, "faro needs a FROM before LATERAL VIEW");
  if (tokens_.accept("WHERE")) into.where = expression();
  if (tokens_.peek().is("GROUP")) into.group_by = group_by();
  if (tokens_.accept("HAVING")) into.having = expression();
  if (tokens_.accept("WINDOW")) into.windows = list(&Parser::named_window);
}

Expr Parser::select_item() {
  const Token& next = tokens_.peek(1);
  if (tokens_.peek().is("FROM") && (next.is_name() || next.is("(")) && !next.is_one_of("FROM AS"))
    tokens_.refuse("an expression");
  return named_expression();
}

std::pair<std::string, Window> Parser::named_window() {
  std::string window_name = name();
  tokens_.expect("AS");
  return {std::move(window_name), window()};
}

GroupBy Parser::group_by() {
  const Token& first = tokens_.peek();
  tokens_.expect("GROUP BY");
  GroupBy made{.all = {.parts = list(&Parser::grouping)}};
  const auto is_key = [](const Grouping& part) { return part.kind == Grouping::Kind::key; };
  if (std::ranges::all_of(made.all.parts, is_key)) {
    if (tokens_.peek().is("GROUPING")) {
      made.given_sets = grouping();
    } else if (tokens_.peek().is("WITH") && tokens_.peek(1).is_one_of("ROLLUP CUBE")) {
      tokens_.take();
      made.all.kind = tokens_.take().is("CUBE") ? Grouping::Kind::cube : Grouping::Kind::rollup;
    }
  }
  made.place = tokens_.since(first);
  return made;
}

Grouping Parser::grouping_key() { return {Grouping::Kind::key, expression()}; }

Grouping Parser::grouping() {
  using enum Grouping::Kind;
  const Descent descent(*this);
  if (tokens_.accept("GROUPING SETS"))
    return {.kind = sets, .parts = list_in_parentheses(&Parser::grouping_set)};
  if (!tokens_.peek().is_one_of("ROLLUP CUBE") || !tokens_.peek(1).is("(")) return grouping_key();
  return {.kind = tokens_.take().is("CUBE") ? cube : rollup,
          .parts = list_in_parentheses(&Parser::grouping_set)};
}

Grouping Parser::grouping_set() {
  Grouping set;
  if (tokens_.accept("( )")) return set;
  Grouping one = grouping();
  if (one.key.kind != Kind::record || one.key.text == "struct") return one;
  for (Expr& key : one.key.operands) set.parts.push_back({Grouping::Kind::key, std::move(key)});
  return set;
}

}  // namespace faro::sql::dialect::ast
