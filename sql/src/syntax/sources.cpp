#include <utility>

#include "syntax/parser.h"

namespace faro::sql::dialect::ast {

From Parser::from() {
  const Descent descent(*this);
  const std::uint32_t tallest_before = std::exchange(tallest_, 0);
  From made{source()};
  // Each step has all before it below it.
  for (const Token* start = &tokens_.peek(); take_step(made); start = &tokens_.peek())
    checked_height(tallest_ + 1, tokens_.since(*start));
  checked_height(std::max(tallest_before, tallest_), tokens_.peek().place);
  return made;
}

bool Parser::take_step(From& into) {
  const Token& first = tokens_.peek();
  if (tokens_.accept(",")) {
    into.steps.emplace_back(Join{.place = first.place, .right = source()});
  } else if (tokens_.accept("LATERAL VIEW")) {
    into.steps.emplace_back(lateral_view());
  } else if (first.is("PIVOT")) {
    into.steps.emplace_back(pivot());
  } else if (first.is("UNPIVOT")) {
    into.steps.emplace_back(unpivot());
  } else if (std::optional<Join> joined = join()) {
    into.steps.emplace_back(std::move(*joined));
  } else {
    return false;
  }
  return true;
}

std::optional<Join> Parser::join() {
  using enum Join::Type;
  const Token& first = tokens_.peek();
  if (!first.is_one_of("JOIN INNER CROSS LEFT RIGHT FULL SEMI ANTI NATURAL")) return std::nullopt;
  Join made{.natural = tokens_.accept("NATURAL")};
  if (tokens_.accept("SEMI") || tokens_.accept("LEFT SEMI")) {
    made.type = semi;
  } else if (tokens_.accept("ANTI") || tokens_.accept("LEFT ANTI")) {
    made.type = anti;
  } else if (tokens_.peek().is_one_of("LEFT RIGHT FULL")) {
    const Token& side = tokens_.take();
    made.type = side.is("LEFT") ? left : side.is("RIGHT") ? right : full;
    tokens_.accept("OUTER");
  } else if (!tokens_.accept("INNER") && !made.natural) {
    tokens_.accept("CROSS");
  }
  tokens_.expect("JOIN");
  made.place = tokens_.since(first);
  if (made.natural && (made.type == semi || made.type == anti))
    refuse_at(made.place, "a semi or anti join cannot be NATURAL; name its columns with USING");
  made.right = source();
  if (made.natural) return made;
  if (tokens_.accept("ON")) {
    made.on = expression();
  } else if (tokens_.accept("USING")) {
    made.using_columns = list_in_parentheses(&Parser::name);
  }
  return made;
}

Source Parser::source() {
  Source made{.lateral = tokens_.accept("LATERAL")};
  const Token& first = tokens_.peek();
  if (first.is("(")) {
    parenthesized_source(made);
  } else if (tokens_.accept("VALUES")) {
    made.what = Source::Values{list(&Parser::expression)};
  } else if (!first.is_name()) {
    tokens_.refuse(first.kind == Token::Kind::string ? "a table, or files as parquet.`path`,"
                                                     : "a table");
  } else if (tokens_.peek(1).is("(")) {
    made.what = call();
  } else {
    made.what = tokens_.qualified_name();
  }
  made.place = tokens_.since(first);
  if (tokens_.peek().is_one_of("VERSION TIMESTAMP FOR") &&
      (tokens_.peek(2).is("OF") || tokens_.peek(3).is("OF")))
    refuse_at(tokens_.peek().place, "faro's tables keep no versions, so there is no AS OF");
  if (tokens_.accept("TABLESAMPLE")) made.sample = sample();
  made.alias = alias();
  return made;
}

void Parser::parenthesized_source(Source& into) {
  tokens_.expect("(");
  const Token& start = tokens_.peek();
  if (start.is_one_of("SELECT WITH VALUES TABLE FROM") && !tokens_.peek(1).is(")")) {
    into.what = std::make_shared<const Query>(query());
  } else {
    From inner = from();
    const auto* const only = std::get_if<std::shared_ptr<const Query>>(&inner.first.what);
    if (only != nullptr && inner.steps.empty() && inner.first.alias.table.empty() &&
        !inner.first.sample) {
      into.what = std::make_shared<const Query>(rest_of_query(start, **only));
    } else {
      checked_height(tallest_ + 1, start.place);
      into.what = std::make_shared<const From>(std::move(inner));
    }
  }
  tokens_.expect(")");
}

Sample Parser::sample() {
  tokens_.expect("(");
  const bool has_buckets = tokens_.accept("BUCKET");
  Sample made{value()};
  if (has_buckets) {
    tokens_.expect("OUT OF");
    made.whole = tokens_.whole_number();
  } else {
    made.rows = tokens_.accept("ROWS");
    if (!made.rows && !tokens_.accept("PERCENT")) tokens_.refuse("PERCENT or ROWS");
  }
  tokens_.expect(")");
  if (tokens_.accept("REPEATABLE (")) {
    made.seed = std::to_string(tokens_.whole_number());
    tokens_.expect(")");
  }
  return made;
}

bool Parser::table_alias_follows() const {
  const Token& next = tokens_.peek();
  return next.is_name() && !next.is_one_of(kClauseWords) &&
         !next.is_one_of("JOIN INNER CROSS LEFT RIGHT FULL SEMI ANTI NATURAL ON USING") &&
         !(next.is_one_of("PIVOT UNPIVOT TABLESAMPLE") &&
           tokens_.peek(1).is_one_of("( INCLUDE EXCLUDE"));
}

Alias Parser::alias() {
  if (!tokens_.accept("AS") && !table_alias_follows()) return {};
  Alias made{name()};
  if (tokens_.peek().is("(")) made.columns = list_in_parentheses(&Parser::name);
  return made;
}

LateralView Parser::lateral_view() {
  const bool outer = tokens_.accept("OUTER");
  LateralView made{call(), outer};
  // Where the table's name is left out, Spark takes AS for it.
  made.alias.table = name();
  if (tokens_.accept("AS") || table_alias_follows()) made.alias.columns = list(&Parser::name);
  return made;
}

Pivot Parser::pivot() {
  Pivot made{tokens_.take().place};
  tokens_.expect("(");
  made.aggregates = list(&Parser::named_expression);
  tokens_.expect("FOR");
  made.columns =
      tokens_.peek().is("(") ? list_in_parentheses(&Parser::column_name) : operands(column_name());
  tokens_.expect("IN");
  made.values = list_in_parentheses(&Parser::named_expression);
  tokens_.expect(")");
  return made;
}

Unpivot Parser::unpivot() {
  Unpivot made{tokens_.take().place};
  made.keeps_nulls = !tokens_.accept("EXCLUDE NULLS") && tokens_.accept("INCLUDE NULLS");
  tokens_.expect("(");
  made.value_names = tokens_.peek().is("(") ? list_in_parentheses(&Parser::name) : Path{name()};
  tokens_.expect("FOR");
  made.label_name = name();
  tokens_.expect("IN");
  made.sets = list_in_parentheses(&Parser::unpivot_set);
  tokens_.expect(")");
  if (tokens_.accept("AS") || table_alias_follows()) made.alias = name();
  return made;
}

Unpivot::Set Parser::unpivot_set() {
  Unpivot::Set made{tokens_.peek().is("(") ? list_in_parentheses(&Parser::column_name)
                                           : operands(column_name())};
  if (tokens_.accept("AS") || tokens_.peek().is_name()) made.label = name();
  return made;
}

}  // namespace faro::sql::dialect::ast
